#pragma once

#include "core/engine/context.h"
#include "core/navigation/gantry/batch.h"

namespace kestrel::navigation::gantry {

/// How a controller did in a set of trials.
struct Tally {
    double fitness = 0;
    /// Shares of the trials.
    double reached = 0;
    double mistaken = 0;
    double collisionFree = 0;
    /// The mean of the trials that it won; 0 if there are none.
    double seconds = 0;
};

/// The least of `some` of the scores, averaged over all ways to pick them. `some` is from 1 to their number.
double expectedWorst(std::vector<double> scores, std::size_t some);

/// A set of trials of one stage, ready to try any number of controllers on.
class Exam {
public:
    /// The trials take turns in order, so the targets are in each of their places equally often. Fitness is the worst
    /// score of `worstOf` trials, or of all if they are fewer.
    Exam(const Trials& trials, Stage stage, std::size_t count, std::size_t worstOf, Random random,
         const Context& context = {});

    /// Throws Cancelled when asked to stop, and std::runtime_error if a score is not finite.
    [[nodiscard]] Tally sit(Controller controller, const Context& context = {}) const;

private:
    Room room_;
    std::vector<Scenes> scenes_;
    std::size_t worstOf_;
};

} // namespace kestrel::navigation::gantry
