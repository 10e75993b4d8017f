#include "core/grasp/capture/reprojection.h"

#include <opencv2/core.hpp>

#include <ranges>
#include <span>

namespace kestrel::grasp {

namespace {

/// A point as the camera sees it.
struct Sighting {
    cv::Point2f pixel;
    float depth = 0;
    /// Among the points.
    int index = 0;
};

std::vector<Sighting> sightingsOf(const cv::Mat3f& points, const Camera& camera, const Context& context) {
    // Projecting takes several times the memory of its points, so a large cloud goes in batches.
    constexpr int batch = 16384;
    const auto total = static_cast<int>(points.total());
    std::vector<Sighting> all;
    all.reserve(total);
    for (int first = 0; first < total; first += batch) {
        context.throwIfStopped();
        std::vector<cv::Point3f> visible;
        for (int i = first; i < std::min(total, first + batch); ++i) {
            // Far outside the picture a lens polynomial can fold points back into it.
            if (const cv::Point3f p = points[0][i]; std::abs(p.x) * camera.fx < p.z * camera.size.width * 0.8 &&
                                                    std::abs(p.y) * camera.fy < p.z * camera.size.height * 0.8) {
                visible.push_back(p);
                all.push_back({{}, p.z, i});
            }
        }
        for (const auto& [sighting, pixel] :
             std::views::zip(std::span(all).last(visible.size()), camera.project(visible))) {
            sighting.pixel = pixel;
        }
    }
    std::erase_if(all, [](const Sighting& sighting) { return !(sighting.pixel.dot(sighting.pixel) < 1e12F); });
    return all;
}

} // namespace

cv::Mat3f transformed(const cv::Mat3f& points, const Eigen::Isometry3d& transform) {
    const Eigen::Matrix<double, 3, 4, Eigen::RowMajor> rows = transform.affine();
    cv::Mat3f moved;
    cv::transform(points, moved, cv::Matx34d(rows.data()));
    return moved;
}

Capture reproject(const cv::Mat3f& points, const cv::Mat3b& color, const Eigen::Isometry3d& toCamera,
                  const Camera& camera, int splat, const Context& context) {
    const cv::Mat3f moved = transformed(points, toCamera);
    const std::vector<Sighting> sightings = sightingsOf(moved, camera, context);
    struct Nearest {
        float depth = std::numeric_limits<float>::infinity();
        int index = -1;
    };
    std::vector<Nearest> nearest(camera.size.area());
    const cv::Rect image({}, camera.size);
    // A point takes its own pixel from a neighbour's square, unless that is of a nearer surface.
    for (const auto& [side, lead] : {std::pair(splat, 1.0F), std::pair(1, 0.98F)}) {
        const auto squareOf = [&, toCorner =
                                      cv::Point2f(1, 1) * (static_cast<float>(side - 1) / 2)](const Sighting& seen) {
            return image & cv::Rect(seen.pixel - toCorner, cv::Size(side, side));
        };
        for (std::size_t i = 0; i < sightings.size(); ++i) {
            context.throwIfStopped();
            // The points of an unordered cloud fall anywhere, and would each wait for memory.
            const cv::Rect ahead = squareOf(sightings[std::min(i + 16, sightings.size() - 1)]);
            for (int row = ahead.y; row < ahead.br().y; ++row) {
                __builtin_prefetch(&nearest[row * image.width + ahead.x]);
            }
            const Sighting& seen = sightings[i];
            const cv::Rect square = squareOf(seen);
            for (int row = square.y; row < square.br().y; ++row) {
                for (Nearest& held : std::span(nearest).subspan(row * image.width + square.x, square.width)) {
                    held = held.depth < lead * seen.depth ? held : Nearest{seen.depth, seen.index};
                }
            }
        }
    }
    Capture capture{cv::Mat3b::zeros(camera.size), cv::Mat3f(camera.size, cv::Vec3f::all(unmeasured)), camera,
                    toCamera.inverse()};
    for (std::size_t pixel = 0; pixel < nearest.size(); ++pixel) {
        if (const int index = nearest[pixel].index; index >= 0) {
            capture.points[0][pixel] = moved[0][index];
            capture.color[0][pixel] = color.empty() ? cv::Vec3b() : color[0][index];
        }
    }
    return capture;
}

} // namespace kestrel::grasp
