#include "core/navigation/khepera/trials.h"

#include "core/engine/cluster.h"
#include "core/evolve/fitness.h"
#include "core/navigation/khepera/batch.h"

#include <bitset>
#include <ranges>

namespace kestrel::navigation::khepera {

namespace {

constexpr double mostStrewn = 100;

constexpr std::array fields{
    &Outcome::fitness,       &Outcome::speed,    &Outcome::straightness,    &Outcome::clearance, &Outcome::cleanFitness,
    &Outcome::collisionFree, &Outcome::distance, &Outcome::forwardDistance, &Outcome::laps,      &Outcome::stalled};

Outcome outcomeOf(const Score& score) {
    return {.fitness = score.fitness,
            .speed = score.terms.speed,
            .straightness = score.terms.straightness,
            .clearance = score.terms.clearance,
            .cleanFitness = score.cleanFitness,
            .collisionFree = score.collisions == 0 ? 1.0 : 0.0,
            .distance = score.distance,
            .forwardDistance = score.forwardDistance,
            .laps = std::abs(score.laps)};
}

/// Drives a group of at most `laneCount` robots, and says which of them got anywhere towards the end.
std::bitset<laneCount> driveAndWatch(Fleet& fleet, int steps) {
    constexpr int watched = 100;
    constexpr int glance = 10;
    fleet.step(std::max(0, steps - watched));
    std::array<Point, laneCount> places;
    for (std::size_t robot = 0; robot < fleet.size(); ++robot) {
        places[robot] = fleet.robot(robot).pose.position;
    }
    std::bitset<laneCount> moved;
    for (int left = std::min(steps, watched); left > 0; left -= glance) {
        fleet.step(std::min(left, glance));
        for (std::size_t robot = 0; robot < fleet.size(); ++robot) {
            moved[robot] = moved[robot] || (fleet.robot(robot).pose.position - places[robot]).length() > radius;
        }
    }
    return moved;
}

/// Three in four are walls, whose ends are what the sensors most easily miss.
Arena strew(const FreeSpace& space, int things, Random& random) {
    Arena strewn;
    for (int thing = 0; thing < things; ++thing) {
        const auto [place, heading] = space.randomPose(random);
        if (random.chance(0.75)) {
            strewn.walls.push_back({place, place + direction(heading) * random.uniform(0.06, 0.15)});
        } else {
            strewn.obstacles.push_back({place, random.uniform(0.004, 0.03)});
        }
    }
    return strewn;
}

/// With fewer things than asked for where they leave no room to start.
Fleet group(const FreeSpace& space, const Conditions& conditions, std::size_t robots, int things, Random& random) {
    constexpr std::size_t triesEach = 20;
    Arena arena = strew(space, things, random);
    std::vector<Pose> starts;
    for (std::size_t tries = 0; starts.size() < robots; ++tries) {
        if (tries == robots * triesEach) {
            return group(space, conditions, robots, things / 2, random);
        }
        if (const Pose pose = space.randomPose(random); arena.clearance(pose.position) >= space.startClearance()) {
            starts.push_back(pose);
        }
    }
    arena.walls.append_range(space.arena().walls);
    arena.obstacles.append_range(space.arena().obstacles);
    Fleet fleet(arena, conditions, space.island());
    for (const Pose& start : starts) {
        fleet.add({}, start, random.bits());
    }
    return fleet;
}

} // namespace

Trials::Trials(const FreeSpace& space, const Conditions& conditions, std::size_t count, double seconds, Random random,
               double clutter, const Context& context)
    : count_(count), steps_(static_cast<int>(std::lround(seconds / period))) {
    const auto things = static_cast<int>(std::min(std::ceil(clutter * space.area()), mostStrewn));
    for (std::size_t first = 0; first < count; first += laneCount) {
        context.throwIfStopped();
        groups_.push_back(group(space, conditions, std::min(laneCount, count - first), things, random));
    }
}

std::vector<Outcome> Trials::run(std::span<const Weights> controllers, const Context& context) const {
    const auto driveGroup = [&](std::size_t index, std::size_t /*last*/, std::span<double> sums) {
        Fleet fleet = groups_[index % groups_.size()];
        for (std::size_t robot = 0; robot < fleet.size(); ++robot) {
            fleet.setWeights(robot, controllers[index / groups_.size()]);
        }
        const auto moved = driveAndWatch(fleet, steps_);
        std::ranges::fill(sums, 0);
        for (std::size_t robot = 0; robot < fleet.size(); ++robot) {
            Outcome outcome = outcomeOf(fleet.score(robot));
            outcome.stalled = moved[robot] ? 0 : 1;
            for (auto&& [sum, field] : std::views::zip(sums, fields)) {
                sum += outcome.*field;
            }
        }
    };
    const std::vector<double> sums =
        evaluateOnCluster({.phase = "driving", .count = controllers.size() * groups_.size(), .width = fields.size()},
                          driveGroup, context);
    evolve::requireFinite(sums, "A Khepera's fitness or motion");
    std::vector<Outcome> outcomes(controllers.size());
    for (std::size_t index = 0; index < sums.size(); ++index) {
        outcomes[index / fields.size() / groups_.size()].*fields[index % fields.size()] += sums[index];
    }
    for (Outcome& outcome : outcomes) {
        for (const auto field : fields) {
            outcome.*field /= static_cast<double>(count_);
        }
    }
    return outcomes;
}

} // namespace kestrel::navigation::khepera
