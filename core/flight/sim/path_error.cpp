#include "core/flight/sim/path_error.h"

#include "core/flight/log/attitude.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace kestrel::flight {

namespace {

/// A position and then a heading, scaled so that the length of a difference weighs both.
using Pose = Eigen::Vector4d;

constexpr double metresPerRadian = 3;
/// Progress passes over no part of the course that is farther than this from where it stands.
constexpr double longestReach = 3;
constexpr double finishRadius = 0.5;
/// A stretch that turns more tightly than this, in metres, is a pirouette.
constexpr double pirouetteRadius = 0.5;

Pose poseOf(const Eigen::Vector3d& position, double heading) {
    return {position.x(), position.y(), position.z(), metresPerRadian * heading};
}

Pose poseOf(const SetPoint& point) {
    return poseOf(point.position, point.heading);
}

/// The nearest point from `from` on. Any that is nearer than `from` lies within twice its distance of it, so the
/// search ends where the course first leaves that ball.
std::size_t nearestAhead(std::span<const SetPoint> points, std::size_t from, const Pose& pose) {
    const Pose start = poseOf(points[from]);
    double least = (start - pose).squaredNorm();
    const double reachSquared = std::min(4 * least, longestReach * longestReach);
    std::size_t nearest = from;
    for (std::size_t i = from + 1; i < points.size(); ++i) {
        const Pose point = poseOf(points[i]);
        if (const double squared = (point - pose).squaredNorm(); squared < least) {
            least = squared;
            nearest = i;
        }
        if ((point - start).squaredNorm() > reachSquared) {
            break;
        }
    }
    return nearest;
}

/// Where the pose falls between two points, 0 at the first and 1 at the second. Position alone decides, so that no
/// heading error is explained away on an arc; on a pirouette, heading alone does.
double shareAlong(const Pose& first, const Pose& second, const Pose& pose) {
    Pose along = second - first;
    if (along.head<3>().norm() * metresPerRadian >= pirouetteRadius * std::abs(along.w())) {
        along.w() = 0;
    } else {
        along.head<3>().setZero();
    }
    return along.isZero(0) ? 0 : along.dot(pose - first) / along.squaredNorm();
}

/// The foot of the pose on the line through the points, found by sliding from `from`.
Pose projection(std::span<const SetPoint> points, std::size_t from, const Pose& pose) {
    if (points.size() == 1) {
        return poseOf(points.front());
    }
    const auto shareAt = [&](std::size_t i) { return shareAlong(poseOf(points[i]), poseOf(points[i + 1]), pose); };
    std::size_t i = std::min(from, points.size() - 2);
    while (i > 0 && shareAt(i) <= 0) {
        --i;
    }
    while (i + 2 < points.size() && shareAt(i) > 1) {
        ++i;
    }
    return poseOf(points[i]) + std::clamp(shareAt(i), 0.0, 1.0) * (poseOf(points[i + 1]) - poseOf(points[i]));
}

} // namespace

PathError distanceFrom(const Course& course, const State& state, std::size_t& progress) {
    const std::span points(course.points);
    progress = std::min(progress, points.size() - 1);
    const double reached = points[progress].heading;
    const Pose pose = poseOf(state.position, reached + wrapped(eulerOf(state.attitude).z() - reached));
    if (pose.allFinite()) {
        progress = nearestAhead(points, progress, pose);
    }

    const Pose error = pose - projection(points, progress, pose);
    const auto atEnd = [&](const Pose& other) { return (other - poseOf(points.back())).norm() <= finishRadius; };
    return {.distance = error.head<3>().norm(),
            .heading = wrapped(error.w() / metresPerRadian),
            .finished = atEnd(pose) && std::ranges::all_of(points.subspan(progress),
                                                           [&](const SetPoint& left) { return atEnd(poseOf(left)); })};
}

} // namespace kestrel::flight
