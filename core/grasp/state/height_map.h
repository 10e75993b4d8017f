#pragma once

#include "core/grasp/state/point_cloud.h"

namespace kestrel::grasp {

/// The workspace, or a window of it, from above: columns run along +x and rows along −y.
struct HeightMap {
    /// Metres above the table; NaN where nothing was measured.
    cv::Mat1f height;
    /// Red, green, blue.
    cv::Mat3b color;
    /// 255 where the top surface is the target's.
    cv::Mat1b target;
};

/// The x and y of a cell's centre.
inline Eigen::Vector2d cellCenter(cv::Point cell) {
    return {(cell.x + 0.5) * cellSize - workspaceSize / 2, workspaceSize / 2 - (cell.y + 0.5) * cellSize};
}

/// May lie outside the map.
inline cv::Point cellAt(double x, double y) {
    return {cvFloor((x + workspaceSize / 2) * (1 / cellSize)), cvFloor((workspaceSize / 2 - y) * (1 / cellSize))};
}

inline bool onMap(cv::Point cell) {
    return cell.inside({0, 0, mapCells, mapCells});
}

/// What is lower than this is the table, whatever its colour.
constexpr float lowestObject = 0.005F;

/// A target of less than a square centimetre is a speck.
constexpr int fewestTargetCells = 25;

/// Each cell takes its highest point. `mask` marks the target's pixels in the capture.
HeightMap makeHeightMap(const PointCloud& cloud, const cv::Mat1b& mask);

/// A capture, and all that is derived from it before the network.
struct Observation {
    Capture capture;
    Eigen::Isometry3d cameraToWorkspace;
    /// The target's pixels.
    cv::Mat1b mask;
    PointCloud cloud;
    HeightMap map;
};

Observation observe(Capture capture, const Eigen::Isometry3d& cameraToWorkspace, const cv::Mat1b& mask);

} // namespace kestrel::grasp
