#include "core/grasp/world/convex_parts.h"

#include "core/grasp/world/convex_hull.h"
#include "core/grasp/world/mesh.h"
#include "core/grasp/world/rasterize.h"

#include <map>
#include <numeric>
#include <optional>

namespace kestrel::grasp {

namespace {

constexpr std::size_t mostParts = 16;
/// The hollows that parts may cover, as a share of the solid's volume.
constexpr double allowedExcess = 0.03;
/// A cut leaves this much out on each side, so that a face in its plane goes to neither part.
constexpr float kerf = 0.001F;

/// Which points of a regular grid in the unit cube are inside a mesh.
class Samples {
public:
    explicit Samples(const Mesh& mesh) : votes_(side * side * side), emptyBelow_(side * side * (side + 1)) {
        for (int axis = 0; axis < 3; ++axis) {
            voteAlong(mesh, axis);
        }
        for (int column = 0; column < side * side; ++column) {
            int* below = &emptyBelow_[column * (side + 1)];
            for (int z = 0; z < side; ++z) {
                below[z + 1] = below[z] + (votes_[column * side + z] < majority ? 1 : 0);
            }
        }
    }

    [[nodiscard]] double solidCount() const {
        return static_cast<double>(std::ranges::count_if(votes_, [](int votes) { return votes >= majority; }));
    }

    [[nodiscard]] bool isSolid(const Eigen::Vector3f& point) const {
        const Eigen::Array3i nearest = toGrid(point).array().rint().cast<int>();
        return (nearest >= 0).all() && (nearest < side).all() && votes_[indexOf(nearest)] >= majority;
    }

    /// How many of the points in a convex solid are outside the mesh.
    [[nodiscard]] int emptyIn(const Mesh& convex) const {
        std::vector<std::pair<int, int>> spans(side * side, {side, 0});
        cross(convex, 2, [&](int column, int z, int /*sign*/) {
            spans[column] = {std::min(spans[column].first, z), std::max(spans[column].second, z)};
        });
        int count = 0;
        for (int column = 0; column < side * side; ++column) {
            const int* below = &emptyBelow_[column * (side + 1)];
            count += std::max(0, below[spans[column].second] - below[spans[column].first]);
        }
        return count;
    }

private:
    static constexpr int side = 56;
    /// Of the six rays from a point along the axes. One or two may leave through a hole.
    static constexpr int majority = 4;

    /// The grid is a little askew of the cube, so that its lines do not run through a regular mesh's edges.
    static Eigen::Vector3d toGrid(const Eigen::Vector3f& point) {
        return (point.cast<double>().array() + 0.5) * side - Eigen::Array3d(0.50137, 0.49729, 0.50411);
    }

    static int indexOf(const Eigen::Array3i& point) { return (point.x() * side + point.y()) * side + point.z(); }

    /// Calls `visit` wherever a line of the grid along `axis` meets the mesh: with the line, the next point on it, and
    /// 1 on the way in or -1 on the way out.
    template <class Visit>
    static void cross(const Mesh& mesh, int axis, const Visit& visit) {
        for (const Eigen::Vector3i& triangle : mesh.triangles) {
            const auto corner = [&](int i) {
                const Eigen::Vector3d p = toGrid(mesh.vertices[triangle[i]]);
                return Eigen::Vector3d(p[(axis + 1) % 3], p[(axis + 2) % 3], p[axis]);
            };
            const std::array corners{corner(0), corner(1), corner(2)};
            const int sign = (corners[1] - corners[0]).cross(corners[2] - corners[0]).z() < 0 ? 1 : -1;
            rasterize(corners[0], corners[1], corners[2], {side, side},
                      [&](int u, int v, const Eigen::Vector3d& plane) {
                          const double along = std::clamp<double>(plane.dot(Eigen::Vector3d(u, v, 1)) + 1, 0, side);
                          visit(u * side + v, static_cast<int>(along), sign);
                      });
        }
    }

    void voteAlong(const Mesh& mesh, int axis) {
        std::vector<std::array<int, side + 1>> lines(side * side);
        cross(mesh, axis, [&](int line, int next, int sign) { lines[line][next] += sign; });
        for (int line = 0; line < side * side; ++line) {
            auto& windings = lines[line];
            std::partial_sum(windings.begin(), windings.end(), windings.begin());
            Eigen::Array3i point;
            point[(axis + 1) % 3] = line / side;
            point[(axis + 2) % 3] = line % side;
            for (int i = 0; i < side; ++i) {
                point[axis] = i;
                votes_[indexOf(point)] += (windings[i] > 0 ? 1 : 0) + (windings[i] > windings.back() ? 1 : 0);
            }
        }
    }

