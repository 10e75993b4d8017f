#pragma once

#include "core/grasp/capture/table.h"

#include <span>

namespace kestrel::grasp {

/// One thing that the user did to say which object is meant.
struct MaskEdit {
    enum class Kind : std::uint8_t {
        /// The object, or one more part of it, is at the first point.
        Include,
        /// What is at the first point is another object.
        Exclude,
        /// A brush stroke along the points.
        Paint,
        Erase,
    };
    Kind kind = Kind::Include;
    /// Pixels of the colour image.
    std::vector<cv::Point> points;
    /// Of the brush, in pixels.
    int radius = 0;

    [[nodiscard]] bool isClick() const { return kind == Kind::Include || kind == Kind::Exclude; }
    [[nodiscard]] bool adds() const { return kind == Kind::Include || kind == Kind::Paint; }
};

/// The measured point at a pixel or, across a small hole, beside it.
std::optional<Eigen::Vector3d> pointNear(const Capture& capture, cv::Point pixel);

/// 255 on the object that the edits pick out, at the size of the colour image. Clicks count within 0.26 m of `around`.
cv::Mat1b maskFromClicks(const Capture& capture, const Table& table, const Eigen::Vector3d& around,
                         std::span<const MaskEdit> edits);

} // namespace kestrel::grasp
