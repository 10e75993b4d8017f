#pragma once

#include "core/flight/log/flight.h"
#include "core/flight/sim/course.h"

namespace kestrel::flight {

/// How far a helicopter is from a course, whatever the clock says.
struct PathError {
    /// To the nearest point of the part that it has reached.
    double distance = 0;
    /// Its heading less the course's at that point, in [-pi, pi].
    double heading = 0;
    /// Whether it has come round the course and is now within 0.5 m of the end, where 10° count as about 0.5 m.
    bool finished = false;
};

/// Judges one step of a flight. `progress` is the set point that the flight has reached: it begins at 0, and moves on
/// only through the course's neighbouring points, so a course that is closed or touches itself is followed in order
/// and no pirouette can be left out. On a pirouette the heading measures progress.
PathError distanceFrom(const Course& course, const State& state, std::size_t& progress);

} // namespace kestrel::flight
