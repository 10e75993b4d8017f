#include "core/grasp/capture/depth_edges.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>

namespace kestrel::grasp {

namespace {

/// Marks the near side of each jump of more than 2% (more beyond 1 m, where depth comes in coarse steps), looking
/// across up to `reach` missing pixels.
cv::Mat1b jumps(const cv::Mat3f& points, int reach) {
    cv::Mat1b edges = cv::Mat1b::zeros(points.size());
    const cv::Rect image({}, points.size());
    for (cv::Point pixel; pixel.y < points.rows; ++pixel.y) {
        for (pixel.x = 0; pixel.x < points.cols; ++pixel.x) {
            const float depth = points(pixel)[2];
            for (const cv::Point step : {cv::Point(1, 0), cv::Point(0, 1)}) {
                cv::Point next = pixel + step;
                int distance = 1;
                for (; !std::isnan(depth) && distance < reach && image.contains(next) && std::isnan(points(next)[2]);
                     ++distance) {
                    next += step;
                }
                if (image.contains(next) &&
                    std::abs(points(next)[2] - depth) >
                        (0.016F + 0.004F * static_cast<float>(distance)) * depth * std::max(1.0F, depth)) {
                    edges(points(next)[2] < depth ? next : pixel) = 255;
                }
            }
        }
    }
    return edges;
}

template <class Pixel>
cv::Mat_<Pixel> resized(const cv::Mat_<Pixel>& image, cv::Size size, int interpolation) {
    cv::Mat_<Pixel> result;
    cv::resize(image, result, size, 0, 0, interpolation);
    return result;
}

/// Sensors smear a jump over several pixels, so it is looked for at about this width.
cv::Size workingSize(const Capture& capture) {
    const int width = std::min(320, capture.color.cols);
    return {width, std::max(1, capture.color.rows * width / capture.color.cols)};
}

/// Without the specks that holes in a steep surface leave.
cv::Mat1b coarseEdges(const Capture& capture) {
    constexpr int shortest = 16;
    cv::Mat1b edges = jumps(resized(capture.points, workingSize(capture), cv::INTER_NEAREST_EXACT), 12);
    cv::Mat1i labels;
    cv::Mat1i statistics;
    cv::Mat centroids;
    cv::connectedComponentsWithStats(edges, labels, statistics, centroids);
    std::ranges::transform(labels, edges.begin(), [&](int label) {
        return label != 0 && statistics(label, cv::CC_STAT_AREA) >= shortest ? 255 : 0;
    });
    return edges;
}

} // namespace

cv::Mat1b depthEdges(const Capture& capture) {
    return resized(coarseEdges(capture), capture.color.size(), cv::INTER_NEAREST);
}

std::optional<double> misalignment(const Capture& capture) {
    // The two cameras sit side by side, and an edge that runs across the picture hides that shift.
    const cv::Mat1b all = coarseEdges(capture);
    cv::Mat1b across;
    cv::morphologyEx(all, across, cv::MORPH_OPEN, cv::Mat1b::ones(1, 3));
    std::vector<cv::Point> edges;
    cv::findNonZero(all & ~across, edges);
    if (edges.size() < 70) {
        return std::nullopt;
    }
    const cv::Size size = workingSize(capture);
    // The median keeps outlines, and takes out texture on which any edge would seem to fit.
    cv::Mat3b plain;
    cv::medianBlur(resized(capture.color, size, cv::INTER_AREA), plain, 5);
    cv::Mat1b outlines;
    cv::Canny(plain, outlines, 40, 100);
    cv::dilate(outlines, outlines, cv::Mat());

    // The share of the edges that fall on an outline, when zoomed about the centre and shifted.
    const cv::Point2f center = cv::Point2f(cv::Point(size)) / 2;
    const std::size_t stride = edges.size() / 500 + 1;
    struct Fit {
        double share = 0;
        double moved = 0;
    };
    const auto fit = [&](float zoom, cv::Point2f shift) {
        Fit sums;
        int inside = 0;
        for (std::size_t i = 0; i < edges.size(); i += stride) {
            const cv::Point pixel = center + (cv::Point2f(edges[i]) - center) * zoom + shift;
            if (pixel.inside({{}, size})) {
                ++inside;
                sums.share += outlines(pixel) / 255.0;
                sums.moved += std::abs(pixel.x - edges[i].x) + std::abs(pixel.y - edges[i].y);
            }
        }
        return inside < 55 || 2 * inside * stride < edges.size() ? Fit{}
                                                                 : Fit{sums.share / inside, sums.moved / inside};
    };
    Fit near;
    Fit far;
    for (const float zoom : {1.0F, 0.9F, 1.1F, 1.3F, 1.4F, 1.5F, 1.6F}) {
        for (cv::Point shift(0, -12); shift.y <= 12; shift.y += 2) {
            for (shift.x = -30; shift.x <= 30; shift.x += 2) {
                const Fit candidate = fit(zoom, shift);
                Fit& best = zoom == 1 && cv::norm(shift) < 3 ? near : far;
                best = candidate.share > best.share ? candidate : best;
            }
        }
    }
    return near.share < 0.45 && far.share > 0.45 && far.share > 1.35 * near.share
               ? std::optional(far.moved * capture.color.cols / size.width)
               : std::nullopt;
}

} // namespace kestrel::grasp
