#pragma once

#include "core/vision/labels/labels.h"

#include <optional>

namespace kestrel::vision {

/// `labels` with other regions. A class whose regions differ is no longer accepted, and is complete if it has any left
/// and otherwise unlabelled.
Labels withRegions(Labels labels, std::vector<Region> regions);

/// Shifted as far as an image of that size allows.
Region moved(Region region, cv::Point2d shift, cv::Size size);

/// The smallest region at the point, or within `reach` of it.
std::optional<std::size_t> regionAt(const std::vector<Region>& regions, cv::Point2d point, double reach);

/// The outline of the patch of like colour around a pixel of a red, green and blue image, along the edges of its
/// pixels. A `tolerance` of 1 takes in the lit and the shaded side of a ball.
std::vector<cv::Point2d> colorBlobAt(const cv::Mat3b& image, cv::Point pixel, double tolerance);

} // namespace kestrel::vision
