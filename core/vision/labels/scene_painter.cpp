#include "core/vision/labels/scene_painter.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kestrel::vision {

namespace {

/// The first of `count` pixels whose centre is at or beyond `place`.
int pixelFrom(double place, int count) {
    return static_cast<int>(std::clamp(std::ceil(place - 0.5), 0.0, static_cast<double>(count)));
}

/// Calls visit(row, first, last) with the pixels whose centres lie in a convex polygon.
template <class Visit>
void forEachSpan(const std::vector<cv::Point2d>& polygon, cv::Size size, const Visit& visit) {
    if (polygon.empty()) {
        return;
    }
    const auto [top, bottom] = std::ranges::minmax(polygon, {}, &cv::Point2d::y);
    const int end = pixelFrom(bottom.y, size.height);
    for (int row = pixelFrom(top.y, size.height); row < end; ++row) {
        const double y = row + 0.5;
        double left = size.width;
        double right = 0;
        cv::Point2d from = polygon.back();
        for (const cv::Point2d& to : polygon) {
            if ((from.y <= y) != (to.y <= y)) {
                const double x = from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
                left = std::min(left, x);
                right = std::max(right, x);
            }
            from = to;
        }
        const int first = pixelFrom(left, size.width);
        visit(row, first, std::max(first, pixelFrom(right, size.width)));
    }
}

/// The part of a face on the side of a plane through the origin to which `normal` points.
Face clip(const Face& face, const cv::Vec3d& normal) {
    Face kept;
    kept.reserve(face.size() + 1);
    for (std::size_t i = 0; i < face.size(); ++i) {
        const cv::Vec3d& next = face[(i + 1) % face.size()];
        const double here = normal.dot(face[i]);
        const double there = normal.dot(next);
        if (here > 0) {
            kept.push_back(face[i]);
        }
        if ((here > 0) != (there > 0)) {
            kept.push_back(face[i] + (next - face[i]) * (here / (here - there)));
        }
    }
    return kept;
}

/// The camera's x axis points right, its y axis down and its z axis ahead.
cv::Matx33d rotationOf(const Viewpoint& view) {
    const cv::Vec3d ahead(std::cos(view.heading) * std::cos(view.pitch), std::sin(view.heading) * std::cos(view.pitch),
                          std::sin(view.pitch));
    const cv::Vec3d level(std::sin(view.heading), -std::cos(view.heading), 0);
    const cv::Vec3d right = level * std::cos(view.roll) + ahead.cross(level) * std::sin(view.roll);
    const cv::Vec3d down = ahead.cross(right);
    return {right[0], right[1], right[2], down[0], down[1], down[2], ahead[0], ahead[1], ahead[2]};
}

} // namespace

ScenePainter::ScenePainter(cv::Size size, const Viewpoint& viewpoint, const Paint& background)
    : viewpoint_(viewpoint), worldToCamera_(rotationOf(viewpoint)), image_(size, cv::Vec3b(background)), ids_(size, 0) {
}

void ScenePainter::paintFace(const Face& face, const Paint& paint, std::uint8_t id) {
    const cv::Vec3b color = paint;
    forEachSpan(project(face), image_.size(), [&](int row, int first, int last) {
        std::fill(image_[row] + first, image_[row] + last, color);
        std::fill(ids_[row] + first, ids_[row] + last, id);
    });
}

void ScenePainter::darken(const Face& face, double factor) {
    const auto scaled = static_cast<int>(256 * factor);
    forEachSpan(project(face), image_.size(), [&](int row, int first, int last) {
        std::for_each(image_.ptr(row) + 3 * first, image_.ptr(row) + 3 * last,
                      [scaled](std::uint8_t& value) { value = static_cast<std::uint8_t>(value * scaled / 256); });
    });
}

void ScenePainter::paintSphere(const cv::Vec3d& center, double radius, const Paint& paint, double gloss,
                               std::uint8_t id) {
    const cv::Vec3d inCamera = toCamera(center);
    // Beside the camera the outline is no longer near a circle, but neither is it in the frame.
    if (inCamera[2] < std::max(radius, cv::norm(inCamera) / 2)) {
        return;
    }
    const cv::Point2d middle = toPixels(inCamera);
    const double reach = viewpoint_.focalLength * radius / inCamera[2];
    const cv::Vec3d light = cv::normalize(worldToCamera_ * cv::Vec3d(0.2, 0.1, 1) + cv::Vec3d(0, 0, -0.9));
    const int bottom = pixelFrom(middle.y + reach, image_.rows);
    const int right = pixelFrom(middle.x + reach, image_.cols);
    for (int row = pixelFrom(middle.y - reach, image_.rows); row < bottom; ++row) {
        for (int column = pixelFrom(middle.x - reach, image_.cols); column < right; ++column) {
            const cv::Point2d offset = (cv::Point2d(column + 0.5, row + 0.5) - middle) / reach;
            if (const double rest = 1 - offset.dot(offset); rest > 0) {
                const double facing = light.dot({offset.x, offset.y, -std::sqrt(rest)});
                const double shine = gloss * std::max(0.0, (facing - 0.93) / 0.07);
                image_(row, column) = paint * ((0.72 + 0.33 * facing) * (1 - shine)) + Paint::all(255 * shine);
                ids_(row, column) = id;
            }
        }
    }
}

void ScenePainter::paintColumn(const cv::Vec3d& base, double radius, double height, const Paint& paint,
                               std::uint8_t id) {
    for (const auto& [share, shade] : {std::pair(1.0, 0.8), std::pair(0.8, 0.92), std::pair(0.45, 1.0)}) {
        paintFace(billboard(base, 2 * radius * share, height), paint * shade, id);
    }
}

Face ScenePainter::billboard(const cv::Vec3d& base, double width, double height) const {
    const cv::Vec3d up(0, 0, height);
    const cv::Vec3d side = cv::normalize(up.cross(base - viewpoint_.position)) * (width / 2);
    return {base - side, base + side, base + side + up, base - side + up};
}

double ScenePainter::areaOf(const Face& face) const {
    const std::vector<cv::Point2d> polygon = project(face);
    double twice = 0;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        twice += polygon[i].cross(polygon[(i + 1) % polygon.size()]);
    }
    return std::abs(twice) / 2;
}

double ScenePainter::areaOfSphere(const cv::Vec3d& center, double radius) const {
    return std::numbers::pi * std::pow(viewpoint_.focalLength * radius / std::max(radius, toCamera(center)[2]), 2);
}

cv::Vec3d ScenePainter::toCamera(const cv::Vec3d& point) const {
    return worldToCamera_ * (point - viewpoint_.position);
}

cv::Point2d ScenePainter::toPixels(const cv::Vec3d& inCamera) const {
    const double scale = viewpoint_.focalLength / std::max(inCamera[2], 1e-9);
    return {image_.cols / 2.0 + scale * inCamera[0], image_.rows / 2.0 + scale * inCamera[1]};
}

std::vector<cv::Point2d> ScenePainter::project(const Face& face) const {
    Face seen(face.size());
    std::ranges::transform(face, seen.begin(), [&](const cv::Vec3d& corner) { return toCamera(corner); });
    for (const double focal : {viewpoint_.focalLength, -viewpoint_.focalLength}) {
        seen = clip(clip(seen, {focal, 0, 1.5 * image_.cols}), {0, focal, 1.5 * image_.rows});
    }
    std::vector<cv::Point2d> polygon(seen.size());
    std::ranges::transform(seen, polygon.begin(), [&](const cv::Vec3d& corner) { return toPixels(corner); });
    return polygon;
}

} // namespace kestrel::vision
