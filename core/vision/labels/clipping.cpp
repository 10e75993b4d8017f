#include "core/vision/labels/clipping.h"

#include <algorithm>
#include <cmath>

namespace kestrel::vision {

namespace {

cv::Point2d rounded(cv::Point2d point) {
    // Adding zero turns −0 into 0.
    return {std::round(point.x * 1000) / 1000 + 0.0, std::round(point.y * 1000) / 1000 + 0.0};
}

/// One pass of Sutherland and Hodgman's algorithm: keeps what has `normal · point <= limit`.
std::vector<cv::Point2d> cut(const std::vector<cv::Point2d>& corners, cv::Point2d normal, double limit) {
    std::vector<cv::Point2d> kept;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const cv::Point2d from = corners[i];
        const cv::Point2d to = corners[(i + 1) % corners.size()];
        const double fromBeyond = normal.dot(from) - limit;
        const double toBeyond = normal.dot(to) - limit;
        if (fromBeyond <= 0) {
            kept.push_back(from);
        }
        if (fromBeyond * toBeyond < 0) {
            kept.push_back(rounded(from + (to - from) * (fromBeyond / (fromBeyond - toBeyond))));
        }
    }
    return kept;
}

} // namespace

std::optional<Region> clipped(Region region, cv::Size image) {
    if (region.shape == Shape::Ellipse) {
        // Rounding its size, and not its far corner, keeps a circle round.
        const cv::Rect2d box = region.bounds();
        const cv::Point2d first = rounded(box.tl());
        const cv::Point2d last = rounded(first + rounded({box.width, box.height}));
        if (!box.empty() && first.x >= 0 && first.y >= 0 && last.x <= image.width && last.y <= image.height) {
            region.points = {first, last};
            return region;
        }
    }
    std::vector<cv::Point2d> corners = region.outline();
    std::ranges::transform(corners, corners.begin(), rounded);
    corners = cut(cut(corners, {-1, 0}, 0), {1, 0}, image.width);
    region.points = cut(cut(corners, {0, -1}, 0), {0, 1}, image.height);
    const cv::Rect2d box = region.bounds();
    if (box.empty()) {
        return std::nullopt;
    }
    if (region.shape == Shape::Box) {
        region.points = {box.tl(), rounded(box.br())};
    } else {
        region.shape = Shape::Polygon;
    }
    return region;
}

} // namespace kestrel::vision
