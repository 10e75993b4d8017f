#pragma once

#include "core/engine/context.h"
#include "core/grasp/episode.h"
#include "core/grasp/learning/policy.h"

namespace kestrel::grasp {

/// Follows the network's own skill during training, which the training attempts hide behind guidance, exploration and
/// harder scenes. Its few scenes are of evaluation's kind; they are never learnt from, and decide nothing.
class Validation {
public:
    Validation(const WorldSpec& world, std::uint64_t seed, std::size_t scenes);

    /// Often at first, when the network changes fastest. `attempt` counts from 1.
    [[nodiscard]] bool isDue(std::int64_t attempt) const;
    /// The share of the scenes in which the best Q lifts the target. Throws Cancelled when asked to stop.
    double successRate(const Policy& policy, const Context& context);

private:
    struct Trial {
        Scene scene;
        HeightMap map;
    };

    WorldSpec world_;
    std::uint64_t seed_;
    /// Each is drawn when first needed.
    std::vector<std::optional<Trial>> trials_;
};

} // namespace kestrel::grasp
