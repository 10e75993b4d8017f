#pragma once

#include "core/engine/settings.h"
#include "core/grasp/capture/click_mask.h"

namespace kestrel::grasp {

/// The object to grasp in a capture.
struct Target {
    /// Its pixels; all 0 if there is a problem.
    cv::Mat1b mask;
    /// The workspace lies on the table, centred under it. Empty if nothing was measured there.
    std::optional<Eigen::Isometry3d> cameraToWorkspace{};
    /// Why there is no target, as a clause for the user.
    std::string problem{};
    /// What a lone click hit, in the camera's frame. Until the user corrects its mask, that may hold a neighbour too.
    std::optional<Eigen::Vector3d> clicked{};
};

/// The object that `edits` pick out or, if none of them adds anything, the one of `target.color`. Throws InputError if
/// a click lies outside the image or there is no table.
Target findTarget(const Capture& capture, const Settings& settings, std::span<const MaskEdit> edits);

} // namespace kestrel::grasp
