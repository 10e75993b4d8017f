#include "core/grasp/state/point_cloud.h"

namespace kestrel::grasp {

namespace {

/// Lower points are reflections or the floor beyond the table's edge; higher ones are the robot or a lamp.
constexpr float lowest = -0.03F;
constexpr float highest = 0.6F;

} // namespace

PointCloud makePointCloud(const Capture& capture, const Eigen::Isometry3d& cameraToWorkspace) {
    const Eigen::Matrix3f rotation = cameraToWorkspace.linear().cast<float>();
    const Eigen::Vector3f shift = cameraToWorkspace.translation().cast<float>();
    PointCloud cloud;
    cloud.points.resize(static_cast<Eigen::Index>(capture.points.total()), Eigen::NoChange);
    cloud.pixels.reserve(capture.points.total());
    float* out = cloud.points.data();
    for (int row = 0; row < capture.points.rows; ++row) {
        const cv::Vec3f* points = capture.points[row];
        const cv::Vec3b* colors = capture.color[row];
        for (int column = 0; column < capture.points.cols; ++column) {
            const Eigen::Vector3f p = rotation * Eigen::Map<const Eigen::Vector3f>(points[column].val) + shift;
            if (std::isnan(p.z())) {
                ++cloud.missing;
            } else if (std::max(std::abs(p.x()), std::abs(p.y())) >= workspaceSize / 2 || p.z() > highest) {
                ++cloud.outside;
            } else if (p.z() < lowest) {
                ++cloud.tooLow;
            } else {
                const cv::Vec3f rgb = cv::Vec3f(colors[column]) * (1.0F / 255);
                for (const float value : {p.x(), p.y(), p.z(), rgb[0], rgb[1], rgb[2], unmeasured}) {
                    *out++ = value;
                }
                cloud.pixels.push_back(row * capture.points.cols + column);
            }
        }
    }
    cloud.points.conservativeResize(std::ssize(cloud.pixels), Eigen::NoChange);
    return cloud;
}

} // namespace kestrel::grasp
