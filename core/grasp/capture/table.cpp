#include "core/grasp/capture/table.h"

#include "core/io/error.h"

#include <algorithm>
#include <ranges>

namespace kestrel::grasp {

namespace {

constexpr double leastClearance = 0.006;

/// A camera is usually upright, and looks somewhere between a little below the horizon and straight down. A wall then
/// faces sideways or towards the bottom of the picture. The small floor lets clear evidence find a rolled camera's
/// table.
double uprightness(const Eigen::Vector3d& up) {
    const double roll = up.x() / 0.45;
    const double overhang = std::max(0.0, up.y() - 0.1) / 0.25;
    return std::max(0.04, std::exp(-roll * roll - overhang * overhang));
}

/// How far below the plane the lowest twentieth of the points near the target lie.
double depthBelow(const Plane& plane, const Eigen::Matrix3Xf& points, const Eigen::Vector3d& target) {
    std::vector<double> heights{0};
    for (const auto& point : points.colwise()) {
        if ((point.cast<double>() - target).norm() < 0.2) {
            heights.push_back(plane.heightOf(point.cast<double>()));
        }
    }
    const auto low = heights.begin() + std::ssize(heights) / 20;
    std::ranges::nth_element(heights, low);
    return -*low;
}

/// The longest stretch, from the plane up to the target, that holds no point of the object. Points on `other` are not
/// the object's.
double gapUnder(const Eigen::Vector3d& target, const Plane& plane, const Plane& other, const Capture& capture) {
    constexpr double radius = 0.08;
    const double top = plane.heightOf(target);
    const int stride = std::max(1, cvRound(0.004 * capture.camera.fx / target.z()));
    std::vector<double> heights{0, top};
    for (int row = 0; row < capture.points.rows; row += stride) {
        for (int column = 0; column < capture.points.cols; column += stride) {
            const Eigen::Vector3d point = toEigen(capture.points(row, column));
            if (const double height = plane.heightOf(point); height > 0 && height < top &&
                                                             other.heightOf(point) > 2 * leastClearance &&
                                                             (point - target).cross(plane.up).norm() < radius) {
                heights.push_back(height);
            }
        }
    }
    std::ranges::sort(heights);
    return std::ranges::max(heights |
                            std::views::pairwise_transform([](double low, double high) { return high - low; }));
}

} // namespace

Table findTable(const Capture& capture, const Eigen::Vector3d& target, std::optional<double> worldHeight) {
    const Eigen::Vector3d worldUp = capture.cameraToOutput.linear().row(2);
    if (worldHeight && !capture.posed) {
        throw InputError(
            "table_height is a height in the world frame, so it needs the camera's pose; give --pose, or unset it");
    }
    if (worldHeight) {
        return {{worldUp, capture.cameraToOutput.translation().z() - *worldHeight}, leastClearance};
    }

    const Eigen::Matrix3Xf points = samplePoints(capture.points, 4000).points;
    const Eigen::ArrayXf weights =
        (-(points.colwise() - target.cast<float>()).colwise().squaredNorm().array() / (0.25F * 0.25F)).exp();
    const double tolerance = 0.003 + 0.004 * target.squaredNorm();
    const auto couldSupport = [&](const Plane& plane) {
        const double height = plane.heightOf(target);
        // A plane through the camera is a row of pixels, not a surface.
        return height >= -3 * tolerance && height <= 0.5 && plane.offset >= 0.1 * target.norm();
    };
    PlaneFit fit = fitPlane(points, weights, tolerance, [&](const Plane& plane) {
        constexpr double level = 0.985;
        if (!couldSupport(plane)) {
            return 0.0;
        }
        return capture.posed ? static_cast<double>(plane.up.dot(worldUp) > level) : uprightness(plane.up);
    });
    // That may be a wall, if the camera is turned or nearly level. The object then stands clear of it, and on a plane
    // at right angles. From straight above no object shows its sides, so there a gap means nothing.
    constexpr double clearGap = 0.035;
    if (const Plane first = fit.plane; !capture.posed && fit.support > 0 && first.heightOf(target) > clearGap) {
        const PlaneFit second = fitPlane(points, weights, tolerance, [&](const Plane& plane) {
            return static_cast<double>(couldSupport(plane) && plane.heightOf(target) > 0.015 &&
                                       std::abs(plane.up.dot(first.up)) < 0.2);
        });
        const bool gapWouldShow = -first.up.dot(target.normalized()) < 0.9 || second.support > 0.25;
        // The face of an object is not a table.
        const Eigen::ArrayXf heights = second.plane.heightsOf(points);
        const bool large =
            (heights.abs() < tolerance).count() > std::max(points.cols() / 12, 2 * (heights < -3 * tolerance).count());
        if (second.support > 0 && large && gapWouldShow && gapUnder(target, first, second.plane, capture) > clearGap &&
            gapUnder(target, second.plane, first, capture) < clearGap / 2) {
            fit = second;
        }
    }
    if (fit.support < 0.04) {
        throw InputError(capture.name,
                         capture.posed
                             ? "shows no level surface under the target; check that the pose is camera to world "
                               "with z up, or set table_height"
                             : "shows no table under the target; include more of it in the picture, or give "
                               "--pose and set table_height");
    }
    // A full bin hides its floor, and the best plane runs through the pile, which at least gives its direction.
    if (const double depth = depthBelow(fit.plane, points, target); fit.support < 0.35 && depth > 2 * leastClearance) {
        return {{fit.plane.up, fit.plane.offset + depth}, leastClearance, true};
    }
    return {fit.plane, std::max(leastClearance, 3 * fit.roughness)};
}

} // namespace kestrel::grasp
