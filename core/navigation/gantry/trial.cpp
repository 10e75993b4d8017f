#include "core/navigation/gantry/trial.h"

#include "core/io/error.h"
#include "core/navigation/arena/reach.h"

#include <algorithm>
#include <format>
#include <limits>

namespace kestrel::navigation::gantry {

namespace {

constexpr double startMargin = 0.02;
/// Reads as level 0 or 1.
constexpr Range backdropGreys{4, 28};

double distance(const Wall& wall, Point point) {
    return (wall.nearestTo(point) - point).length();
}

std::vector<Paper> papersOf(const Arena& arena, std::span<const Target> targets, Stage stage) {
    const auto triangle = std::ranges::find(targets, Shape::Triangle, &Target::shape);
    if (stage == Stage::Shapes || triangle == targets.end()) {
        std::vector<Paper> papers;
        for (const Target& target : targets) {
            papers.push_back({target.shape, arena.baseOf(target), target.height, target.shape == Shape::Triangle});
        }
        return papers;
    }
    Paper paper{Shape::Rectangle, arena.baseOf(*triangle), triangle->height, true};
    if (stage == Stage::Large && !arena.walls.empty()) {
        paper.base =
            std::ranges::min(arena.walls, {}, [&](const Wall& wall) { return distance(wall, triangle->place); });
    }
    return {paper};
}

FreeSpace spaceOf(const Arena& arena) {
    const auto triangle = std::ranges::find(arena.targets, Shape::Triangle, &Target::shape);
    if (triangle == arena.targets.end()) {
        throw InputError("The gantry robot looks for a triangle, and this arena has none. Add one to arena.targets, or "
                         "set arena.preset to gantry");
    }
    FreeSpace space(arena, radius, startMargin);
    // The targets swap places, so the triangle hangs at each of them in some trials.
    if (const auto target = unreachableTarget(space.arena(), radius, triangle->width, reachMargin)) {
        throw InputError(std::format("The gantry robot, which is {:g} cm across, cannot get from its start to the "
                                     "target at ({:g}, {:g}); open a way, or move the target or arena.start",
                                     200 * radius, target->place.x, target->place.y));
    }
    return space;
}

} // namespace

Trial trialAsDrawn(const Arena& arena, Stage stage) {
    return {.papers = papersOf(arena, arena.targets, stage), .start = arena.start};
}

Trials::Trials(const Arena& arena, const Conditions& conditions) : space_(spaceOf(arena)), conditions_(conditions) {}

Trial Trials::draw(Stage stage, std::size_t turn, Random& random) const {
    const std::vector<Target>& drawn = arena().targets;
    const Target& triangle = *std::ranges::find(drawn, Shape::Triangle, &Target::shape);
    const auto anyScale = [&] { return 1 + conditions_.sizeSpread * random.uniform(-1, 1); };
    std::vector<Target> targets = drawn;
    for (std::size_t index = 0; index < targets.size(); ++index) {
        Target& target = targets[index];
        target.place = drawn[(index + turn) % drawn.size()].place;
        if (target.shape == Shape::Rectangle && conditions_.sizes != Sizes::Drawn) {
            const double matched = triangle.width * triangle.height / 2 / target.height;
            target.width = std::lerp(matched, target.width, conditions_.sizes == Sizes::Mixed ? random.uniform() : 0);
        }
        target.width *= anyScale();
        target.height *= anyScale();
    }

    Trial trial{.papers = papersOf(arena(), targets, stage)};
    for (Paper& paper : trial.papers) {
        paper.grey = static_cast<std::uint8_t>(
            std::lround(255 * random.uniform(conditions_.brightness.low, conditions_.brightness.high)));
    }
    trial.backdrop = static_cast<std::uint8_t>(random.uniform(backdropGreys.low, backdropGreys.high));
    trial.seed = static_cast<std::uint32_t>(random.bits());

    // Measured to the targets' places and not to their outlines, so that a start says nothing of which hangs where.
    double furthest = -1;
    for (int attempt = 0; attempt < 100 && furthest < startDistance; ++attempt) {
        const Pose pose = space_.randomPose(random);
        double nearest = stage == Stage::Large ? distance(trial.papers.front().base, pose.position)
                                               : std::numeric_limits<double>::infinity();
        for (const Target& target : drawn) {
            const Wall base = arena().baseOf(target);
            nearest = std::min(nearest, ((base.from + base.to) * 0.5 - pose.position).length());
        }
        if (nearest > furthest) {
            furthest = nearest;
            trial.start = pose;
        }
    }
    return trial;
}

} // namespace kestrel::navigation::gantry
