#include "core/engine/setting_specs.h"
#include "core/io/error.h"
#include "core/io/text.h"
#include "core/navigation/arena/arena.h"
#include "core/navigation/arena/entry.h"
#include "core/navigation/arena/reach.h"

#include <algorithm>
#include <format>
#include <numbers>
#include <ranges>

namespace kestrel::navigation {

namespace {

constexpr const char* wallsName = "arena.walls";
constexpr const char* obstaclesName = "arena.obstacles";
constexpr const char* targetsName = "arena.targets";
constexpr const char* startName = "arena.start";
constexpr const char* none = "none";

Point pointIn(const Entry& entry, std::size_t first) {
    const Point point{entry.numbers[first], entry.numbers[first + 1]};
    entry.require(std::max(std::abs(point.x), std::abs(point.y)) <= Arena::reach,
                  std::format("coordinates in metres, from -{0} to {0}", Arena::reach));
    return point;
}

double sizeIn(const Entry& entry, std::size_t index) {
    const double size = entry.numbers[index];
    entry.require(size >= Arena::smallest && size <= Arena::reach,
                  std::format("sizes in metres, from {} to {}", Arena::smallest, Arena::reach));
    return size;
}

void addWalls(const Entry& entry, std::vector<Wall>& walls) {
    entry.require(entry.word.empty() && entry.numbers.size() >= 4 && entry.numbers.size() % 2 == 0,
                  "two or more points, as in \"0 0 0.8 0\"");
    for (std::size_t index = 0; index + 2 < entry.numbers.size(); index += 2) {
        walls.push_back({pointIn(entry, index), pointIn(entry, index + 2)});
    }
}

void addObstacle(const Entry& entry, std::vector<Obstacle>& obstacles) {
    entry.require(entry.word.empty() && entry.numbers.size() == 3, "x, y and radius, as in \"0.4 0.25 0.03\"");
    obstacles.push_back({pointIn(entry, 0), sizeIn(entry, 2)});
}

void addTarget(const Entry& entry, std::vector<Target>& targets) {
    entry.require((entry.word == "rectangle" || entry.word == "triangle") && entry.numbers.size() == 4,
                  "rectangle or triangle, then x, y, width and height, as in \"triangle 0.45 1 0.2 0.3\"");
    targets.push_back({entry.word == "triangle" ? Shape::Triangle : Shape::Rectangle, pointIn(entry, 0),
                       sizeIn(entry, 2), sizeIn(entry, 3)});
}

/// Replaces `parts` unless their setting is empty.
template <class Part>
void read(const Settings& settings, const char* name, std::size_t most, void (*add)(const Entry&, std::vector<Part>&),
          std::vector<Part>& parts) {
    const auto& texts = settings.get<Names>(name);
    if (texts.empty()) {
        return;
    }
    parts.clear();
    if (texts.size() == 1 && lowerCase(texts.front()) == none) {
        return;
    }
    for (const auto& [index, text] : texts | std::views::enumerate) {
        add(Entry(name, index, text), parts);
        if (parts.size() > most) {
            throw InputError(std::format("{} holds more than {}, which is the limit", name, most));
        }
    }
}

/// Adding 0 turns -0 into 0.
std::string written(std::initializer_list<double> numbers) {
    return join(numbers | std::views::transform([](double number) {
                    return std::format("{:g}", std::round(number * 1e4) / 1e4 + 0.0);
                }) | std::ranges::to<Names>(),
                " ");
}

Names listed(const auto& parts, const auto& write) {
    return parts.empty() ? Names{none} : parts | std::views::transform(write) | std::ranges::to<Names>();
}

} // namespace

std::vector<SettingSpec> describeArena() {
    using namespace specs;
    return {
        live(choice("arena.preset", presetNames(), "The arena, for each of its parts that is left empty below.")),
        live(names(wallsName, {}, "Lines through two or more points, each \"x y x y ...\" in metres; or none.")),
        live(names(obstaclesName, {}, "Cylinders, each \"x y radius\" in metres; or none.")),
        live(names(targetsName, {},
                   "White shapes on the nearest wall, each \"triangle x y width height\" or \"rectangle x y width "
                   "height\" in metres; or none.")),
        live(names(startName, {},
                   "The robot's place, \"x y heading\" in metres and degrees. Random starts lie in the space that "
                   "it can reach from here. With walls of your own it defaults to the largest region they enclose.")),
    };
}

Arena arenaOf(const Settings& settings) {
    Arena arena = presetArena(settings.get<std::string>("arena.preset"));
    read(settings, wallsName, Arena::mostWalls, addWalls, arena.walls);
    read(settings, obstaclesName, Arena::mostObstacles, addObstacle, arena.obstacles);
    read(settings, targetsName, Arena::mostTargets, addTarget, arena.targets);
    if (const auto& start = settings.get<Names>(startName); !start.empty()) {
        const Entry entry(startName, 0, join(start, " "));
        entry.require(entry.word.empty() && entry.numbers.size() == 3, "x, y and heading, as in \"0.1 0.25 90\"");
        arena.start = {pointIn(entry, 0), std::remainder(entry.numbers[2], 360) * degree};
    } else if (!settings.get<Names>(wallsName).empty()) {
        arena.start.position = enclosedStart(arena);
    }
    return arena;
}

bool isDrawn(const Settings& settings) {
    return std::ranges::any_of(std::array{wallsName, obstaclesName, targetsName, startName},
                               [&](const char* name) { return !settings.get<Names>(name).empty(); });
}

SettingChanges settingsOf(const Arena& arena) {
    const auto wall = [](const Wall& one) { return written({one.from.x, one.from.y, one.to.x, one.to.y}); };
    const auto obstacle = [](const Obstacle& one) { return written({one.center.x, one.center.y, one.radius}); };
    const auto target = [](const Target& one) {
        return (one.shape == Shape::Triangle ? "triangle " : "rectangle ") +
               written({one.place.x, one.place.y, one.width, one.height});
    };
    const auto& [position, heading] = arena.start;
    const double degrees = std::round(std::remainder(heading / degree, 360) * 10) / 10;
    return {{wallsName, listed(arena.walls, wall)},
            {obstaclesName, listed(arena.obstacles, obstacle)},
            {targetsName, listed(arena.targets, target)},
            {startName, Names{written({position.x, position.y, degrees})}}};
}

} // namespace kestrel::navigation
