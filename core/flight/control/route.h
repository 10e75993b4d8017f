#pragma once

#include "core/flight/sim/course.h"

#include <array>

namespace kestrel::flight {

/// Where each number lies in a knot of a route.
namespace knot {
constexpr int position = 0;
constexpr int velocity = 3;
constexpr int acceleration = 6;
/// The mean acceleration over the next `lookAhead` seconds.
constexpr int ahead = 9;
/// The cosine and sine of half the heading.
constexpr int heading = 12;
constexpr int turnRate = 14;
constexpr int turnAcceleration = 15;
constexpr int size = 16;
/// Seconds from one knot to the next.
constexpr float period = 0.1F;
constexpr double lookAhead = 0.6;
} // namespace knot

/// How a policy is told where to be.
enum class Guidance : std::uint8_t {
    /// At the origin, facing north.
    Hover,
    /// A hover whose set point moves along the course by the clock.
    Slide,
    /// The set point is the helicopter's projection on the course, with the course's velocity and acceleration there.
    Follow,
};

/// Courses as a policy carries them: one table, with progress counted in knots.
struct Route {
    struct Leg {
        std::string name;
        float first = 0;
        float last = 0;
    };

    Guidance guidance = Guidance::Hover;
    std::vector<std::array<float, knot::size>> knots;
    /// One for each course.
    std::vector<Leg> legs;
    /// Where the course is much slower than this speed squared, a projection is ill defined and time moves it on.
    float slow = 1;
    /// Seconds by which the height of a sliding set point is held back.
    double verticalDelay = 0;
};

/// In projecting, a radian of heading counts as this many metres.
constexpr float headingReach = 3;
/// The rate, in 1/s, at which progress takes up the helicopter's lead. At once, it would pass on the sensors' noise.
constexpr float catchingUp = 7;

Route routeOf(std::span<const Course> courses, Guidance guidance, double verticalDelay = 0);

} // namespace kestrel::flight
