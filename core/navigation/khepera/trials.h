#pragma once

#include "core/engine/context.h"
#include "core/navigation/arena/free_space.h"
#include "core/navigation/khepera/fleet.h"

namespace kestrel::navigation::khepera {

/// Means of the Scores of several trials.
struct Outcome {
    double fitness = 0;
    double speed = 0;
    double straightness = 0;
    double clearance = 0;
    double cleanFitness = 0;
    /// The share of trials without a collision.
    double collisionFree = 0;
    /// The share of trials in whose last 10 s the robot stayed within its own radius of one place.
    double stalled = 0;
    double distance = 0;
    double forwardDistance = 0;
    /// In either direction.
    double laps = 0;

    /// Of the distance; 0 for a robot that never moved.
    [[nodiscard]] double forwardShare() const { return distance > 0 ? forwardDistance / distance : 0; }
};

/// Random starts, each with its own sensors and noise, that are the same for every controller.
class Trials {
public:
    /// Each trial lasts `seconds`. `clutter` is how many posts and short walls are strewn over a square metre of the
    /// space, anew for every few trials.
    Trials(const FreeSpace& space, const Conditions& conditions, std::size_t count, double seconds, Random random,
           double clutter = 0, const Context& context = {});

    /// An outcome for each controller. In a study's step it is shared among the ranks, as evaluateOnCluster.
    /// Throws std::runtime_error if a figure is not finite.
    [[nodiscard]] std::vector<Outcome> run(std::span<const Weights> controllers, const Context& context) const;

private:
    /// The robots at their starts, in groups that are each one piece of work.
    std::vector<Fleet> groups_;
    std::size_t count_;
    int steps_;
};

} // namespace kestrel::navigation::khepera
