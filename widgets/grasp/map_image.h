#pragma once

#include "core/grasp/state/height_map.h"

#include <QImage>

namespace kestrel::grasp {

/// The top of the scale of heights: the highest cell, rounded up to 50 mm.
double heightRange(const HeightMap& map);

/// Q in viridis, over the heights in grey. Unmeasured cells are black.
QImage mapImage(const HeightMap& map, const cv::Mat1f& q);

} // namespace kestrel::grasp
