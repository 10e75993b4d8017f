#pragma once

#include "core/grasp/capture/capture.h"
#include "core/grasp/world/scene.h"

namespace kestrel::grasp {

/// A camera without lens distortion, and a light, over the workspace.
struct Viewpoint {
    Camera camera;
    Eigen::Isometry3d cameraToWorkspace = Eigen::Isometry3d::Identity();
    /// A unit vector towards the light, which is above the table.
    Eigen::Vector3d light = Eigen::Vector3d::UnitZ();
};

/// Looks at the centre of the workspace from `distance`, `tilt` away from straight above, on the side `azimuth`.
Eigen::Isometry3d lookAtWorkspace(double distance, double tilt, double azimuth);

/// What a perfect camera sees.
struct Rendering {
    /// Red, green, blue.
    cv::Mat3b color;
    /// Along the forward axis; NaN where the ray meets nothing.
    cv::Mat1f depth;
};

Rendering castRays(const Scene& scene, const Viewpoint& view);

} // namespace kestrel::grasp
