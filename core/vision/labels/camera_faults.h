#pragma once

#include "core/engine/random.h"

#include <opencv2/core/mat.hpp>

namespace kestrel::vision {

/// A painted scene as a small camera on a walking robot records it: blurred, unevenly lit, vignetted and noisy, with
/// an exposure and a white balance of its own. Both images are red, green, blue.
cv::Mat3b withCameraFaults(const cv::Mat3b& scene, Random& random);

} // namespace kestrel::vision
