#pragma once

#include "core/grasp/capture/camera.h"

#include <Eigen/Geometry>

#include <optional>
#include <string>

namespace kestrel::grasp {

/// Stands for a depth, height or value that is not known, so that it can never be read as one.
constexpr float unmeasured = std::numeric_limits<float>::quiet_NaN();

inline Eigen::Vector3d toEigen(const cv::Vec3f& point) {
    return {point[0], point[1], point[2]};
}

/// One RGB-D picture, from a sensor or from the simulator. Its matrices are never written once it is made.
struct Capture {
    /// Red, green, blue.
    cv::Mat3b color;
    /// The point at each pixel of `color`, in the camera's frame, in metres; NaN where depth is missing.
    cv::Mat3f points;
    Camera camera;
    /// To the frame in which grasps are reported: the world (z up) if `posed`. Without a pose it is the identity,
    /// except
    /// for a cloud whose origin is not at its camera.
    Eigen::Isometry3d cameraToOutput = Eigen::Isometry3d::Identity();
    bool posed = false;
    /// The file that the depth came from, for messages.
    std::string name{};
    /// Whether the picture was drawn from an unordered cloud, so that its pixels are not those of any photograph.
    bool drawn = false;
};

} // namespace kestrel::grasp
