#pragma once

#include "core/engine/settings.h"
#include "core/vision/learning/rule_problem.h"

namespace kestrel::vision {

std::vector<SettingSpec> describeSettings();

/// The preset's values, but for those that `evolution.*` and `fitness.*` set.
struct EvolutionSpec {
    std::size_t individuals = 0;
    evolve::Breeding breeding;
    FitnessSpec fitness;
    /// Whether the first generation has few rules each, instead of random bits.
    bool beginSimple = false;
};
EvolutionSpec evolutionOf(const Settings& settings);

} // namespace kestrel::vision
