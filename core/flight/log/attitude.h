#pragma once

#include <Eigen/Geometry>

namespace kestrel::flight {

/// Roll, pitch and yaw, applied about z, then y, then x. Roll and yaw are in [-pi, pi], pitch in [-pi/2, pi/2].
Eigen::Vector3d eulerOf(const Eigen::Quaterniond& attitude);
Eigen::Quaterniond fromEuler(const Eigen::Vector3d& rollPitchYaw);

/// The axis times the angle, which is at most pi. The same for q and -q.
Eigen::Vector3d rotationVectorOf(const Eigen::Quaterniond& rotation);
Eigen::Quaterniond fromRotationVector(const Eigen::Vector3d& rotation);

/// The same angle in [-pi, pi].
double wrapped(double angle);

} // namespace kestrel::flight
