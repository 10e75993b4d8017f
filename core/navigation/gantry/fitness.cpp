#include "core/navigation/gantry/fitness.h"

#include "core/evolve/fitness.h"

#include <algorithm>

namespace kestrel::navigation::gantry {

namespace {

/// A field that no link reads need not be rendered.
void shrinkIdleFields(Controller& controller) {
    for (int field = 0; field < fieldCount; ++field) {
        const auto reads = [&](const Unit& unit) { return std::ranges::contains(unit.links, field, &Link::from); };
        if (std::ranges::none_of(controller.units, reads)) {
            controller.fields[field] = {};
        }
    }
}

} // namespace

double expectedWorst(std::vector<double> scores, std::size_t some) {
    std::ranges::sort(scores);
    double mean = 0;
    // The chance that none of the lower scores is picked.
    double unpicked = 1;
    for (std::size_t rank = 0; rank + some <= scores.size(); ++rank) {
        const double picked = unpicked * static_cast<double>(some) / static_cast<double>(scores.size() - rank);
        mean += picked * scores[rank];
        unpicked -= picked;
    }
    return mean;
}

Exam::Exam(const Trials& trials, Stage stage, std::size_t count, std::size_t worstOf, Random random,
           const Context& context)
    : room_(trials.arena(), trials.conditions()), worstOf_(std::min(worstOf, count)) {
    const std::size_t firstTurn = random.below(trials.arena().targets.size());
    for (std::size_t first = 0; first < count; first += laneCount) {
        context.throwIfStopped();
        std::vector<Trial> some;
        for (std::size_t index = first; index < std::min(count, first + laneCount); ++index) {
            some.push_back(trials.draw(stage, firstTurn + index, random));
        }
        scenes_.emplace_back(some);
    }
}

Tally Exam::sit(Controller controller, const Context& context) const {
    shrinkIdleFields(controller);
    Tally sums;
    std::vector<double> scores;
    scores.reserve(scenes_.size() * laneCount);
    Batch batch;
    for (const Scenes& some : scenes_) {
        context.report({"driving", &some - scenes_.data(), std::ssize(scenes_)});
        context.throwIfStopped();
        batch.start(controller, room_, some);
        batch.drive(controller, room_, some, room_.steps);
        for (std::size_t lane = 0; lane < some.count; ++lane) {
            const Result result = batch.result(lane, room_);
            scores.push_back(result.score);
            sums.reached += result.outcome == Outcome::Reached ? 1 : 0;
            sums.seconds += result.outcome == Outcome::Reached ? result.steps * period : 0;
            sums.mistaken += result.outcome == Outcome::Mistaken ? 1 : 0;
            sums.collisionFree += result.collided ? 0 : 1;
        }
    }
    evolve::requireFinite(scores, "The gantry robot's score");
    const auto count = static_cast<double>(scores.size());
    return {.fitness = expectedWorst(std::move(scores), worstOf_),
            .reached = sums.reached / count,
            .mistaken = sums.mistaken / count,
            .collisionFree = sums.collisionFree / count,
            .seconds = sums.seconds / std::max(sums.reached, 1.0)};
}

} // namespace kestrel::navigation::gantry
