#pragma once

#include <opencv2/core/mat.hpp>

#include <cstdint>
#include <vector>

namespace kestrel::vision {

/// Red, green and blue, from 0 to 255.
using Paint = cv::Vec3d;
/// The corners of a flat convex polygon, in metres with z up.
using Face = std::vector<cv::Vec3d>;

/// A pinhole camera. Angles are in radians.
struct Viewpoint {
    cv::Vec3d position;
    /// From the x axis towards the y axis.
    double heading = 0;
    /// Above the horizon.
    double pitch = 0;
    double roll = 0;
    /// In pixels.
    double focalLength = 1;
};

/// Paints solids in perspective, each over those before it, and keeps for each pixel the id of what it shows.
class ScenePainter {
public:
    /// The background has id 0.
    ScenePainter(cv::Size size, const Viewpoint& viewpoint, const Paint& background);

    void paintFace(const Face& face, const Paint& paint, std::uint8_t id = 0);
    /// Multiplies the colours that the face covers by `factor`, at most 1.
    void darken(const Face& face, double factor);
    /// Lit from above, with a highlight of `gloss`, from 0 to 1.
    void paintSphere(const cv::Vec3d& center, double radius, const Paint& paint, double gloss, std::uint8_t id = 0);
    /// An upright cylinder standing on `base`, darker towards its sides.
    void paintColumn(const cv::Vec3d& base, double radius, double height, const Paint& paint, std::uint8_t id = 0);

    /// The rectangle that stands on `base` and faces the camera.
    [[nodiscard]] Face billboard(const cv::Vec3d& base, double width, double height) const;
    /// The pixels it would cover if nothing hid it and the frame were three times as wide and high.
    [[nodiscard]] double areaOf(const Face& face) const;
    [[nodiscard]] double areaOfSphere(const cv::Vec3d& center, double radius) const;

    [[nodiscard]] const cv::Mat3b& image() const { return image_; }
    [[nodiscard]] const cv::Mat1b& ids() const { return ids_; }

private:
    [[nodiscard]] cv::Vec3d toCamera(const cv::Vec3d& point) const;
    [[nodiscard]] cv::Point2d toPixels(const cv::Vec3d& inCamera) const;
    [[nodiscard]] std::vector<cv::Point2d> project(const Face& face) const;

    Viewpoint viewpoint_;
    cv::Matx33d worldToCamera_;
    cv::Mat3b image_;
    cv::Mat1b ids_;
};

} // namespace kestrel::vision
