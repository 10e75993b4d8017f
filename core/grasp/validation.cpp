#include "core/grasp/validation.h"

#include "core/engine/parallel.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace kestrel::grasp {

Validation::Validation(Rules rules, std::uint64_t seed, std::size_t scenes)
    : rules_(std::move(rules)), seed_(seed), trials_(scenes) {
    rules_.attempts = 1;
    rules_.world.hiddenTargets = false;
    if (Layout& layout = rules_.world.scene.layout; layout == Layout::Hidden) {
        layout = Layout::Buried;
    }
}

bool Validation::isDue(std::int64_t attempt) const {
    return !trials_.empty() && (std::ranges::contains(std::array{1, 10, 30, 80}, attempt) || attempt % 200 == 0);
}

double Validation::successRate(const Policy& policy, const Context& context) {
    std::atomic<int> successes = 0;
    parallelFor(trials_.size(), [&](std::size_t index) {
        context.throwIfStopped();
        std::optional<Situation>& trial = trials_[index];
        if (!trial) {
            trial = beginEpisode(rules_.world, Random(seed_, "validation scene", index), context);
            // The rest of an observation is a few megabytes.
            trial->observation =
                std::make_shared<const Observation>(Observation{{}, {}, {}, {}, trial->observation->map});
        }
        const Action action = rules_.best(rules_.decide(policy, *trial, {}, context), trial->scene, context).value();
        successes += rules_.outcomeOf(trial->scene, trial->observation->map, action, context).success() ? 1 : 0;
    });
    return successes / static_cast<double>(trials_.size());
}

} // namespace kestrel::grasp
