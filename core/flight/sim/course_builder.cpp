#include "core/flight/sim/course_builder.h"

#include "core/io/error.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace kestrel::flight {

namespace {

constexpr double longestSeconds = 1800;
constexpr double turnPerMetre = 45 * degree;

} // namespace

void CourseBuilder::move(const Eigen::Vector3d& shift, double turn, const Pace& pace) {
    const SetPoint start = end();
    add(shift.norm(), std::abs(turn), pace, [&](double share, double rate) {
        return SetPoint{.position = start.position + share * shift,
                        .velocity = rate * shift,
                        .heading = start.heading + share * turn,
                        .turnRate = rate * turn};
    });
}

void CourseBuilder::orbit(double radius, double turn, const Pace& pace) {
    const SetPoint start = end();
    const auto ahead = [&](double heading) {
        return Eigen::Vector3d(radius * std::cos(heading), radius * std::sin(heading), 0);
    };
    Pace onArc = pace;
    onArc.speed = std::min(pace.speed, std::sqrt(pace.acceleration * radius));
    add(radius * std::abs(turn), std::abs(turn), onArc, [&](double share, double rate) {
        const double heading = start.heading + share * turn;
        return SetPoint{.position = start.position + ahead(start.heading) - ahead(heading),
                        .velocity = rate * turn * ahead(heading - 90 * degree),
                        .heading = heading,
                        .turnRate = rate * turn};
    });
}

void CourseBuilder::hold(double seconds) {
    course_.points.insert(course_.points.end(), static_cast<std::size_t>(std::lround(seconds / course_.period)), end());
}

void CourseBuilder::add(double length, double turn, const Pace& pace, const Shape& shape) {
    if (std::max(length, turn) < 1e-6) {
        return;
    }
    // Rates are in shares of the move, and whichever of distance and angle takes longer sets them.
    const double acceleration = pace.acceleration / std::max(length, turn / turnPerMetre);
    const double topRate = std::min(1 / std::max(length / pace.speed, turn / pace.turnRate), std::sqrt(acceleration));
    const double ramp = topRate / acceleration;
    const double duration = 1 / topRate + ramp;
    if (static_cast<double>(course_.points.size()) * course_.period + duration > longestSeconds) {
        throw InputError(std::format("the course '{}' would take more than {} s to fly; shorten it, or raise "
                                     "course.speed or course.turn_rate",
                                     course_.name, longestSeconds));
    }
    // The move is slowed to a whole number of steps, so that a set point lies on its very end.
    const int steps = std::max(2, static_cast<int>(std::ceil(duration / course_.period)));
    const double slowing = duration / (steps * course_.period);
    for (int step = 1; step <= steps; ++step) {
        const double fromEnd = duration * std::min(step, steps - step) / steps;
        const double rate = std::min(topRate, acceleration * fromEnd);
        const double share = rate * (fromEnd - rate / acceleration / 2);
        course_.points.push_back(shape(2 * step <= steps ? share : 1 - share, slowing * rate));
    }
}

} // namespace kestrel::flight
