#include "core/navigation/arena/free_space.h"

#include "core/io/error.h"
#include "core/navigation/arena/reach.h"

#include <algorithm>
#include <array>
#include <format>
#include <numbers>
#include <ranges>

namespace kestrel::navigation {

namespace {

constexpr std::size_t fenceWalls = 4;
/// A start that has no room moves at most this many robot radii.
constexpr double furthestMove = 4;

/// The clearance at the centres of square cells, as far as it is below a cap.
class Grid {
public:
    Grid(const Arena& arena, double cell, double cap)
        : origin_(arena.bounds().low - Point{cap + cell, cap + cell}), cell_(cell) {
        const Point size = arena.bounds().high - origin_;
        columns_ = static_cast<int>((size.x + cap) / cell) + 3;
        rows_ = static_cast<int>((size.y + cap) / cell) + 3;
        clearance.assign(static_cast<std::size_t>(columns_) * rows_, cap);
        for (const Wall& wall : arena.walls) {
            lower(wall, 0, cap);
        }
        for (const Obstacle& obstacle : arena.obstacles) {
            lower({obstacle.center, obstacle.center}, obstacle.radius, cap);
        }
    }

    [[nodiscard]] auto cells() const { return std::views::iota(0, columns_ * rows_); }
    [[nodiscard]] Point center(int index) const {
        const int row = index / columns_;
        return origin_ + Point(index % columns_, row) * cell_;
    }

    /// The cells that `passable` joins to `first`, which are marked in `seen`.
    std::vector<int> flood(int first, std::vector<bool>& seen, const auto& passable) const {
        std::vector<int> found{first};
        seen[first] = true;
        for (std::size_t next = 0; next < found.size(); ++next) {
            const int column = found[next] % columns_;
            const int row = found[next] / columns_;
            for (const auto& [x, y] :
                 {std::pair(column - 1, row), {column + 1, row}, {column, row - 1}, {column, row + 1}}) {
                const int index = y * columns_ + x;
                if (x >= 0 && x < columns_ && y >= 0 && y < rows_ && !seen[index] && passable(index)) {
                    seen[index] = true;
                    found.push_back(index);
                }
            }
        }
        return found;
    }

    /// Cell 0 is a corner, clear of everything.
    std::vector<double> clearance;

private:
    void lower(const Wall& wall, double thickness, double cap) {
        const auto between = [&](double one, double other, int count) {
            const auto index = [&](double x) { return std::clamp(static_cast<int>(x / cell_) + 1, 0, count); };
            return std::views::iota(index(std::min(one, other) - thickness - cap - cell_),
                                    index(std::max(one, other) + thickness + cap));
        };
        for (const int row : between(wall.from.y - origin_.y, wall.to.y - origin_.y, rows_)) {
            // Only the part of a slanting wall that passes this row can come within the cap of it.
            const Point span = wall.to - wall.from;
            const auto across = [&](double side) {
                const double rise = origin_.y + row * cell_ + side * (thickness + cap) - wall.from.y;
                return wall.from.x - origin_.x +
                       span.x * (span.y == 0 ? (side + 1) / 2 : std::clamp(rise / span.y, 0.0, 1.0));
            };
            for (const int column : between(across(-1), across(1), columns_)) {
                const Point point = origin_ + Point(column, row) * cell_;
                double& least = clearance[row * columns_ + column];
                least = std::min(least, (wall.nearestTo(point) - point).length() - thickness);
            }
        }
    }

