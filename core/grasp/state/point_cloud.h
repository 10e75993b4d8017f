#pragma once

#include "core/grasp/capture/capture.h"

namespace kestrel::grasp {

/// The workspace is a square on the table. Its frame has the origin at the centre and z up.
constexpr int mapCells = 224;
constexpr double cellSize = 0.002;
constexpr double workspaceSize = mapCells * cellSize;

/// The points of a capture that lie over the workspace, in its frame.
struct PointCloud {
    /// Colours are from 0 to 1. Rotation is the gripper's best angle at the point, and NaN until setRotations knows it.
    enum Column : std::uint8_t { X, Y, Z, Red, Green, Blue, Rotation };
    Eigen::Matrix<float, Eigen::Dynamic, 7, Eigen::RowMajor> points;
    /// Each point's pixel, as row × width + column.
    std::vector<int> pixels;
    /// The pixels left out: without depth, beside or far above the workspace, and below the table.
    int missing = 0;
    int outside = 0;
    int tooLow = 0;
};

PointCloud makePointCloud(const Capture& capture, const Eigen::Isometry3d& cameraToWorkspace);

} // namespace kestrel::grasp
