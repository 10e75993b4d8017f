#pragma once

#include <Eigen/Geometry>

#include <filesystem>

namespace kestrel::grasp {

/// Reads a rigid transform in metres: a 4×4 or 3×4 matrix as text. Throws InputError.
Eigen::Isometry3d readPose(const std::filesystem::path& file);

} // namespace kestrel::grasp
