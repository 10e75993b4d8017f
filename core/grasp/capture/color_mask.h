#pragma once

#include "core/engine/settings.h"

#include <opencv2/core/mat.hpp>

namespace kestrel::grasp {

/// Colours are compared by the angle between their RGB vectors, which shading leaves alone. In radians.
constexpr double colorTolerance = 0.26;

double colorAngle(Color first, Color second);

/// 255 where `image` (RGB) shows `color` in some light, less single specks.
cv::Mat1b maskByColor(const cv::Mat3b& image, Color color);

} // namespace kestrel::grasp
