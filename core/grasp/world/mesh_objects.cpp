#include "core/grasp/world/mesh_objects.h"

#include "core/engine/parallel.h"
#include "core/grasp/world/convex_hull.h"
#include "core/grasp/world/convex_parts.h"
#include "core/grasp/world/mesh.h"
#include "core/grasp/world/mesh_file.h"
#include "core/io/error.h"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <mutex>
#include <set>

namespace kestrel::grasp {

namespace {

namespace fs = std::filesystem;

constexpr std::size_t mostFiles = 1000;
/// Of an object's longest edge, in metres.
constexpr Range likelyLength{0.01, 0.35};
constexpr float thinnest = 0.001F;
/// More than the camera can resolve on an object.
constexpr std::size_t drawnTriangles = 10'000;

/// Hidden entries are left out, as they are from a run's checksums.
Paths meshesIn(const fs::path& folder) {
    Paths files;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied);
         entry != end(entry) && files.size() <= mostFiles; ++entry) {
        if (entry->path().filename().string().starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (std::error_code unreadable; isMeshFile(*entry) && !entry->is_directory(unreadable)) {
            files.push_back(*entry);
        }
    }
    if (files.empty()) {
        throw InputError(folder, "scene.meshes names this folder, but it has no .obj or .stl files");
    }
    return files;
}

Paths listMeshes(const Paths& paths) {
    std::set<fs::path> files;
    for (const fs::path& path : paths) {
        if (std::error_code error; !fs::exists(path, error)) {
            throw InputError(path, "scene.meshes names this, but there is no such file or folder");
        }
        files.insert_range(fs::is_directory(path) ? meshesIn(path) : Paths{path});
    }
    if (files.size() > mostFiles) {
        throw InputError(std::format("scene.meshes names more than {} files", mostFiles));
    }
    return {files.begin(), files.end()};
}

bool isLikely(double length) {
    return length >= likelyLength.low && length <= likelyLength.high;
}

/// `size` is in the file's units.
void checkSize(const Eigen::Vector3d& size, double scale, const fs::path& file) {
    if (isLikely(size.maxCoeff() * scale)) {
        return;
    }
    constexpr std::array<std::pair<double, std::string_view>, 4> units{
        {{1, "metres"}, {0.001, "millimetres"}, {0.01, "centimetres"}, {0.0254, "inches"}}};
    std::string advice;
    for (const auto& [metres, name] : units) {
        if (isLikely(size.maxCoeff() * metres)) {
            advice += std::format("{} {} if the file is in {}", advice.empty() ? "" : ", or", metres, name);
        }
    }
    const Eigen::Vector3d read = size * scale;
    throw InputError(file, std::format("it measures {:.4g} × {:.4g} × {:.4g} m, but an object must be from {} to {} m "
                                       "long. Change scene.mesh_scale from {} to{}",
                                       read.x(), read.y(), read.z(), likelyLength.low, likelyLength.high, scale,
                                       advice.empty() ? " the metres in one of the file's units" : advice));
}

void transform(Mesh& mesh, const Eigen::Affine3f& map) {
    for (Eigen::Vector3f& vertex : mesh.vertices) {
        vertex = map * vertex;
    }
}

/// The rotation to the axes of a tight box around a convex solid, longest first. Its own axes are kept unless a box
/// that lies on one of its faces is clearly smaller.
Eigen::Matrix3f tightAxes(const Mesh& hull) {
    const auto sizeAlong = [&](const Eigen::Matrix3f& axes) -> Eigen::Vector3f {
        Eigen::AlignedBox3f box;
        for (const Eigen::Vector3f& vertex : hull.vertices) {
            box.extend(axes * vertex);
        }
        return box.sizes();
    };
    Eigen::Matrix3f best = Eigen::Matrix3f::Identity();
    float least = 0.9F * sizeAlong(best).prod();
    for (const Eigen::Vector3i& triangle : hull.triangles) {
        const auto edge = [&](int i) -> Eigen::Vector3d {
            return (hull.vertices[triangle[(i + 1) % 3]] - hull.vertices[triangle[i]]).cast<double>().normalized();
        };
        const Eigen::Vector3d normal = edge(0).cross(edge(1)).normalized();
        for (int i = 0; i < 3; ++i) {
            Eigen::Matrix3d columns;
            columns << edge(i), normal.cross(edge(i)), normal;
            const Eigen::Matrix3f axes = columns.transpose().cast<float>();
            if (const float volume = sizeAlong(axes).prod(); volume < least) {
                least = volume;
                best = axes;
            }
        }
    }
    const Eigen::Vector3f size = sizeAlong(best);
    std::array order{0, 1, 2};
    std::ranges::stable_sort(order, std::greater(), [&](int axis) { return size[axis]; });
    Eigen::Matrix3f sorted;
    sorted << best.row(order[0]), best.row(order[1]), best.row(order[0]).cross(best.row(order[1]));
    return sorted;
}

Block prepare(const fs::path& file, double scale, const Context& context) {
    const auto require = [&](bool solid) {
        if (!solid) {
            throw InputError(file, "it is not a solid: it is flat, under 1 mm thick, or its faces enclose no volume, "
                                   "as when each is saved with two sides");
        }
    };
    Mesh mesh = readMesh(file);
    context.throwIfStopped();
    mesh = welded(mesh);
    context.throwIfStopped();
    require(!mesh.triangles.empty());
    const Eigen::AlignedBox3f bounds = boundsOf(mesh);
    const float longest = bounds.sizes().maxCoeff();
    checkSize(bounds.sizes().cast<double>(), scale, file);
    transform(mesh, Eigen::Scaling(1 / longest) * Eigen::Translation3f(-bounds.center()));
    windOutwards(mesh);
    context.throwIfStopped();
    mesh = simplified(mesh, drawnTriangles);
    transform(mesh, Eigen::Affine3f(tightAxes(convexHull(mesh.vertices))));
    const Eigen::Vector3d size = boundsOf(mesh).sizes().cast<double>() * longest * scale;
    require(!mesh.triangles.empty() && size.minCoeff() > 0.999 * thinnest);
    fitToUnitCube(mesh);
    const double volume = volumeOf(mesh);
    require(volume > 1e-3);

    Shape shape{.name = file.filename().string(), .surface = mesh, .parts = convexParts(mesh, context), .rolls = true};
    require(!shape.parts.empty());
    double partsVolume = 0;
    for (const Mesh& part : shape.parts) {
        partsVolume += volumeOf(part);
    }
    // Where bodies of the mesh overlap, its own volume counts that twice.
    shape.solidity = std::min(1.0, volume / partsVolume);
    return {.size = size, .shape = std::make_shared<const Shape>(std::move(shape))};
}

Block cached(const fs::path& file, double scale, const Context& context) {
    std::error_code missing;
    const std::tuple key{file, scale, fs::last_write_time(file, missing), fs::file_size(file, missing)};
    static std::mutex mutex;
    static std::map<std::remove_const_t<decltype(key)>, Block> objects;
    if (const std::scoped_lock lock(mutex); objects.contains(key)) {
        return objects.at(key);
    }
    Block object = prepare(file, scale, context);
    const std::scoped_lock lock(mutex);
    return objects.try_emplace(key, std::move(object)).first->second;
}

} // namespace

std::vector<Block> loadMeshObjects(const Paths& paths, double scale, const Context& context) {
    const Paths files = listMeshes(paths);
    std::vector<Block> objects(files.size());
    std::mutex reporting;
    Progress progress{"preparing meshes", 0, std::ssize(files)};
    parallelFor(files.size(), [&](std::size_t i) {
        context.throwIfStopped();
        objects[i] = cached(files[i], scale, context);
        const std::scoped_lock lock(reporting);
        ++progress.done;
        context.report(progress);
    });
    return objects;
}

} // namespace kestrel::grasp
