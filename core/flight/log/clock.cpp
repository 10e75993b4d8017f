#include "core/flight/log/clock.h"

#include "core/flight/log/track.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kestrel::flight {

namespace {

/// A longer step back, in seconds, is a clock that started afresh, and this is the pause that is put there.
constexpr double restart = 1;

std::vector<double> stepsOf(std::span<const double> times) {
    std::vector<double> steps;
    steps.reserve(times.size());
    double last = std::nan("");
    for (const double time : times) {
        if (time > last) {
            steps.push_back(time - last);
        }
        last = std::isfinite(time) ? time : last;
    }
    return steps;
}

bool isSteady(std::span<const double> times, double spacing) {
    constexpr std::size_t plenty = 1'000'000;
    const std::vector<double> steps = stepsOf(times.first(std::min(plenty, times.size())));
    double slack = 0.005 * spacing + sameTime;
    for (const double resolution : {1e-4, 1e-3}) {
        const auto isWhole = [&](double step) { return std::abs(std::remainder(step, resolution)) < sameTime; };
        // An even clock, rounded, has steps on both sides of its spacing and less than one digit from it.
        if (resolution < spacing / 3 && std::ranges::all_of(steps, isWhole)) {
            slack = std::max(slack, 0.95 * resolution);
        }
    }
    const auto even = std::ranges::count_if(
        steps, [&](double step) { return step > spacing / 2 && std::abs(std::remainder(step, spacing)) <= slack; });
    return even >= 0.95 * static_cast<double>(steps.size());
}

double twoDigits(double value) {
    const double unit = std::pow(10.0, 1 - std::floor(std::log10(value)));
    return std::round(value * unit) / unit;
}

} // namespace

double spacingOf(std::span<const double> times) {
    std::vector<double> steps = stepsOf(times);
    const double median = quantile(steps, 0.5);
    std::erase_if(steps, [&](double step) { return step > 1.75 * median; });
    return steps.empty() ? 0 : std::reduce(steps.begin(), steps.end()) / static_cast<double>(steps.size());
}

TimeUnit likelyTimeUnit(std::span<const double> times) {
    const double spacing = spacingOf(times);
    for (const TimeUnit unit : {TimeUnit::Seconds, TimeUnit::Milliseconds, TimeUnit::Microseconds}) {
        if (spacing * secondsIn(unit) <= 0.5) {
            return unit;
        }
    }
    return TimeUnit::Nanoseconds;
}

Clock::Clock(std::span<const double> raw, double origin, TimeUnit unit) : times(raw.size(), std::nan("")) {
    const double scale = secondsIn(unit);
    double shift = 0;
    double last = -std::numeric_limits<double>::infinity();
    bool behind = false;
    const auto at = [&](std::size_t row) { return row < raw.size() ? (raw[row] - origin) * scale + shift : NAN; };
    for (std::size_t row = 0; row < raw.size(); ++row) {
        if (!std::isfinite(raw[row])) {
            continue;
        }
        const bool strayAhead = row > 0 && at(row + 1) > last && at(row + 1) < at(row);
        const bool stays = at(row + 1) < last - sameTime;
        if (at(row) < last - restart && stays) {
            backwardRows.push_back(row);
            shift += last + restart - at(row);
            breaks.push_back(at(row));
        } else if (strayAhead || at(row) < last - sameTime) {
            if (!behind) {
                backwardRows.push_back(row);
            }
            behind = behind || stays;
            continue;
        } else if (at(row) <= last + sameTime) {
            repeatedRows.push_back(row);
            continue;
        } else if (behind) {
            breaks.push_back(at(row));
        }
        behind = false;
        last = times[row] = at(row);
    }
    spacing = spacingOf(times);
    steady = isSteady(times, spacing);
}

double periodFor(double spacing, bool steady) {
    const double period = spacing * std::max(1.0, std::ceil(0.01 / spacing - 0.26));
    for (const double round : {1 / twoDigits(1 / period), twoDigits(period)}) {
        if (!steady || std::abs(round / period - 1) < 5e-4) {
            return round;
        }
    }
    return period;
}

} // namespace kestrel::flight
