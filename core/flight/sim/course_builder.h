#pragma once

#include "core/flight/sim/course.h"

#include <functional>
#include <numbers>

namespace kestrel::flight {

constexpr double degree = std::numbers::pi / 180;

/// The most that a move may ask for.
struct Pace {
    double speed = 0;
    double turnRate = 0;
    /// Along the path, and towards the centre of an arc. A turn gathers pace by 45°/s² for each m/s².
    double acceleration = 0;
};

/// Adds moves to a course. Each goes from rest to rest, at a constant acceleration and then at its top speed. They
/// throw InputError if the course would last more than half an hour.
class CourseBuilder {
public:
    CourseBuilder(std::string name, double period) : course_{.name = std::move(name), .period = period} {}

    /// A straight line in the world frame, turning evenly on the way. Either part may be zero.
    void move(const Eigen::Vector3d& shift, double turn, const Pace& pace);
    /// A level arc with the nose on its centre, which is `radius` ahead. A turn to the right flies to the left.
    void orbit(double radius, double turn, const Pace& pace);
    void hold(double seconds);

    [[nodiscard]] const Course& course() const { return course_; }
    [[nodiscard]] SetPoint end() const { return course_.points.back(); }

private:
    /// The set point at a share of the move, when that share grows at a rate.
    using Shape = std::function<SetPoint(double share, double rate)>;

    void add(double length, double turn, const Pace& pace, const Shape& shape);

    Course course_;
};

} // namespace kestrel::flight
