#include "core/grasp/capture/plane_fit.h"

#include "core/engine/random.h"

#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

namespace kestrel::grasp {

namespace {

Plane planeThrough(const Eigen::Vector3f& point, const Eigen::Vector3f& normal) {
    const Eigen::Vector3d up = (normal.dot(point) < 0 ? normal : -normal).cast<double>().normalized();
    return {up, -up.dot(point.cast<double>())};
}

} // namespace

cv::Mat3f PointSample::asImage() const {
    cv::Mat3f image(1, static_cast<int>(points.cols()));
    Eigen::Matrix3Xf::Map(image.ptr<float>(), 3, points.cols()) = points;
    return image;
}

PointSample samplePoints(const cv::Mat3f& points, int draws) {
    Random random(0, "point sample");
    PointSample sample{Eigen::Matrix3Xf(3, draws), {}};
    for (int i = 0; i < draws; ++i) {
        const cv::Point pixel{static_cast<int>(random.below(points.cols)), static_cast<int>(random.below(points.rows))};
        if (!std::isnan(points(pixel)[2])) {
            sample.points.col(std::ssize(sample.pixels)) = Eigen::Vector3f::Map(points(pixel).val);
            sample.pixels.push_back(pixel);
        }
    }
    sample.points.conservativeResize(3, std::ssize(sample.pixels));
    return sample;
}

Eigen::ArrayXf Plane::heightsOf(const Eigen::Matrix3Xf& points) const {
    return (up.cast<float>().transpose() * points).array() + static_cast<float>(offset);
}

PlaneFit fitPlane(const Eigen::Matrix3Xf& points, const Eigen::ArrayXf& weights, double tolerance,
                  const std::function<double(const Plane&)>& plausibility) {
    if (!(weights.sum() > 0)) {
        return {};
    }
    const auto limit = static_cast<float>(tolerance);
    std::vector<float> cumulative(weights.size());
    std::partial_sum(weights.begin(), weights.end(), cumulative.begin());
    Random random(0, "plane");
    const auto draw = [&]() -> Eigen::Vector3f {
        return points.col(
            std::ranges::lower_bound(cumulative, static_cast<float>(random.uniform()) * cumulative.back()) -
            cumulative.begin());
    };

    std::optional<Plane> best;
    double bestScore = 0;
    for (int trial = 0, scored = 0; trial < 5000 && scored < 300; ++trial) {
        const std::array corners{draw(), draw(), draw()};
        const Eigen::Vector3f normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        const Plane plane = planeThrough(corners[0], normal);
        const double prior = normal.norm() > 1e-4F ? plausibility(plane) : 0;
        if (prior > 0) {
            ++scored;
            const Eigen::ArrayXf heights = plane.heightsOf(points) / limit;
            const double on = (weights * (1 - heights.square()).max(0)).sum();
            const double behind = (weights * (-heights - 2).max(0).min(1)).sum();
            if (const double score = prior * on * on / (on + 4 * behind); score > bestScore) {
                bestScore = score;
                best = plane;
            }
        }
    }

    PlaneFit fit;
    for (int pass = 0; best && pass < 3; ++pass) {
        const Eigen::VectorXf inliers = (best->heightsOf(points).abs() < limit).select(weights, 0);
        const Eigen::Vector3f center = points * inliers / inliers.sum();
        const Eigen::Matrix3Xf centered = points.colwise() - center;
        Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> spread;
        spread.computeDirect((centered * inliers.asDiagonal()).lazyProduct(centered.transpose()).cast<double>() /
                             inliers.sum());
        best = planeThrough(center, spread.eigenvectors().col(0).cast<float>());
        fit = {*best, inliers.sum() / weights.sum(), std::sqrt(std::max(0.0, spread.eigenvalues()[0]))};
    }
    return fit;
}

} // namespace kestrel::grasp
