#include "core/grasp/world/mesh_file.h"

#include "core/grasp/world/mesh.h"
#include "core/io/archive.h"
#include "core/io/error.h"
#include "core/io/file.h"
#include "core/io/text.h"

#include <algorithm>
#include <format>

namespace kestrel::grasp {

namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largestFile = 128 * mebibyte;
constexpr std::size_t mostTriangles = 500'000;
constexpr std::size_t mostCorners = 2000;
constexpr std::size_t longestLine = mebibyte;
/// Cutting a polygon into triangles tests points against ears, up to the cube of its corners. This is a second's worth.
constexpr std::size_t mostEarTests = 200'000'000;
constexpr double largestCoordinate = 1e9;

void checkCount(std::size_t triangles, const fs::path& file) {
    if (triangles > mostTriangles) {
        throw InputError(file, std::format("it has more than {} triangles; simplify it", mostTriangles));
    }
}

/// The lines of a text as words, without comments. A line that ends in a backslash goes on in the next.
class Lines {
public:
    Lines(std::string_view text, fs::path file) : rest_(text), file_(std::move(file)) {}

    /// Moves to the next line that has words; false if there is none.
    bool next() {
        words_.clear();
        std::size_t length = 0;
        for (bool continued = false; !rest_.empty() && (continued || words_.empty());) {
            std::string_view line(rest_.begin(),
                                  std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; }));
            rest_.remove_prefix(line.size());
            rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
            ++number_;
            if (length = (continued ? length : 0) + line.size(); length > longestLine) {
                fail("is longer than the limit of 1 MiB for a line");
            }
            line = line.substr(0, line.find('#'));
            continued = line.ends_with('\\') && (!words_.empty() || line.starts_with("f ") || line.starts_with("v "));
            line.remove_suffix(continued ? 1 : 0);
            words_.append_range(split(line, " \t"));
        }
        return !words_.empty();
    }

    [[nodiscard]] std::string keyword() const { return lowerCase(words_.front()); }
    [[nodiscard]] std::span<const std::string_view> values() const { return std::span(words_).subspan(1); }

    /// The first three values.
    [[nodiscard]] Eigen::Vector3f point() const {
        if (values().size() < 3) {
            fail("a vertex needs three coordinates");
        }
        Eigen::Vector3f point;
        for (int i = 0; i < 3; ++i) {
            const auto number = parseNumber<double>(values()[i]);
            if (!number || !(std::abs(*number) <= largestCoordinate)) {
                fail(std::format("{:?} is not a coordinate, such as -1.25", values()[i].substr(0, 40)));
            }
            point[i] = static_cast<float>(*number);
        }
        return point;
    }

    [[noreturn]] void fail(const std::string& cause) const { throw InputError(file_, number_, cause); }

private:
    std::string_view rest_;
    fs::path file_;
    std::size_t number_ = 0;
    std::vector<std::string_view> words_;
};

/// By cutting off ears, since a polygon may be concave, as the side of an arch is.
void addPolygon(std::vector<int> corners, Mesh& mesh, const Lines& lines, std::size_t& earTests) {
    const auto at = [&](std::size_t i) -> Eigen::Vector3d {
        return mesh.vertices[corners[i % corners.size()]].cast<double>();
    };
    Eigen::Vector3d normal = Eigen::Vector3d::Zero();
    for (std::size_t i = 1; i + 1 < corners.size(); ++i) {
        normal += (at(i) - at(0)).cross(at(i + 1) - at(0));
    }
    const auto turn = [&](const Eigen::Vector3d& a, const Eigen::Vector3d& b, const Eigen::Vector3d& c) {
        return (b - a).cross(c - a).dot(normal);
    };
    const auto isEar = [&](const Eigen::Vector3d& a, const Eigen::Vector3d& b, const Eigen::Vector3d& c) {
        return turn(a, b, c) > 0 && std::ranges::none_of(corners, [&](int corner) {
                   ++earTests;
                   const Eigen::Vector3d p = mesh.vertices[corner].cast<double>();
                   return turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && p != a && p != b && p != c;
               });
    };
    // A polygon that crosses itself may have no ear. After a whole round without one, any corner is cut off.
    for (std::size_t i = 0, misses = 0; corners.size() > 3; i = (i + 1) % corners.size()) {
        if (++earTests > mostEarTests) {
            lines.fail("its faces have too many corners to cut up in good time; export it as triangles");
        }
        if (misses >= corners.size() || isEar(at(i), at(i + 1), at(i + 2))) {
            const std::size_t tip = (i + 1) % corners.size();
            mesh.triangles.emplace_back(corners[i], corners[tip], corners[(i + 2) % corners.size()]);
            misses = misses >= corners.size() ? misses : 0;
            corners.erase(corners.begin() + static_cast<std::ptrdiff_t>(tip));
        } else {
            ++misses;
        }
    }
    mesh.triangles.emplace_back(corners[0], corners[1], corners[2]);
}

