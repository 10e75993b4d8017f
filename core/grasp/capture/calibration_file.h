#pragma once

#include "core/grasp/capture/camera.h"

#include <filesystem>

namespace kestrel::grasp {

/// Which camera to take from a file that describes several.
enum class CameraRole : std::uint8_t { Color, Depth };

/// Reads a 3×3 matrix as text, ROS camera_info, OpenCV YAML or XML, Open3D or RealSense JSON, or flat YAML.
/// Throws InputError.
Camera readCamera(const std::filesystem::path& file, CameraRole role = CameraRole::Color);

/// The camera read from `file`, for images of that size. Throws InputError if it cannot have taken them.
Camera fitToImage(Camera camera, cv::Size size, const std::filesystem::path& file);

} // namespace kestrel::grasp
