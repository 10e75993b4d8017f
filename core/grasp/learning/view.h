#pragma once

#include "core/grasp/state/height_map.h"

namespace kestrel::grasp {

/// A height map turned into the gripper's frame, where the fingers close along the rows, and the cells whose Q is
/// wanted.
struct View {
    HeightMap map;
    /// From a pixel of the view to a cell of the map.
    cv::Matx23f pixelToCell;
    /// The same for all views of one batch.
    cv::Size size;
    /// None lies within the network's margin of the edge.
    std::vector<cv::Point> pixels;
    /// The fingertips' height at each of them.
    std::vector<float> tips;
};

/// What a network needs of its views.
struct ViewGeometry {
    /// Cells of the map to a pixel of the view.
    double scale = 1;
    /// Pixels of context on each side.
    int margin = 0;
    /// What lies inside the margin has a multiple of this many pixels each way.
    int stride = 1;

    /// How many cells from a wanted one the network can see.
    [[nodiscard]] int reach() const { return cvCeil((margin + stride) * scale * std::sqrt(2.0)); }
};

/// The transform under which `pixel` shows `cell`, with the closing axis at `angle`. A `mirror` of −1 flips that axis.
inline cv::Matx23f viewTransform(cv::Point2d pixel, cv::Point2d cell, double angle, double scale,
                                 cv::Point mirror = {1, 1}) {
    const double c = std::cos(angle) * scale;
    const double s = std::sin(angle) * scale;
    const cv::Matx22d turn(c * mirror.x, s * mirror.y, -s * mirror.x, c * mirror.y);
    const cv::Point2d shift = cell - turn * pixel;
    return cv::Matx23d(turn(0, 0), turn(0, 1), shift.x, turn(1, 0), turn(1, 1), shift.y);
}

} // namespace kestrel::grasp
