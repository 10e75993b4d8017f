#pragma once

#include "core/grasp/capture/capture.h"

namespace kestrel::grasp {

/// 255 at the pixels where depth jumps. On an aligned capture they follow the outlines in the colour image.
cv::Mat1b depthEdges(const Capture& capture);

/// How many pixels the depth edges lie from the outlines in the colour image, if they clearly fit better elsewhere.
std::optional<double> misalignment(const Capture& capture);

} // namespace kestrel::grasp
