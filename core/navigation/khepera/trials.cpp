#include "core/navigation/khepera/trials.h"

#include "core/engine/cluster.h"

#include <ranges>

namespace kestrel::navigation::khepera {

namespace {

constexpr std::size_t groupSize = 64;

constexpr std::array fields{&Outcome::fitness,   &Outcome::speed,           &Outcome::straightness,
                            &Outcome::clearance, &Outcome::cleanFitness,    &Outcome::collisionFree,
                            &Outcome::distance,  &Outcome::forwardDistance, &Outcome::laps};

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

} // namespace

Trials::Trials(const FreeSpace& space, const Conditions& conditions, std::size_t count, double seconds, Random random)
    : groups_((count + groupSize - 1) / groupSize, Fleet(space.arena(), conditions, space.island())), count_(count),
      steps_(static_cast<int>(std::lround(seconds / period))) {
    for (std::size_t trial = 0; trial < count; ++trial) {
        const Pose pose = space.randomPose(random);
        groups_[trial / groupSize].add({}, pose, random.bits());
    }
}

std::vector<Outcome> Trials::run(std::span<const Weights> controllers, const Context& context) const {
    const auto driveGroup = [&](std::size_t index, std::size_t /*last*/, std::span<double> sums) {
        Fleet fleet = groups_[index % groups_.size()];
        for (std::size_t robot = 0; robot < fleet.size(); ++robot) {
            fleet.setWeights(robot, controllers[index / groups_.size()]);
        }
        fleet.step(steps_);
        std::ranges::fill(sums, 0);
        for (std::size_t robot = 0; robot < fleet.size(); ++robot) {
            const Outcome outcome = outcomeOf(fleet.score(robot));
            for (auto&& [sum, field] : std::views::zip(sums, fields)) {
                sum += outcome.*field;
            }
        }
    };
    const std::vector<double> sums =
        evaluateOnCluster({.phase = "driving", .count = controllers.size() * groups_.size(), .width = fields.size()},
                          driveGroup, context);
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
