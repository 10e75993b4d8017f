#include "core/grasp/world/ray_caster.h"

#include <opencv2/imgproc.hpp>

#include <numbers>

namespace kestrel::grasp {

namespace {

constexpr float nothing = std::numeric_limits<float>::infinity();

cv::Vec3b lit(Color color, double facingLight) {
    return cv::Vec3d(color.red, color.green, color.blue) * (0.55 + 0.45 * std::max(0.0, facingLight));
}

/// Maps (column, row, 1) to a ray of unit depth in the workspace's frame.
Eigen::Matrix3d rayMatrix(const Viewpoint& view) {
    const Camera& camera = view.camera;
    return view.cameraToWorkspace.linear() * Eigen::Matrix3d{{1 / camera.fx, 0, -camera.cx / camera.fx},
                                                             {0, 1 / camera.fy, -camera.cy / camera.fy},
                                                             {0, 0, 1}};
}

/// The outline in the image of the block's corners, after `move` has placed each.
template <class Move>
std::vector<cv::Point> outline(const Block& block, const Viewpoint& view, const Move& move) {
    const Eigen::Matrix3d toPixel = rayMatrix(view).inverse();
    std::vector<cv::Point> corners;
    for (unsigned i = 0; i < 8; ++i) {
        const Eigen::Vector3d p = toPixel * (move(block.corner(i)) - view.cameraToWorkspace.translation());
        const double depth = std::max(p.z(), 0.05);
        corners.emplace_back(cvRound(p.x() / depth), cvRound(p.y() / depth));
    }
    std::vector<cv::Point> hull;
    cv::convexHull(corners, hull);
    return hull;
}

void castAtTable(const Scene& scene, const Viewpoint& view, Rendering& image) {
    const Eigen::Vector3f slope = rayMatrix(view).row(2).cast<float>();
    const auto elevation = static_cast<float>(view.cameraToWorkspace.translation().z());
    for (int row = 0; row < image.depth.rows; ++row) {
        for (int column = 0; column < image.depth.cols; ++column) {
            const float fall = -slope.dot(Eigen::Vector3i(column, row, 1).cast<float>());
            image.depth(row, column) = fall > 0.05F ? elevation / fall : nothing;
        }
    }
    image.color = lit(scene.tableColor, view.light.z());
    for (const Block& block : scene.blocks) {
        const auto shadow = outline(block, view, [&](const Eigen::Vector3d& p) -> Eigen::Vector3d {
            return p - view.light * p.z() / view.light.z();
        });
        cv::fillConvexPoly(image.color, shadow, lit(scene.tableColor, 0.2));
    }
}

/// The slab test, in the block's own frame, on the pixels that it can cover.
void castAtBlock(const Block& block, const Viewpoint& view, Rendering& image) {
    const Eigen::Matrix3f rays = (block.pose.linear().transpose() * rayMatrix(view)).cast<float>();
    const Eigen::Array3f eye = (block.pose.inverse() * view.cameraToWorkspace.translation()).cast<float>();
    const Eigen::Array3f half = block.size.cast<float>() / 2;
    const Eigen::Vector3d light = block.pose.linear().transpose() * view.light;
    const cv::Rect bounds =
        (cv::boundingRect(outline(block, view, std::identity())) - cv::Point(1, 1) + cv::Size(2, 2)) &
        cv::Rect({}, image.depth.size());
    for (int row = bounds.y; row < bounds.br().y; ++row) {
        for (int column = bounds.x; column < bounds.br().x; ++column) {
            const Eigen::Array3f inverse = (rays * Eigen::Vector3i(column, row, 1).cast<float>()).array().inverse();
            const Eigen::Array3f first = (-half - eye) * inverse;
            const Eigen::Array3f second = (half - eye) * inverse;
            Eigen::Index face = 0;
            const float entry = first.min(second).maxCoeff(&face);
            if (entry > 0 && entry < first.max(second).minCoeff() && entry < image.depth(row, column)) {
                image.depth(row, column) = entry;
                image.color(row, column) = lit(block.color, eye[face] > 0 ? light[face] : -light[face]);
            }
        }
    }
}

} // namespace

Eigen::Isometry3d lookAtWorkspace(double distance, double tilt, double azimuth) {
    return Eigen::Isometry3d(Eigen::AngleAxisd(azimuth, Eigen::Vector3d::UnitZ()) *
                             Eigen::AngleAxisd(tilt + std::numbers::pi, Eigen::Vector3d::UnitX())) *
           Eigen::Translation3d(0, 0, -distance);
}

Rendering castRays(const Scene& scene, const Viewpoint& view) {
    Rendering image{cv::Mat3b(view.camera.size), cv::Mat1f(view.camera.size)};
    castAtTable(scene, view, image);
    for (const Block& block : scene.blocks) {
        castAtBlock(block, view, image);
    }
    image.depth.setTo(unmeasured, image.depth > std::numeric_limits<float>::max());
    return image;
}

} // namespace kestrel::grasp
