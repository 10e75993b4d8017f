#include "core/flight/log/attitude.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kestrel::flight {

Eigen::Vector3d eulerOf(const Eigen::Quaterniond& attitude) {
    const Eigen::Matrix3d matrix = attitude.normalized().toRotationMatrix();
    return {std::atan2(matrix(2, 1), matrix(2, 2)), std::asin(std::clamp(-matrix(2, 0), -1.0, 1.0)),
            std::atan2(matrix(1, 0), matrix(0, 0))};
}

Eigen::Quaterniond fromEuler(const Eigen::Vector3d& rollPitchYaw) {
    return Eigen::AngleAxisd(rollPitchYaw.z(), Eigen::Vector3d::UnitZ()) *
           Eigen::AngleAxisd(rollPitchYaw.y(), Eigen::Vector3d::UnitY()) *
           Eigen::AngleAxisd(rollPitchYaw.x(), Eigen::Vector3d::UnitX());
}

Eigen::Vector3d rotationVectorOf(const Eigen::Quaterniond& rotation) {
    const Eigen::AngleAxisd turn(rotation);
    return turn.angle() * turn.axis();
}

Eigen::Quaterniond fromRotationVector(const Eigen::Vector3d& rotation) {
    return Eigen::Quaterniond(Eigen::AngleAxisd(rotation.norm(), rotation.normalized()));
}

double wrapped(double angle) {
    return std::remainder(angle, 2 * std::numbers::pi);
}

} // namespace kestrel::flight
