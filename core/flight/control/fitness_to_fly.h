#pragma once

#include "core/flight/model/fit.h"

namespace kestrel::flight {

/// Throws InputError, saying what to fly or log next, unless the logs have the whole state and show what each control
/// does, the trim lies well inside them, and the best model beats constant velocity.
void requireFitToSearch(const Fit& fit, std::span<const Flight> flights);

} // namespace kestrel::flight
