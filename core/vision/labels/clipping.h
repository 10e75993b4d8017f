#pragma once

#include "core/vision/labels/labels.h"

#include <optional>

namespace kestrel::vision {

/// The part of a region that lies on an image; nothing if that has no extent. A box's top left corner comes first, and
/// an ellipse that an edge cuts becomes a polygon. Points are rounded to a thousandth of a pixel, which is coarser than
/// any format's own rounding, so that no number of conversions moves them.
std::optional<Region> clipped(Region region, cv::Size image);

} // namespace kestrel::vision
