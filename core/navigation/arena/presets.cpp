#include "core/io/error.h"
#include "core/io/text.h"
#include "core/navigation/arena/arena.h"

#include <format>
#include <numbers>
#include <ranges>

namespace kestrel::navigation {

namespace {

/// Walls around each polygon.
std::vector<Wall> around(const std::vector<std::vector<Point>>& polygons) {
    std::vector<Wall> walls;
    for (const std::vector<Point>& corners : polygons) {
        for (std::size_t index = 0; index < corners.size(); ++index) {
            walls.push_back({corners[index], corners[(index + 1) % corners.size()]});
        }
    }
    return walls;
}

std::vector<Point> box(double left, double bottom, double right, double top) {
    return {{left, bottom}, {right, bottom}, {right, top}, {left, top}};
}

/// A corridor 12 to 16 cm wide, with bends both ways.
Arena loop() {
    return {.walls = around({{{0, 0},
                              {0.72, 0},
                              {0.8, 0.08},
                              {0.8, 0.5},
                              {0.52, 0.5},
                              {0.44, 0.38},
                              {0.36, 0.38},
                              {0.28, 0.5},
                              {0.08, 0.5},
                              {0, 0.42}},
                             {{0.14, 0.14},
                              {0.66, 0.14},
                              {0.66, 0.36},
                              {0.59, 0.36},
                              {0.51, 0.24},
                              {0.29, 0.24},
                              {0.21, 0.36},
                              {0.14, 0.36}}}),
            .start = {{0.3, 0.07}, 0}};
}

Arena open() {
    Arena arena{.walls = around({box(0, 0, 0.8, 0.5)}), .start = {{0.08, 0.25}, 0}};
    for (const Point center : std::initializer_list<Point>{{0.15, 0.13},
                                                           {0.17, 0.37},
                                                           {0.31, 0.25},
                                                           {0.4, 0.11},
                                                           {0.44, 0.38},
                                                           {0.54, 0.22},
                                                           {0.66, 0.37},
                                                           {0.68, 0.12}}) {
        arena.obstacles.push_back({center, 0.0225});
    }
    return arena;
}

/// Dead ends, and walls that end in the open.
Arena maze() {
    Arena arena{.walls = around({box(0, 0, 0.9, 0.6)}), .start = {{0.09, 0.1}, std::numbers::pi / 2}};
    arena.walls.append_range(std::initializer_list<Wall>{{{0.18, 0}, {0.18, 0.42}},
                                                         {{0.36, 0.6}, {0.36, 0.2}},
                                                         {{0.36, 0.2}, {0.54, 0.2}},
                                                         {{0.54, 0.4}, {0.9, 0.4}},
                                                         {{0.72, 0}, {0.72, 0.22}}});
    return arena;
}

/// Slanting walls, blocks and cylinders of several sizes.
Arena yard() {
    return {.walls = around({{{0.15, 0}, {0.85, 0}, {1, 0.3}, {0.9, 0.7}, {0.25, 0.75}, {0, 0.4}},
                             box(0.42, 0.3, 0.58, 0.42),
                             {{0.7, 0.14}, {0.8, 0.26}, {0.68, 0.26}}}),
            .obstacles = {{{0.24, 0.22}, 0.05}, {{0.28, 0.52}, 0.035}, {{0.74, 0.52}, 0.06}, {{0.48, 0.14}, 0.015}},
            .start = {{0.5, 0.58}, 0}};
}

Arena gantry() {
    return {.walls = around({box(0, 0, 1.5, 1)}),
            .targets = {{Shape::Triangle, {0.45, 1}, 0.21, 0.295}, {Shape::Rectangle, {1.05, 1}, 0.21, 0.295}},
            .start = {{0.75, 0.25}, std::numbers::pi / 2}};
}

constexpr std::array<std::pair<std::string_view, Arena (*)()>, 5> presets{
    {{"loop", loop}, {"open", open}, {"maze", maze}, {"yard", yard}, {"gantry", gantry}}};

} // namespace

std::vector<std::string> presetNames() {
    return presets | std::views::keys | std::ranges::to<Names>();
}

Arena presetArena(std::string_view name) {
    for (const auto& [known, make] : presets) {
        if (known == name) {
            return make();
        }
    }
    throw InputError(std::format("there is no arena '{:.80}'; there are: {}", name, join(presetNames(), ", ")));
}

} // namespace kestrel::navigation
