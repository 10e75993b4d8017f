#pragma once

#include "core/engine/settings.h"
#include "core/flight/log/flight.h"

#include <span>

namespace kestrel::flight {

/// What is held out for testing.
struct Split {
    Names flights;
    /// Not zero if there is one log, whose earlier rows are for training.
    std::uint64_t firstRow = 0;
};

/// The flights in a folder named `test`, or else the last ones, or the end of the only one.
Split chooseSplit(std::span<const Flight> flights, double share);

/// Copies of the flights that have a part on that side of the split, with `usable` cut to it.
std::vector<Flight> trainingPart(std::span<const Flight> flights, const Split& split);
std::vector<Flight> testPart(std::span<const Flight> flights, const Split& split);

} // namespace kestrel::flight
