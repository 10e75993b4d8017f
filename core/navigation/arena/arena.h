#pragma once

#include "core/engine/settings.h"

#include <cmath>
#include <numbers>
#include <optional>

/// Arenas are seen from above, in metres, with x to the right and y up. Headings are anticlockwise from x.
namespace kestrel::navigation {

constexpr double degree = std::numbers::pi / 180;

struct Point {
    double x = 0;
    double y = 0;

    Point operator+(Point other) const { return {x + other.x, y + other.y}; }
    Point operator-(Point other) const { return {x - other.x, y - other.y}; }
    Point operator*(double factor) const { return {x * factor, y * factor}; }
    [[nodiscard]] double dot(Point other) const { return x * other.x + y * other.y; }
    [[nodiscard]] double cross(Point other) const { return x * other.y - y * other.x; }
    [[nodiscard]] double length() const { return std::sqrt(dot(*this)); }
    bool operator==(const Point&) const = default;
};

/// The unit vector of a heading.
inline Point direction(double heading) {
    return {std::cos(heading), std::sin(heading)};
}

struct Pose {
    Point position;
    double heading = 0;
    bool operator==(const Pose&) const = default;
};

/// It has no thickness.
struct Wall {
    Point from;
    Point to;

    [[nodiscard]] Point nearestTo(Point point) const;
    bool operator==(const Wall&) const = default;
};

/// An upright cylinder.
struct Obstacle {
    Point center;
    double radius = 0;
    bool operator==(const Obstacle&) const = default;
};

enum class Shape : std::uint8_t { Rectangle, Triangle };

/// A white shape on a wall, with its base on the floor. A triangle is isosceles and points up.
struct Target {
    Shape shape = Shape::Rectangle;
    /// The middle of its base. It hangs on the wall that is nearest to this.
    Point place;
    double width = 0;
    double height = 0;
    bool operator==(const Target&) const = default;
};

struct Bounds {
    Point low;
    Point high;
};

struct Arena {
    static constexpr std::size_t mostWalls = 500;
    static constexpr std::size_t mostObstacles = 200;
    static constexpr std::size_t mostTargets = 16;
    /// No coordinate is further from 0, and no size is larger.
    static constexpr double reach = 5;
    /// No radius, width or height is smaller.
    static constexpr double smallest = 0.002;

    std::vector<Wall> walls{};
    std::vector<Obstacle> obstacles{};
    std::vector<Target> targets{};
    /// Where the robot is shown. Random starts are drawn from the space that it can reach from here.
    Pose start{};

    /// Of the walls, the obstacles and the start.
    [[nodiscard]] Bounds bounds() const;
    /// The distance to the nearest wall or obstacle: negative inside an obstacle, infinite in an empty arena.
    [[nodiscard]] double clearance(Point point) const;
    /// The ends of a target's base, on its wall. Without any wall it lies along x.
    [[nodiscard]] Wall baseOf(const Target& target) const;
    bool operator==(const Arena&) const = default;
};

/// The choices of `arena.preset`.
std::vector<std::string> presetNames();
/// Throws InputError if there is none of that name.
Arena presetArena(std::string_view name);

/// `arena.preset`, `arena.walls`, `arena.obstacles`, `arena.targets` and `arena.start`, all live.
std::vector<SettingSpec> describeArena();

/// The preset, with each part replaced whose setting is not empty. Throws InputError, naming setting and entry.
Arena arenaOf(const Settings& settings);

/// Whether any part of the preset is replaced.
bool isDrawn(const Settings& settings);

using SettingChanges = std::vector<std::pair<std::string, SettingValue>>;

/// The values of the four parts' settings, from which `arenaOf` gives this arena under any preset, to 0.1 mm and 0.1°.
SettingChanges settingsOf(const Arena& arena);

} // namespace kestrel::navigation
