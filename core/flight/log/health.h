#pragma once

#include "core/flight/log/logbook.h"

namespace kestrel::flight {

/// Sets a flight's `usable` rows to those that are unbroken, airborne and truly logged, and says what it found.
/// `landed` is when the autopilot says that it is on the ground, in seconds.
std::vector<Finding> examineFlight(Flight& flight, std::span<const Range> landed, const Settings& settings);

/// Leaves out the flights that do not belong with the others, cuts the rest to `log.spans`, and reports on their
/// controls.
void examineTogether(Logbook& logbook, const Settings& settings, const Context& context);

/// Takes a flight out of use. `why` is a sentence with no full stop.
Finding leaveOut(Flight& flight, const std::string& why);

/// With a capital and a full stop.
std::string asSentence(std::string text);

} // namespace kestrel::flight
