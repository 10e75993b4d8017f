#include "core/navigation/gantry/batch.h"

#include <algorithm>
#include <ranges>

namespace kestrel::navigation::gantry {

namespace {

Segment segmentOf(const Wall& wall, double thickness = 0) {
    const Point along = wall.to - wall.from;
    const double square = along.dot(along);
    return {static_cast<float>(wall.from.x),
            static_cast<float>(wall.from.y),
            static_cast<float>(along.x),
            static_cast<float>(along.y),
            static_cast<float>(square > 1e-12 ? 1 / square : 0),
            static_cast<float>(thickness)};
}

/// Whether the arena has anything on both sides of the wall's line.
bool divides(const Wall& wall, const Arena& arena) {
    const Point along = wall.to - wall.from;
    Range sides;
    const auto note = [&](Point point) {
        const double side = along.cross(point - wall.from);
        sides = {std::min(sides.low, side), std::max(sides.high, side)};
    };
    note(arena.start.position);
    for (const Wall& other : arena.walls) {
        note(other.from);
        note(other.to);
    }
    return sides.low < -1e-9 && sides.high > 1e-9;
}

} // namespace

Room::Room(const Arena& arena, const Conditions& conditions)
    : focalLength(static_cast<float>(imageSize / 2.0 / std::tan(conditions.fieldOfView / 2))),
      motorNoise(static_cast<float>(conditions.motorNoise)), steps(conditions.steps) {
    for (const Wall& wall : arena.walls) {
        solids.push_back(segmentOf(wall));
        if (divides(wall, arena)) {
            screens.push_back(solids.back());
        }
    }
    for (const auto& [center, size] : arena.obstacles) {
        solids.push_back(segmentOf({center, center}, size));
        pillars.push_back(solids.back());
    }
}

Scenes::Scenes(std::span<const Trial> trials) : papers(trials.front().papers.size()), count(trials.size()) {
    for (std::size_t lane = 0; lane < laneCount; ++lane) {
        const Trial& trial = trials[std::min(lane, count - 1)];
        for (auto&& [lanes, paper] : std::views::zip(papers, trial.papers)) {
            const Segment base = segmentOf(paper.base);
            lanes.x[lane] = base.x;
            lanes.y[lane] = base.y;
            lanes.alongX[lane] = base.alongX;
            lanes.alongY[lane] = base.alongY;
            lanes.inverseSquare[lane] = base.inverseSquare;
            lanes.height[lane] = static_cast<float>(paper.height);
            lanes.contrast[lane] = static_cast<float>(paper.grey - trial.backdrop);
            lanes.shape = paper.shape;
            lanes.goal = paper.goal;
        }
        backdrop[lane] = trial.backdrop;
        x[lane] = static_cast<float>(trial.start.position.x);
        y[lane] = static_cast<float>(trial.start.position.y);
        cosine[lane] = static_cast<float>(std::cos(trial.start.heading));
        sine[lane] = static_cast<float>(std::sin(trial.start.heading));
        // Xorshift never leaves 0, and takes a while to leave small seeds behind.
        seed[lane] = static_cast<std::int32_t>(Random(trial.seed, "motors").bits() | 1U);
    }
}

void Batch::start(const Controller& controller, const Room& room, const Scenes& scenes) {
    x = scenes.x;
    y = scenes.y;
    cosine = scenes.cosine;
    sine = scenes.sine;
    noise = scenes.seed;
    wheels = {};
    outcome = steps = collided = {};
    activations.assign(controller.nodeCount(), {});
    look(controller, room, scenes);
    firstGap = gap;
}

Result Batch::result(std::size_t lane, const Room& room) const {
    const auto way = [](float square) { return std::sqrt(square) - radius - reachMargin; };
    Result result{static_cast<Outcome>(outcome[lane]), steps[lane], collided[lane] != 0,
                  std::clamp(1 - way(gap[lane]) / std::max(way(firstGap[lane]), reachMargin), 0.0, 1.0)};
    // Nothing scores less than standing still, or else the worst of several trials would teach a robot to do that.
    result.score = result.outcome == Outcome::Reached ? 1 - 0.2 * result.steps / room.steps : 0.2 * result.progress;
    result.score *= result.collided ? 0.8 : 1;
    return result;
}

} // namespace kestrel::navigation::gantry
