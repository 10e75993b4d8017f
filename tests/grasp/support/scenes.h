#pragma once

#include "core/engine/study.h"
#include "core/grasp/capture/capture_files.h"
#include "core/grasp/world/ray_caster.h"

namespace kestrel::test {

constexpr Color red{210, 35, 35};
constexpr Color blue{35, 80, 210};
constexpr Color green{45, 165, 60};

/// A block resting at height `floor`, turned by `yaw`.
grasp::Block blockAt(double x, double y, const Eigen::Vector3d& size, Color color = red, double yaw = 0,
                     double floor = 0);

grasp::Scene sceneOf(std::vector<grasp::Block> blocks);

/// A 640×480 camera 0.7 m from the centre of the workspace.
grasp::Viewpoint viewpoint(double tilt = 0.6, double azimuth = 0);

/// A faultless picture, without a pose.
grasp::Capture photograph(const grasp::Scene& scene, const grasp::Viewpoint& view);

cv::Point pixelOf(const Eigen::Vector3d& inWorkspace, const grasp::Viewpoint& view);

/// Writes `NAME-color.png`, `NAME-depth.png` in millimetres and `NAME-camera.yaml`.
grasp::CaptureFiles saveCapture(const grasp::Scene& scene, const grasp::Viewpoint& view,
                                const std::filesystem::path& name);

Model trainedModel(int attempts, std::uint64_t seed = 1);

/// One of the real captures: a ClearGrasp picture such as `080-opaque`, `tote`, `full tote` or `carpet`.
grasp::CaptureFiles realCapture(const std::string& name);

} // namespace kestrel::test
