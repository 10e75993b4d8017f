#include "core/grasp/state/q_maps.h"

#include <algorithm>

namespace kestrel::grasp {

std::vector<Action> QMaps::actions() const {
    std::vector<Action> all;
    for (int rotation = 0; rotation < distinctRotations(rotations()); ++rotation) {
        for (const cv::Point cell : cells) {
            all.push_back({cell, rotation});
        }
    }
    return all;
}

std::optional<Action> QMaps::best() const {
    const auto all = actions();
    return all.empty() ? std::nullopt
                       : std::optional(std::ranges::max(all, {}, [&](Action action) { return at(action); }));
}

Action QMaps::bestAt(cv::Point cell) const {
    Action best{cell, 0};
    for (Action action{cell, 1}; action.rotation < distinctRotations(rotations()); ++action.rotation) {
        best = at(action) > at(best) ? action : best;
    }
    return best;
}

std::vector<float> setRotations(PointCloud& cloud, const QMaps& q) {
    std::vector<float> values(cloud.pixels.size(), unmeasured);
    for (Eigen::Index i = 0; i < cloud.points.rows(); ++i) {
        auto point = cloud.points.row(i);
        const cv::Point cell = cellAt(point[PointCloud::X], point[PointCloud::Y]);
        point[PointCloud::Rotation] = unmeasured;
        if (onMap(cell) && !std::isnan(q.at({cell, 0}))) {
            const Action best = q.bestAt(cell);
            values[i] = q.at(best);
            point[PointCloud::Rotation] = static_cast<float>(rotationAngle(best.rotation, q.rotations()));
        }
    }
    return values;
}

} // namespace kestrel::grasp
