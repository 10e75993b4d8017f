#include "core/vision/labels/labels.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kestrel::vision {

cv::Rect2d Region::bounds() const {
    if (points.empty()) {
        return {};
    }
    const auto [left, right] = std::ranges::minmax(points, {}, &cv::Point2d::x);
    const auto [top, bottom] = std::ranges::minmax(points, {}, &cv::Point2d::y);
    return {left.x, top.y, right.x - left.x, bottom.y - top.y};
}

std::vector<cv::Point2d> Region::outline() const {
    if (shape == Shape::Polygon) {
        return points;
    }
    const cv::Rect2d box = bounds();
    if (shape == Shape::Box) {
        return {box.tl(), {box.br().x, box.y}, box.br(), {box.x, box.br().y}};
    }
    // A multiple of four, so that the outline has the ellipse's own bounds.
    constexpr int corners = 48;
    std::vector<cv::Point2d> ring;
    ring.reserve(corners);
    for (int i = 0; i < corners; ++i) {
        const double angle = 2 * std::numbers::pi * i / corners;
        ring.emplace_back(box.x + box.width * (1 + std::cos(angle)) / 2,
                          box.y + box.height * (1 + std::sin(angle)) / 2);
    }
    return ring;
}

LabelState Labels::state(const std::string& className) const {
    if (!complete.contains(className)) {
        return LabelState::Unlabelled;
    }
    const auto counts = [&](const Region& region) { return region.className == className && !region.ignore; };
    return std::ranges::any_of(regions, counts) ? LabelState::Labelled : LabelState::Empty;
}

} // namespace kestrel::vision
