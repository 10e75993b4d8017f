#include "core/grasp/world/sensor.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <numbers>

namespace kestrel::grasp {

namespace {

constexpr double turn = 2 * std::numbers::pi;

/// Noise of about unit deviation that varies over `grain` pixels.
cv::Mat1f smoothNoise(cv::Size size, int grain, cv::RNG& rng) {
    cv::Mat1f coarse(size / grain + cv::Size(1, 1));
    rng.fill(coarse, cv::RNG::NORMAL, 0, 1.45);
    cv::Mat1f noise;
    cv::resize(coarse, noise, size);
    return noise;
}

/// The projector is to the right. A point is in shadow if a nearer one, further right, takes the same ray of it.
cv::Mat1b projectorShadows(const cv::Mat1f& depth, float focalTimesBaseline) {
    cv::Mat1b shadows = cv::Mat1b::zeros(depth.size());
    for (int row = 0; row < depth.rows; ++row) {
        float leftmost = std::numeric_limits<float>::max();
        for (int column = depth.cols - 1; column >= 0; --column) {
            const float ray = static_cast<float>(column) - focalTimesBaseline / depth(row, column);
            shadows(row, column) = ray > leftmost ? 255 : 0;
            leftmost = std::min(leftmost, ray);
        }
    }
    return shadows;
}

/// Shifts depth a little against colour, and unevenly, so that outlines are ragged.
cv::Mat1f displace(const cv::Mat1f& depth, cv::RNG& rng) {
    const cv::Mat1f across = smoothNoise(depth.size(), 4, rng);
    const cv::Mat1f down = smoothNoise(depth.size(), 4, rng);
    const cv::Point2f shift{rng.uniform(-0.7F, 0.7F), rng.uniform(-0.7F, 0.7F)};
    cv::Mat1f moved(depth.size());
    for (int row = 0; row < depth.rows; ++row) {
        for (int column = 0; column < depth.cols; ++column) {
            moved(row, column) =
                depth(std::clamp(row + cvRound(shift.y + 0.4F * down(row, column)), 0, depth.rows - 1),
                      std::clamp(column + cvRound(shift.x + 0.4F * across(row, column)), 0, depth.cols - 1));
        }
    }
    return moved;
}

cv::Mat1b holes(cv::Size size, double share, cv::RNG& rng) {
    cv::Mat1b lost = cv::Mat1b::zeros(size);
    for (double area = share * size.area(); area > 0;) {
        const cv::Size axes{rng.uniform(1, 7), rng.uniform(1, 5)};
        const cv::Point center{rng.uniform(0, size.width), rng.uniform(0, size.height)};
        cv::ellipse(lost, center, axes, rng.uniform(0, 180), 0, 360, 255, cv::FILLED);
        area -= std::numbers::pi * (axes.width + 0.5) * (axes.height + 0.5);
    }
    return lost;
}

} // namespace

Viewpoint drawViewpoint(const SensorSpec& spec, Random& random) {
    const double distance = random.uniform(spec.distance.low, spec.distance.high);
    // The lens suits the distance: a pixel covers a little less than a cell, as it does for a 640×480 sensor at 1 m.
    const double focal = distance / random.uniform(0.0016, 0.002);
    const double tilt = random.uniform(spec.tilt.low, spec.tilt.high);
    const Eigen::Vector3d light{random.uniform(-0.7, 0.7), random.uniform(-0.7, 0.7), 1};
    return {{focal, focal, 159.5, 119.5, {320, 240}},
            lookAtWorkspace(distance, tilt, random.uniform(0, turn)),
            light.normalized()};
}

Capture sense(const Scene& scene, const Viewpoint& view, const SensorSpec& spec, Random& random) {
    cv::RNG rng(random.bits());
    Rendering image = castRays(scene, view);
    const cv::Size size = image.depth.size();

    const cv::Mat1b shadows = projectorShadows(image.depth, static_cast<float>(view.camera.fx * spec.baseline));
    cv::Mat1f depth = displace(image.depth, rng);
    if (random.chance(0.3)) {
        cv::GaussianBlur(depth, depth, {3, 3}, 0.6);
    }
    const double deviation = random.uniform(spec.noise.low, spec.noise.high);
    const double relative = deviation / view.cameraToWorkspace.translation().squaredNorm();
    const cv::Mat1f waves = smoothNoise(size, 6, rng);
    const cv::Mat1f noise = 0.8 * waves + 0.6 * smoothNoise(size, 2, rng);
    depth += depth.mul(depth).mul(noise, relative);
    depth.setTo(unmeasured, shadows | holes(size, random.uniform(spec.holes.low, spec.holes.high), rng));

    cv::Mat3b grain(size);
    rng.fill(grain, cv::RNG::UNIFORM, 0, 8);
    cv::addWeighted(image.color, random.uniform(0.8, 1.1), grain, 1, -4, image.color);

    const Eigen::Translation3d raised(0, 0, deviation * random.normal() / 2);
    const Eigen::Isometry3d error =
        raised * Eigen::AngleAxisd(2 * deviation * random.normal(), Eigen::Vector3d::UnitX());
    return {image.color, view.camera.unproject(depth), view.camera, error * view.cameraToWorkspace,
            true,        "the simulated camera"};
}

} // namespace kestrel::grasp
