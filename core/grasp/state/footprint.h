#pragma once

#include "core/grasp/state/grasp.h"

namespace kestrel::grasp {

/// The target as seen from above.
struct Footprint {
    std::vector<cv::Point> cells;
    /// The mean of the cells: the centre of mass, if the target is evenly thick.
    cv::Point2d center;
    /// The direction in which the cells spread least, as rotationAngle.
    double narrowAngle = 0;
    /// Their spread along the long axis over that along the narrow one.
    double elongation = 1;

    /// The rotation that closes most nearly along the narrow axis.
    [[nodiscard]] int narrowRotation(int rotations) const;
};

Footprint footprintOf(const HeightMap& map);

} // namespace kestrel::grasp