    std::vector<int> votes_;
    std::vector<int> emptyBelow_;
};

/// Keeps what of a convex polygon has `sign` × (coordinate − `limit`) of 0 or more.
void clip(std::vector<Eigen::Vector3f>& polygon, int axis, float limit, float sign) {
    const std::size_t count = polygon.size();
    for (std::size_t i = 0; i < count; ++i) {
        const Eigen::Vector3f from = polygon[i];
        const Eigen::Vector3f to = polygon[(i + 1) % count];
        const bool kept = sign * (from[axis] - limit) >= 0;
        if (kept) {
            polygon.push_back(from);
        }
        if (kept != (sign * (to[axis] - limit) >= 0)) {
            polygon.emplace_back(from + (to - from) * ((limit - from[axis]) / (to[axis] - from[axis])));
        }
    }
    polygon.erase(polygon.begin(), polygon.begin() + static_cast<std::ptrdiff_t>(count));
}

/// The hull of what the solid has in a box.
struct Part {
    Eigen::AlignedBox3f box;
    Mesh hull;
    /// The samples of hollows that it covers.
    int excess = 0;
};

struct Cut {
    std::array<Part, 2> halves;

    [[nodiscard]] int excess() const { return halves[0].excess + halves[1].excess; }
};

/// Cuts a solid across its axes.
class Cutter {
public:
    explicit Cutter(const Mesh& mesh) : mesh_(simplified(mesh, 3000)), samples_(mesh) {
        for (const Eigen::Vector3i& triangle : mesh_.triangles) {
            const auto corners = cornersOf(triangle);
            bounds_.emplace_back(corners[0]).extend(corners[1]).extend(corners[2]);
        }
    }

    [[nodiscard]] double solidCount() const { return samples_.solidCount(); }

    [[nodiscard]] Part partIn(const Eigen::AlignedBox3f& box) const {
        std::vector<Eigen::Vector3f> points;
        std::ranges::copy_if(mesh_.vertices, std::back_inserter(points),
                             [&](const auto& p) { return box.contains(p); });
        std::vector<Eigen::Vector3f> polygon;
        for (std::size_t i = 0; i < bounds_.size(); ++i) {
            if (box.intersects(bounds_[i]) && !box.contains(bounds_[i])) {
                polygon.assign_range(cornersOf(mesh_.triangles[i]));
                for (int axis = 0; axis < 3; ++axis) {
                    clip(polygon, axis, box.min()[axis], 1);
                    clip(polygon, axis, box.max()[axis], -1);
                }
                points.append_range(polygon);
            }
        }
        for (int i = 0; i < 8; ++i) {
            if (const auto corner = box.corner(static_cast<Eigen::AlignedBox3f::CornerType>(i));
                samples_.isSolid(corner)) {
                points.push_back(corner);
            }
        }
        Part part{box, convexHull(points)};
        part.excess = samples_.emptyIn(part.hull);
        return part;
    }

    /// No one cut uncovers the hole of a ring, so a cut is also judged by what halving its halves would leave.
    [[nodiscard]] std::optional<Cut> bestCut(const Part& part) const {
        std::vector<Cut> finalists;
        for (int axis = 0; axis < 3; ++axis) {
            std::vector<Cut> cuts;
            for (const float place : placesOn(part, axis)) {
                if (auto cut = cutAt(part, axis, place)) {
                    cuts.push_back(std::move(*cut));
                }
            }
            if (!cuts.empty()) {
                finalists.push_back(cuts.front());
                if (const auto best = std::ranges::min_element(cuts, {}, &Cut::excess); best != cuts.begin()) {
                    finalists.push_back(*best);
                }
            }
        }
        std::vector<int> costs;
        costs.reserve(finalists.size());
        for (const Cut& cut : finalists) {
            costs.push_back(cut.excess() + excessIfHalved(cut.halves[0]) + excessIfHalved(cut.halves[1]));
        }
        return costs.empty() ? std::nullopt : std::optional(finalists[std::ranges::min_element(costs) - costs.begin()]);
    }

