#include "core/grasp/capture/image_files.h"

#include "core/grasp/capture/capture.h"
#include "core/io/error.h"
#include "core/io/image_file.h"
#include "core/io/text.h"

#include <opencv2/imgcodecs.hpp>

#include <algorithm>
#include <format>
#include <span>

namespace kestrel::grasp {

namespace fs = std::filesystem;

namespace {

/// Depth may be repeated in the colour channels, or be in one with the others empty.
cv::Mat1f depthChannel(const cv::Mat& image, const fs::path& file) {
    cv::Mat1f depth;
    for (int index = 0; index < (image.channels() < 3 ? 1 : 3); ++index) {
        cv::Mat stored;
        cv::extractChannel(image, stored, index);
        cv::Mat1f channel;
        stored.convertTo(channel, CV_32F);
        cv::patchNaNs(channel, 0);
        if (depth.empty() || !cv::hasNonZero(depth)) {
            depth = channel;
        } else if (cv::hasNonZero(channel) && cv::hasNonZero(channel != depth)) {
            throw InputError(file,
                             "has colour channels that differ, so it is a picture and not depth; save the raw depth");
        }
    }
    return depth;
}

} // namespace

cv::Mat3b readColorImage(const fs::path& file) {
    return readImage(file, cv::IMREAD_COLOR_RGB | cv::IMREAD_IGNORE_ORIENTATION);
}

cv::Mat1f readDepthImage(const fs::path& file, std::optional<double> scale) {
    const cv::Mat image = readImage(file, cv::IMREAD_UNCHANGED);
    if (image.elemSize1() == 1) {
        throw InputError(file, "is an 8-bit or colourised picture of depth, which has lost the distances; save the raw "
                               "depth as 16-bit PNG, float TIFF or EXR");
    }
    const double unit = scale.value_or(image.depth() <= CV_32S ? 0.001 : 1);
    // Sensors mark missing depth with 0, NaN, infinity or the largest value.
    constexpr float saturated = 65535;
    cv::Mat1f depth = depthChannel(image, file);
    std::vector<float> measured;
    for (float& value : std::span(depth[0], depth.total())) {
        value = value > 0 && value != saturated && std::isfinite(value)
                    ? measured.emplace_back(static_cast<float>(value * unit))
                    : unmeasured;
    }
    if (measured.empty()) {
        throw InputError(file, std::format("the map would be empty: all {} points are missing, 0 outside and 0 too low",
                                           depth.total()));
    }
    // The nearer part of the picture is the table; the rest may be a room.
    const auto near = measured.begin() + std::ssize(measured) / 5;
    std::ranges::nth_element(measured, near);
    checkDepthScale(*near, unit, file);
    return depth;
}

void checkDepthScale(double distance, double scale, const fs::path& file) {
    if (distance < 0.08 || distance > 2.5) {
        // Those of common sensors and data sets.
        std::vector<std::string> fitting;
        for (const double unit : {1.0, 0.01, 0.001, 0.00025, 0.0002, 0.000125, 0.0001}) {
            if (const double away = distance / scale * unit; away > 0.2 && away < 2) {
                fitting.push_back(std::format("{:g} makes it {:.2f} m", unit, away));
            }
        }
        throw InputError(file, std::format("at {:g} m a unit the scene is {:.3g} m away, which is implausible for a "
                                           "table; set --depth-scale to the metres in one stored unit{}{}",
                                           scale, distance, fitting.empty() ? "" : ": ", join(fitting, ", ")));
    }
}

} // namespace kestrel::grasp
