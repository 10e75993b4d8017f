#pragma once

#include "core/flight/control/pegasus.h"

namespace kestrel::flight {

enum class SearchMethod : std::uint8_t { GaussNewton, Gradient, RandomWalk };

/// Where a search stands between iterations.
struct SearchState {
    /// The weights with the least cost over whole scenarios so far, and that cost.
    std::vector<float> best;
    Estimate estimate{.terms = {std::numeric_limits<double>::infinity()}};
    /// Those that the search goes on from.
    std::vector<float> weights = best;
    /// How far the method dares to go: one over Levenberg's damping, or the length of a step.
    double boldness = 1;
    /// Seconds of each scenario that count. An untrained helicopter soon falls over, so this starts short and grows.
    double horizon = 0.5;
};

/// Whether much of the best weights' cost is for leaving the envelope, as when they make some scenarios oscillate.
bool oscillates(const SearchState& state);

/// One iteration: it tries a few sets of weights and goes on from the best. When none is better, as when a few
/// scenarios tumble and hide the slope, it starts again from gentler weights and a short horizon. Throws
/// std::runtime_error if no weights so far have a finite cost.
SearchState improved(SearchState state, SearchMethod method, const Pegasus& pegasus, Random random,
                     const Context& context);

} // namespace kestrel::flight
