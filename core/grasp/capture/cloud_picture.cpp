#include "core/grasp/capture/cloud_picture.h"

#include "core/grasp/capture/plane_fit.h"
#include "core/grasp/capture/reprojection.h"

#include <Eigen/Cholesky>
#include <opencv2/geometry.hpp>

#include <algorithm>

namespace kestrel::grasp {

namespace {

/// The pinhole camera, wherever it stood, whose pixels the points are; nothing if no camera fits.
std::optional<Capture> fitCamera(const cv::Mat3f& points, const cv::Mat3b& color) {
    const PointSample sample = samplePoints(points, 2000);
    const auto count = static_cast<int>(sample.pixels.size());
    if (count < 20) {
        return std::nullopt;
    }
    const auto fits = [&](const Capture& capture) {
        const std::vector<cv::Point2f> seen =
            capture.camera.project(transformed(sample.asImage(), capture.cameraToOutput.inverse()).reshape(3, 1));
        const std::vector<cv::Point2f> pixels(sample.pixels.begin(), sample.pixels.end());
        // Loose enough for a lens whose distortion the cloud's maker removed.
        return capture.camera.fx > 0 && capture.camera.fy > 0 &&
               cv::norm(seen, pixels) / std::sqrt(count) < 0.015 * points.cols;
    };

    // Most clouds are in the camera's own frame, where each pixel coordinate is a line in x/z or y/z.
    Capture capture{color, points, {.size = points.size()}};
    const auto line = [&](int axis, int cv::Point::* coordinate) -> std::pair<double, double> {
        Eigen::MatrixX2d slopes = Eigen::MatrixX2d::Ones(count, 2);
        Eigen::VectorXd pixels(count);
        for (int i = 0; i < count; ++i) {
            slopes(i, 0) = sample.points(axis, i) / sample.points(2, i);
            pixels[i] = sample.pixels[i].*coordinate;
        }
        const Eigen::Vector2d fit = (slopes.transpose() * slopes).ldlt().solve(slopes.transpose() * pixels);
        return {fit[0], fit[1]};
    };
    std::tie(capture.camera.fx, capture.camera.cx) = line(0, &cv::Point::x);
    std::tie(capture.camera.fy, capture.camera.cy) = line(1, &cv::Point::y);
    if (sample.points.row(2).minCoeff() > 0 && fits(capture)) {
        return capture;
    }

    // Otherwise the direct linear transform finds the camera, in units of the image's width.
    cv::Mat1d equations(0, 12);
    for (int i = 0; i < count; ++i) {
        const cv::Matx14d p(sample.points(0, i), sample.points(1, i), sample.points(2, i), 1);
        const cv::Point2d pixel = cv::Point2d(sample.pixels[i]) / points.cols;
        equations.push_back(cv::Mat(cv::Matx31d(1, 0, -pixel.x) * p).reshape(1, 1));
        equations.push_back(cv::Mat(cv::Matx31d(0, 1, -pixel.y) * p).reshape(1, 1));
    }
    cv::Mat1d solution;
    cv::SVD::solveZ(equations, solution);
    cv::Matx34d projection(solution[0]);
    projection *= cv::determinant(projection.get_minor<3, 3>(0, 0)) < 0 ? -1 : 1;
    cv::Matx33d k;
    cv::Matx33d rotation;
    cv::Vec4d center;
    cv::decomposeProjectionMatrix(projection, k, rotation, center);
    k *= points.cols / k(2, 2);
    capture.camera = {k(0, 0), k(1, 1), k(0, 2), k(1, 2), points.size()};
    capture.cameraToOutput.linear() = Eigen::Matrix3d::Map(rotation.val);
    capture.cameraToOutput.translation() = Eigen::Vector3d::Map(center.val) / center[3];
    capture.points = transformed(points, capture.cameraToOutput.inverse());
    return fits(capture) ? std::optional(capture) : std::nullopt;
}

/// A place from which a camera sees the cloud.
Eigen::Isometry3d findViewpoint(const PointSample& sample) {
    const Eigen::Matrix3Xf& points = sample.points;
    Plane plane = fitPlane(points, Eigen::ArrayXf::Ones(points.cols()), 0.01, [](const Plane&) { return 1.0; }).plane;
    const Eigen::ArrayXf heights = plane.heightsOf(points);
    const auto within = [&](float side) { return (side * heights > 0.01F && side * heights < 0.3F).count(); };
    const Eigen::ArrayXf forward = points.row(2).array() / points.colwise().norm().array();
    // Sensors look along +z, or along −z with y up as RealSense and Open3D export them. A world's origin may lie so
    // too, but under the table.
    const bool underneath = within(-1) > 10 * within(1);
    for (const float side : {1.0F, -1.0F}) {
        if ((side * forward > 0.4F).cast<float>().mean() > 0.98F && std::abs(plane.offset) > 0.1 && !underneath) {
            return Eigen::Isometry3d(Eigen::Vector3d(1, side, side).asDiagonal().toDenseMatrix());
        }
    }
    const Eigen::Vector3d up = within(1) >= within(-1) ? plane.up : -plane.up;
    const Eigen::Vector3f center = points.rowwise().mean();
    const double radius = (points.colwise() - center).colwise().norm().mean();
    return Eigen::Translation3d(center.cast<double>() + up * std::max(0.7, 3 * radius)) *
           Eigen::Quaterniond::FromTwoVectors(Eigen::Vector3d::UnitZ(), -up);
}

/// Frames nearly all of the sample, with about as many pixels as the cloud has points.
Camera frame(const PointSample& sample, const Eigen::Isometry3d& toCamera, std::size_t points) {
    const Eigen::Matrix2Xf rays =
        (toCamera.cast<float>() * sample.points).colwise().hnormalized().cwiseMax(-2).cwiseMin(2);
    const Eigen::Vector2d half = rays.cwiseAbs().rowwise().maxCoeff().cast<double>().array() + 0.02;
    const Eigen::Vector2d extent =
        (rays.rowwise().maxCoeff() - rays.rowwise().minCoeff()).cast<double>().array() + 0.02;
    const double focal =
        std::clamp(std::sqrt(static_cast<double>(points) / extent.prod()), 80 / half.maxCoeff(), 800 / half.maxCoeff());
    const cv::Size size(cvCeil(2 * half.x() * focal), cvCeil(2 * half.y() * focal));
    return {focal, focal, (size.width - 1) / 2.0, (size.height - 1) / 2.0, size};
}

} // namespace

Capture pictureOf(const StoredCloud& cloud, const std::optional<Camera>& camera, const Context& context) {
    // PLY has no rows, but a cloud that kept its missing points still has the shape of a common sensor's image.
    const auto total = static_cast<int>(cloud.points.total());
    for (const int rows : {cloud.points.rows, 240, 360, 424, 480, 576, 720, 768, 1080}) {
        if (rows > 1 && total % rows == 0 &&
            (rows == cloud.points.rows || (total / rows >= rows && total / rows < 2 * rows))) {
            if (auto capture = fitCamera(cloud.points.reshape(3, rows), cloud.color.reshape(3, rows))) {
                return *capture;
            }
        }
    }
    const PointSample sample = samplePoints(cloud.points, 4000);
    const Eigen::Isometry3d toCamera = findViewpoint(sample).inverse();
    if (camera && toCamera.translation().isZero()) {
        // A thinned cloud has fewer points than the image has pixels.
        const double spacing = std::sqrt(camera->size.area() / static_cast<double>(cloud.points.total()));
        return reproject(cloud.points, cloud.color, toCamera, *camera,
                         spacing < 1.2 ? 1 : std::min(cvCeil(2 * spacing), 31), context);
    }
    Capture capture =
        reproject(cloud.points, cloud.color, toCamera, frame(sample, toCamera, cloud.points.total()), 3, context);
    capture.drawn = true;
    return capture;
}

} // namespace kestrel::grasp
