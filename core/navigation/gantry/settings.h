#pragma once

#include "core/engine/settings.h"
#include "core/navigation/gantry/genotype.h"

namespace kestrel::navigation::gantry {

struct EvolutionSpec {
    std::size_t individuals = 0;
    /// Of each individual in each generation.
    std::size_t trials = 0;
    /// At most `trials`.
    std::size_t worstOf = 0;
    /// How many places to either side parents are drawn from.
    std::size_t reach = 0;
    Variation variation;
};

EvolutionSpec evolutionOf(const Settings& settings);

} // namespace kestrel::navigation::gantry
