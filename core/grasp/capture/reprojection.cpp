#include "core/grasp/capture/reprojection.h"

#include <opencv2/core.hpp>

namespace kestrel::grasp {

cv::Mat3f transformed(const cv::Mat3f& points, const Eigen::Isometry3d& transform) {
    const Eigen::Matrix<double, 3, 4, Eigen::RowMajor> rows = transform.affine();
    cv::Mat3f moved;
    cv::transform(points, moved, cv::Matx34d(rows.data()));
    return moved;
}

Capture reproject(const cv::Mat3f& points, const cv::Mat3b& color, const Eigen::Isometry3d& toCamera,
                  const Camera& camera, int splat) {
    const cv::Mat3f moved = transformed(points, toCamera);
    const cv::Rect image({}, camera.size);
    std::vector<cv::Point3f> visible;
    std::vector<cv::Vec3b> colors;
    for (int i = 0; i < static_cast<int>(moved.total()); ++i) {
        // Far outside the picture a lens polynomial can fold points back into it.
        const cv::Point3f p = moved[0][i];
        if (std::abs(p.x) * camera.fx < p.z * image.width * 0.8 &&
            std::abs(p.y) * camera.fy < p.z * image.height * 0.8) {
            visible.push_back(p);
            colors.push_back(color.empty() ? cv::Vec3b() : color[0][i]);
        }
    }
    const std::vector<cv::Point2f> pixels = camera.project(visible);

    Capture capture{cv::Mat3b::zeros(camera.size), cv::Mat3f(camera.size, cv::Vec3f::all(unmeasured)), camera,
                    toCamera.inverse()};
    const cv::Point2f toCorner = cv::Point2f(1, 1) * (static_cast<float>(splat - 1) / 2);
    // A point takes its own pixel from a neighbour's square, unless that is of a nearer surface.
    for (const bool own : {false, true}) {
        const float lead = own ? 0.98F : 1;
        for (std::size_t i = 0; i < visible.size(); ++i) {
            const cv::Rect square = image & (own ? cv::Rect(pixels[i], cv::Size(1, 1))
                                                 : cv::Rect(pixels[i] - toCorner, cv::Size(splat, splat)));
            for (cv::Point pixel = square.tl(); pixel.y < square.br().y; ++pixel.y) {
                for (pixel.x = square.x; pixel.x < square.br().x; ++pixel.x) {
                    if (!(capture.points(pixel)[2] < lead * visible[i].z)) {
                        capture.points(pixel) = visible[i];
                        capture.color(pixel) = colors[i];
                    }
                }
            }
        }
    }
    return capture;
}

} // namespace kestrel::grasp
