#pragma once

#include <Eigen/Core>
#include <opencv2/core/mat.hpp>

#include <vector>

namespace kestrel::grasp {

/// A perspective camera. Its frame is right, down, forward, and pixel centres lie on whole numbers.
struct Camera {
    double fx = 0;
    double fy = 0;
    double cx = 0;
    double cy = 0;
    /// Empty if the calibration does not say.
    cv::Size size{};
    /// OpenCV's k1, k2, p1, p2, k3 and so on; empty for none.
    std::vector<double> distortion{};
    /// Whether `distortion` is instead k1 to k4 of the equidistant model.
    bool fisheye = false;

    bool operator==(const Camera&) const = default;

    /// The pixel at which a point in front of the camera is seen.
    [[nodiscard]] cv::Point2d project(const Eigen::Vector3d& point) const;
    [[nodiscard]] std::vector<cv::Point2f> project(const std::vector<cv::Point3f>& points) const;

    /// The point seen at each pixel. `depth` is metres along the forward axis; where it is NaN, so is the point.
    [[nodiscard]] cv::Mat3f unproject(const cv::Mat1f& depth) const;
};

} // namespace kestrel::grasp