    /// Each part slows the physics. Makes one of the first two whose hull covers at most `slack` more of the hollows.
    bool joinTwo(std::vector<Part>& parts, double slack) const {
        for (auto first = parts.begin(); first != parts.end(); ++first) {
            for (auto second = first + 1; second != parts.end(); ++second) {
                std::vector<Eigen::Vector3f> points = first->hull.vertices;
                points.append_range(second->hull.vertices);
                Mesh hull = convexHull(points);
                const int excess = samples_.emptyIn(hull);
                if (excess <= first->excess + second->excess + slack &&
                    volumeOf(hull) < 1.1 * (volumeOf(first->hull) + volumeOf(second->hull))) {
                    *first = {first->box.merged(second->box), std::move(hull), excess};
                    parts.erase(second);
                    return true;
                }
            }
        }
        return false;
    }

private:
    [[nodiscard]] std::array<Eigen::Vector3f, 3> cornersOf(const Eigen::Vector3i& triangle) const {
        return {mesh_.vertices[triangle[0]], mesh_.vertices[triangle[1]], mesh_.vertices[triangle[2]]};
    }

    /// The middle first, then even steps, then the planes of the largest faces across the axis.
    [[nodiscard]] std::vector<float> placesOn(const Part& part, int axis) const {
        const Eigen::AlignedBox3f extent = boundsOf(part.hull);
        std::vector<float> places;
        for (const float eighths : {4, 3, 5, 2, 6, 1, 7}) {
            places.push_back(std::lerp(extent.min()[axis], extent.max()[axis], eighths / 8));
        }
        std::map<long, float> areas;
        for (const Eigen::AlignedBox3f& face : bounds_) {
            const float place = face.center()[axis];
            if (face.sizes()[axis] < kerf && extent.intersects(face) && place > extent.min()[axis] + 4 * kerf &&
                place < extent.max()[axis] - 4 * kerf) {
                const Eigen::Vector3f size = extent.intersection(face).sizes();
                areas[std::lround(place / kerf)] += size[(axis + 1) % 3] * size[(axis + 2) % 3];
            }
        }
        for (int i = 0; i < 4 && !areas.empty(); ++i) {
            const auto largest = std::ranges::max_element(areas, {}, [](const auto& entry) { return entry.second; });
            places.push_back(static_cast<float>(largest->first) * kerf);
            areas.erase(largest);
        }
        return places;
    }

    /// Nothing if a half would be flat.
    [[nodiscard]] std::optional<Cut> cutAt(const Part& part, int axis, float place) const {
        Eigen::AlignedBox3f lower = part.box;
        Eigen::AlignedBox3f upper = part.box;
        lower.max()[axis] = place - kerf;
        upper.min()[axis] = place + kerf;
        Cut cut{{partIn(lower), partIn(upper)}};
        if (cut.halves[0].hull.vertices.empty() || cut.halves[1].hull.vertices.empty()) {
            return std::nullopt;
        }
        return cut;
    }

    [[nodiscard]] int excessIfHalved(const Part& part) const {
        int least = part.excess;
        for (int axis = 0; axis < 3 && least > 0; ++axis) {
            if (const auto cut = cutAt(part, axis, boundsOf(part.hull).center()[axis])) {
                least = std::min(least, cut->excess());
            }
        }
        return least;
    }

    Mesh mesh_;
    /// Of each of its triangles.
    std::vector<Eigen::AlignedBox3f> bounds_;
    Samples samples_;
};

} // namespace

std::vector<Mesh> convexParts(const Mesh& mesh, const Context& context) {
    const Cutter cutter(mesh);
    const auto excessOf = [](const std::vector<Part>& parts) {
        return std::transform_reduce(parts.begin(), parts.end(), 0, std::plus(), std::mem_fn(&Part::excess));
    };
    const double allowed = allowedExcess * cutter.solidCount();
    std::vector<Part> parts{cutter.partIn({-Eigen::Vector3f::Ones(), Eigen::Vector3f::Ones()})};
    while (parts.size() < mostParts && excessOf(parts) > allowed) {
        context.throwIfStopped();
        Part& worst = *std::ranges::max_element(parts, {}, &Part::excess);
        auto cut = cutter.bestCut(worst);
        if (!cut) {
            break;
        }
        worst = std::move(cut->halves[0]);
        parts.push_back(std::move(cut->halves[1]));
    }
    while (cutter.joinTwo(parts, allowed / 20)) {
        context.throwIfStopped();
    }
    std::vector<Mesh> hulls;
    for (Part& part : parts) {
        if (!part.hull.vertices.empty()) {
            Mesh flattened = part.hull;
            flattenFaces(flattened);
            // A sliver may be pressed into one plane, of which MuJoCo can make no solid.
            hulls.push_back(volumeOf(flattened) > 0.1 * volumeOf(part.hull) ? flattened : part.hull);
        }
    }
    return hulls;
}

} // namespace kestrel::grasp
