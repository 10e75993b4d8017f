#pragma once

#include "core/flight/log/reading.h"

namespace kestrel::flight {

/// Times that differ by less than this many seconds are the same.
constexpr double sameTime = 1e-6;

/// The usual step between ascending times, with no regard to gaps. 0 if there is none.
double spacingOf(std::span<const double> times);

/// The unit in which these times would tick between 2 and 2000 times a second.
TimeUnit likelyTimeUnit(std::span<const double> times);

/// A column of times, made to run forwards.
struct Clock {
    /// `origin` is the raw time that becomes 0. Where the time starts afresh, it carries on after a pause.
    Clock(std::span<const double> raw, double origin, TimeUnit unit);

    /// Seconds, for each row. NaN where a row has none, or repeats or precedes an earlier one.
    std::vector<double> times;
    double spacing = 0;
    /// Whether it ticks evenly, but for rounding and dropped rows.
    bool steady = false;
    std::vector<std::size_t> repeatedRows;
    /// Where the time steps back.
    std::vector<std::size_t> backwardRows;
    /// Times that do not follow on from the one before.
    std::vector<double> breaks;
};

/// The period for a log with that spacing: a round one if it is as near, and a multiple of it above about 100 Hz.
double periodFor(double spacing, bool steady);

} // namespace kestrel::flight
