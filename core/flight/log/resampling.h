#pragma once

#include "core/flight/log/signals.h"

namespace kestrel::flight {

/// The signals on a regular clock, north-east-down, with `unbroken` but no name and no `usable` rows. A row's state is
/// the latest samples, carried forward to its time. Throws InputError if there would be too many rows.
Flight resample(Signals logged, double period, const Context& context);

} // namespace kestrel::flight