/// A corner is `vertex/texture/normal`. Vertices count from 1, or back from the latest as -1.
std::vector<int> cornersOf(const Lines& lines, std::int64_t vertices) {
    if (lines.values().size() < 3 || lines.values().size() > mostCorners) {
        lines.fail(std::format("a face needs from 3 to {} corners, not {}", mostCorners, lines.values().size()));
    }
    std::vector<int> corners;
    for (const std::string_view corner : lines.values()) {
        const int number = parseNumber<int>(corner.substr(0, corner.find('/'))).value_or(0);
        if (number == 0 || number > vertices || number < -vertices) {
            lines.fail(
                std::format("the corner {:?} is not one of the {} vertices before it", corner.substr(0, 40), vertices));
        }
        corners.push_back(number > 0 ? number - 1 : static_cast<int>(vertices + number));
    }
    return corners;
}

Mesh readObj(const fs::path& file) {
    const std::string text = readText(file, largestFile);
    Mesh mesh;
    std::size_t earTests = 0;
    for (Lines lines(text, file); lines.next();) {
        if (const std::string keyword = lines.keyword(); keyword == "v") {
            mesh.vertices.push_back(lines.point());
        } else if (keyword == "f") {
            addPolygon(cornersOf(lines, std::ssize(mesh.vertices)), mesh, lines, earTests);
            checkCount(mesh.triangles.size(), file);
        }
    }
    return mesh;
}

void addLastThree(Mesh& mesh) {
    const auto count = static_cast<int>(mesh.vertices.size());
    mesh.triangles.emplace_back(count - 3, count - 2, count - 1);
}

Mesh readAsciiStl(std::string_view text, const fs::path& file) {
    Mesh mesh;
    Lines lines(text, file);
    bool ended = true;
    while (lines.next()) {
        if (const std::string keyword = lines.keyword(); keyword == "vertex") {
            mesh.vertices.push_back(lines.point());
            ended = false;
        } else if (keyword == "endfacet") {
            if (const std::size_t corners = mesh.vertices.size() - 3 * mesh.triangles.size(); corners != 3) {
                lines.fail(std::format("a facet needs 3 vertices, not {}", corners));
            }
            addLastThree(mesh);
            checkCount(mesh.triangles.size(), file);
        } else if (keyword == "endsolid") {
            ended = mesh.vertices.size() == 3 * mesh.triangles.size();
        }
    }
    if (!ended) {
        lines.fail("the file ends without endfacet and endsolid; it has been cut short");
    }
    return mesh;
}

/// A binary file has 80 bytes of any text, a count, and for each triangle a normal, three vertices and two more bytes.
Mesh readStl(const fs::path& file) {
    constexpr std::size_t header = 80;
    constexpr std::size_t record = 50;
    const std::string bytes = readFile(file, largestFile);
    // The header may begin with "solid" as an ASCII file does, but any count that could be read has a zero byte.
    if (!std::string_view(bytes).substr(0, header + 4).contains('\0')) {
        return readAsciiStl(bytes, file);
    }
    if (bytes.size() < header + 4) {
        throw InputError(file, "is too short to be a binary STL file, and is no text");
    }
    ArchiveReader in(std::string_view(bytes).substr(header), file);
    const std::size_t count = in.get<std::uint32_t>();
    if (const std::size_t held = (bytes.size() - header - 4) / record; held != count) {
        throw InputError(file, std::format("as a binary STL file it declares {} triangles, but holds {}", count, held));
    }
    checkCount(count, file);
    Mesh mesh;
    for (std::size_t i = 0; i < count; ++i) {
        Eigen::Matrix<float, 3, 4> columns;
        std::ranges::generate_n(columns.data(), columns.size(), [&] { return in.get<float>(); });
        in.get<std::uint16_t>();
        if (!(columns.rightCols<3>().array().abs() <= largestCoordinate).all()) {
            throw InputError(file, std::format("triangle {} has a coordinate that is not a usable number", i + 1));
        }
        mesh.vertices.insert(mesh.vertices.end(), {columns.col(1), columns.col(2), columns.col(3)});
        addLastThree(mesh);
    }
    return mesh;
}

} // namespace

bool isMeshFile(const fs::path& file) {
    const std::string extension = lowerCase(file.extension().string());
    return extension == ".obj" || extension == ".stl";
}

Mesh readMesh(const fs::path& file) {
    if (!isMeshFile(file)) {
        throw InputError(file, "a mesh must be an .obj or .stl file");
    }
    Mesh mesh = lowerCase(file.extension().string()) == ".obj" ? readObj(file) : readStl(file);
    if (mesh.triangles.empty()) {
        throw InputError(file, "it has no faces. Export the object as polygons, in OBJ (UTF-8) or STL");
    }
    return mesh;
}

} // namespace kestrel::grasp
