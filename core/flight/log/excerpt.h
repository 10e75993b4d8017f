#pragma once

#include "core/flight/log/reading.h"
#include "core/flight/table/log_table.h"

namespace kestrel::flight {

/// Stretches of a few seconds from all over a long log, which are all that it takes to check a reading. Nothing for a
/// short log. `reading` gives the times.
std::optional<LogTable> excerptOf(const LogTable& table, const Reading& reading, const Context& context);

} // namespace kestrel::flight
