#pragma once

#include <Eigen/Core>
#include <opencv2/core/mat.hpp>

#include <functional>
#include <vector>

namespace kestrel::grasp {

struct PointSample {
    Eigen::Matrix3Xf points;
    std::vector<cv::Point> pixels;

    [[nodiscard]] cv::Mat3f asImage() const;
};

/// The measured points among `draws` random pixels; the same for the same image.
PointSample samplePoints(const cv::Mat3f& points, int draws);

struct Plane {
    /// A unit vector, towards the side of the origin.
    Eigen::Vector3d up = Eigen::Vector3d::UnitZ();
    double offset = 0;

    [[nodiscard]] double heightOf(const Eigen::Vector3d& point) const { return up.dot(point) + offset; }
    [[nodiscard]] Eigen::ArrayXf heightsOf(const Eigen::Matrix3Xf& points) const;
};

struct PlaneFit {
    Plane plane;
    /// The share of the weight that lies on it.
    double support = 0;
    /// The standard deviation of those points' heights.
    double roughness = 0;
};

/// RANSAC, then least squares: the plane with the most weight within `tolerance` of it and the least behind it, times
/// its `plausibility`. Its support is 0 if there is none.
PlaneFit fitPlane(const Eigen::Matrix3Xf& points, const Eigen::ArrayXf& weights, double tolerance,
                  const std::function<double(const Plane&)>& plausibility);

} // namespace kestrel::grasp