    Point origin_;
    double cell_;
    int columns_ = 0;
    int rows_ = 0;
};

/// A path that only begins or ends on the wall does not.
bool crosses(const Wall& wall, const Wall& path) {
    const auto straddles = [](const Wall& line, const Wall& ends) {
        const Point span = line.to - line.from;
        return span.cross(ends.from - line.from) * span.cross(ends.to - line.from);
    };
    return straddles(wall, path) < 0 && straddles(path, wall) <= 0;
}

/// The free cell nearest to the start, with no wall between them.
int entrance(const Grid& grid, const Arena& arena, double robotRadius) {
    const Point start = arena.start.position;
    const auto distance = [&](int index) { return (grid.center(index) - start).length(); };
    auto candidates = grid.cells() | std::views::filter([&](int index) {
                          return grid.clearance[index] > robotRadius && distance(index) <= furthestMove * robotRadius;
                      }) |
                      std::ranges::to<std::vector>();
    std::ranges::stable_sort(candidates, {}, distance);
    const auto nearest = std::ranges::find_if(candidates, [&](int index) {
        return std::ranges::none_of(arena.walls,
                                    [&](const Wall& wall) { return crosses(wall, {start, grid.center(index)}); });
    });
    if (nearest == candidates.end()) {
        throw InputError(std::format("The robot, which is {:g} mm across, has no room at or near arena.start ({:g}, "
                                     "{:g}); move it, or what is in its way",
                                     2000 * robotRadius, start.x, start.y));
    }
    return *nearest;
}

/// The largest group of cells that are not marked in `seen` and do not touch the outside. It may be empty.
std::vector<int> largestInnerGroup(const Grid& grid, std::vector<bool> seen) {
    const auto any = [](int) { return true; };
    grid.flood(0, seen, any);
    std::vector<int> largest;
    for (const int index : grid.cells()) {
        if (!seen[index]) {
            std::vector<int> group = grid.flood(index, seen, any);
            if (group.size() > largest.size()) {
                largest = std::move(group);
            }
        }
    }
    return largest;
}

/// Whether the robot does not fit, for each cell.
std::vector<bool> blockedCells(const Grid& grid, double robotRadius) {
    return grid.clearance | std::views::transform([&](double room) { return room <= robotRadius; }) |
           std::ranges::to<std::vector<bool>>();
}

/// Never so coarse that a flood could step over a wall.
double cellSize(const Arena& arena, double robotRadius) {
    const auto [low, high] = arena.bounds();
    return std::clamp(std::max(high.x - low.x, high.y - low.y) / 400, robotRadius / 8, robotRadius);
}

/// A point in the largest group of unreached cells that does not touch the outside, as deep in it as any.
std::optional<Point> largestIsland(const Grid& grid, std::vector<bool> seen) {
    const std::vector<int> largest = largestInnerGroup(grid, std::move(seen));
    if (largest.empty()) {
        return std::nullopt;
    }
    return grid.center(std::ranges::min(largest, {}, [&](int index) { return grid.clearance[index]; }));
}

void addFence(Arena& arena, double robotRadius) {
    const auto [low, high] = arena.bounds();
    // Room to drive around the drawing, and some way to go even in an empty one.
    const auto room = [&](double size) { return std::max(5 * robotRadius, 9 * robotRadius - size / 2); };
    const Point extra{room(high.x - low.x), room(high.y - low.y)};
    const Point from = low - extra;
    const Point to = high + extra;
    const std::array<Point, fenceWalls> corners{from, {to.x, from.y}, to, {from.x, to.y}};
    for (std::size_t index = 0; index < fenceWalls; ++index) {
        arena.walls.push_back({corners[index], corners[(index + 1) % fenceWalls]});
    }
}

} // namespace

Point enclosedStart(const Arena& arena) {
    // No robot passes a gap of twice the first, and every robot fits where there is the second.
    constexpr double tight = 0.0275;
    constexpr double roomy = 0.15;
    const double cell = cellSize(arena, tight);
    const Grid grid(arena, cell, roomy);
    const std::vector<int> region = largestInnerGroup(grid, blockedCells(grid, tight));
    const Point start = arena.start.position;
    if (region.empty() ||
        std::ranges::any_of(region, [&](int index) { return (grid.center(index) - start).length() < cell; })) {
        return start;
    }
    return grid.center(std::ranges::max(region, {}, [&](int index) { return grid.clearance[index]; }));
}

std::optional<Target> unreachableTarget(const Arena& arena, double robotRadius, double width, double margin) {
    const double cell = cellSize(arena, robotRadius);
    const Grid grid(arena, cell, robotRadius + cell);
    std::vector<bool> seen = blockedCells(grid, robotRadius);
    const std::vector<int> reached = grid.flood(entrance(grid, arena, robotRadius), seen, [](int) { return true; });
    for (const Target& target : arena.targets) {
        const Wall base = arena.baseOf({.place = target.place, .width = width});
        if (std::ranges::none_of(reached, [&](int index) {
                const Point place = grid.center(index);
                return (base.nearestTo(place) - place).length() <= robotRadius + margin;
            })) {
            return target;
        }
    }
    return std::nullopt;
}

FreeSpace::FreeSpace(Arena arena, double robotRadius, double margin)
    : arena_(std::move(arena)), cell_(cellSize(arena_, robotRadius)) {
    const double cap = robotRadius + margin + cell_;
    Grid grid(arena_, cell_, cap);
    const int first = entrance(grid, arena_, robotRadius);
    if (arena_.clearance(arena_.start.position) <= robotRadius) {
        arena_.start.position = grid.center(first);
    }

    std::vector<bool> seen;
    const auto explore = [&](int from) {
        seen.assign(grid.clearance.size(), false);
        return grid.flood(from, seen, [&](int index) { return grid.clearance[index] > robotRadius; });
    };
    std::vector<int> reached = explore(first);
    fenced_ = seen.front();
    if (fenced_) {
        addFence(arena_, robotRadius);
        grid = Grid(arena_, cell_, cap);
        reached = explore(entrance(grid, arena_, robotRadius));
    }

    const auto clearanceOf = [&](int index) { return grid.clearance[index]; };
    const double widest = std::ranges::max(reached | std::views::transform(clearanceOf));
    needed_ = widest > robotRadius + margin ? robotRadius + margin : (robotRadius + widest) / 2;
    for (const int index : reached) {
        if (clearanceOf(index) >= needed_) {
            places_.push_back(grid.center(index));
        }
    }
    island_ = largestIsland(grid, std::move(seen));
}

std::span<const Wall> FreeSpace::fence() const {
    return std::span(arena_.walls).last(fenced_ ? fenceWalls : 0);
}

Pose FreeSpace::randomPose(Random& random) const {
    const Point place = places_[random.below(places_.size())];
    const Point within = place + Point{random.uniform(-0.5, 0.5), random.uniform(-0.5, 0.5)} * cell_;
    return {arena_.clearance(within) >= needed_ ? within : place, random.uniform(-std::numbers::pi, std::numbers::pi)};
}

} // namespace kestrel::navigation
