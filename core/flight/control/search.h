#pragma once

#include "core/flight/control/pegasus.h"

namespace kestrel::flight {

enum class SearchMethod : std::uint8_t { GaussNewton, Gradient, RandomWalk };

/// Where a search stands between iterations.
struct SearchState {
    std::vector<float> weights;
    /// How far the method dares to go: one over Levenberg's damping, or the length of a step.
    double boldness = 1;
    /// Seconds of each scenario that count. An untrained helicopter soon falls over, so this starts short and grows.
    double horizon = 0.5;
};

/// One iteration. It tries a few sets of weights and keeps the best, so the cost over the horizon never rises.
SearchState improved(SearchState state, SearchMethod method, const Pegasus& pegasus, Random random,
                     const Context& context);

} // namespace kestrel::flight
