#include "core/grasp/state/height_map.h"

#include <array>

namespace kestrel::grasp {

namespace {

/// A slanted or distant camera samples a surface more thinly than the cells do. An empty cell between two measured
/// ones, no more than two cells off, takes the lower of them. Holes and shadows are wider, and stay unmeasured.
void closeSamplingGaps(HeightMap& map) {
    const cv::Mat1f measured = map.height.clone();
    const std::array<cv::Point, 4> directions{{{1, 0}, {0, 1}, {1, 1}, {1, -1}}};
    const auto nearest = [&](cv::Point cell, cv::Point step) {
        return std::isnan(measured(cell + step)) ? cell + 2 * step : cell + step;
    };
    for (cv::Point cell(0, 2); cell.y < mapCells - 2; ++cell.y) {
        for (cell.x = 2; cell.x < mapCells - 2; ++cell.x) {
            for (std::size_t i = 0; i < directions.size() && std::isnan(map.height(cell)); ++i) {
                const cv::Point ahead = nearest(cell, directions[i]);
                const cv::Point behind = nearest(cell, -directions[i]);
                if (!std::isnan(measured(ahead) + measured(behind))) {
                    const cv::Point lower = measured(ahead) < measured(behind) ? ahead : behind;
                    map.height(cell) = measured(lower);
                    map.color(cell) = map.color(lower);
                    map.target(cell) = map.target(lower);
                }
            }
        }
    }
}

} // namespace

HeightMap makeHeightMap(const PointCloud& cloud, const cv::Mat1b& mask) {
    CV_Assert(mask.isContinuous());
    HeightMap map{cv::Mat1f(mapCells, mapCells, unmeasured), cv::Mat3b::zeros(mapCells, mapCells),
                  cv::Mat1b::zeros(mapCells, mapCells)};
    for (Eigen::Index i = 0; i < cloud.points.rows(); ++i) {
        const auto point = cloud.points.row(i);
        const cv::Point cell = cellAt(point[PointCloud::X], point[PointCloud::Y]);
        const float z = point[PointCloud::Z];
        if (onMap(cell) && !(map.height(cell) >= z)) {
            map.height(cell) = z;
            map.color(cell) = cv::Vec3f(&point[PointCloud::Red]) * 255;
            map.target(cell) = z > lowestObject ? mask.data[cloud.pixels[i]] : 0;
        }
    }
    closeSamplingGaps(map);
    return map;
}

Observation observe(Capture capture, const Eigen::Isometry3d& cameraToWorkspace, const cv::Mat1b& mask) {
    PointCloud cloud = makePointCloud(capture, cameraToWorkspace);
    HeightMap map = makeHeightMap(cloud, mask);
    return {std::move(capture), cameraToWorkspace, mask, std::move(cloud), std::move(map)};
}

} // namespace kestrel::grasp
