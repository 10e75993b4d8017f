#pragma once

#include "core/grasp/capture/capture.h"
#include "core/grasp/capture/plane_fit.h"

namespace kestrel::grasp {

/// The surface on which objects rest, in the camera's frame.
struct Table {
    Plane plane;
    /// A point must be higher than this to stand out from the noise.
    double clearance = 0;
    /// Whether a pile hides it, so that the plane is only a level under that.
    bool hidden = false;

    [[nodiscard]] bool isUnder(const cv::Vec3f& point) const { return plane.heightOf(toEigen(point)) > clearance; }
};

/// Finds the plane that supports `target`, a point in the camera's frame. With a pose it is near level, and
/// `worldHeight`, which needs one, makes it level at that z. Throws InputError if there is no such plane.
Table findTable(const Capture& capture, const Eigen::Vector3d& target, std::optional<double> worldHeight = {});

} // namespace kestrel::grasp
