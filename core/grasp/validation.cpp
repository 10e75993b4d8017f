#include "core/grasp/validation.h"

#include "core/engine/parallel.h"
#include "core/grasp/attempt.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace kestrel::grasp {

Validation::Validation(const WorldSpec& world, std::uint64_t seed, std::size_t scenes)
    : world_(world), seed_(seed), trials_(scenes) {}

bool Validation::isDue(std::int64_t attempt) const {
    return !trials_.empty() && (std::ranges::contains(std::array{1, 10, 30, 80}, attempt) || attempt % 200 == 0);
}

double Validation::successRate(const Policy& policy, const Context& context) {
    std::atomic<int> successes = 0;
    parallelFor(trials_.size(), [&](std::size_t index) {
        context.throwIfStopped();
        std::optional<Trial>& trial = trials_[index];
        if (!trial) {
            const Situation situation = beginEpisode(world_, Random(seed_, "validation scene", index));
            trial = {situation.scene, situation.observation->map};
        }
        successes +=
            outcomeOf(policy.qMaps(trial->map).best().value(), trial->scene, trial->map, policy.spec()).success() ? 1
                                                                                                                  : 0;
    });
    return successes / static_cast<double>(trials_.size());
}

} // namespace kestrel::grasp
