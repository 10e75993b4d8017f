#pragma once

#include "core/engine/settings.h"

#include <Eigen/Core>

#include <algorithm>
#include <vector>

namespace kestrel::flight {

/// Where the helicopter should be at one moment, north-east-down.
struct SetPoint {
    Eigen::Vector3d position = Eigen::Vector3d::Zero();
    Eigen::Vector3d velocity = Eigen::Vector3d::Zero();
    /// Continuous along a course, so a full pirouette ends at two pi.
    double heading = 0;
    double turnRate = 0;
};

/// An intended flight, which begins at rest at the origin and facing north, and ends at rest. It has a set point for
/// every `period` seconds, and the last one holds from then on. A hover has one.
struct Course {
    std::string name;
    double period = 0.02;
    std::vector<SetPoint> points{SetPoint{}};

    [[nodiscard]] const SetPoint& at(std::size_t step) const { return points[std::min(step, points.size() - 1)]; }
};

/// The `course.*` settings.
std::vector<SettingSpec> describeCourseSettings();

/// The manoeuvres that the settings name. From each set point to the next, position or heading advances. Throws
/// InputError.
std::vector<Course> coursesOf(const Settings& settings, double period);

} // namespace kestrel::flight
