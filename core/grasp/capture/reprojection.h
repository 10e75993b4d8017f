#pragma once

#include "core/engine/context.h"
#include "core/grasp/capture/capture.h"

namespace kestrel::grasp {

/// Points and their colours as `camera` sees them. Each covers a square of `splat` pixels a side, and the nearest wins.
/// Pixels that none covers are missing and black. `color` may be empty.
Capture reproject(const cv::Mat3f& points, const cv::Mat3b& color, const Eigen::Isometry3d& toCamera,
                  const Camera& camera, int splat, const Context& context = {});

cv::Mat3f transformed(const cv::Mat3f& points, const Eigen::Isometry3d& transform);

} // namespace kestrel::grasp
