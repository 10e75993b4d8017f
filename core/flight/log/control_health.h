#pragma once

#include "core/flight/log/logbook.h"

namespace kestrel::flight {

/// The usable stretches of a second or more in which every control runs along a sloping straight line.
std::vector<RowSpan> interpolatedRows(const Flight& flight);

/// If those `lines` lead far outside the range of the controls elsewhere in the flight, says so; otherwise empty.
std::string describeRunaway(const Flight& flight, std::span<const RowSpan> lines);

/// Leaves out a flight whose controls are far larger than most flights', though it moves no more.
void leaveOutOtherScales(Logbook& logbook);

/// Finds the controls that never move, move together, or only echo the state, over all usable rows.
std::vector<Finding> examineControls(std::span<const Flight> flights);

} // namespace kestrel::flight
