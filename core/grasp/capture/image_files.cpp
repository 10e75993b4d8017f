#include "core/grasp/capture/image_files.h"

#include "core/grasp/capture/capture.h"
#include "core/io/error.h"
#include "core/io/file.h"

#include <opencv2/imgcodecs.hpp>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <span>

namespace kestrel::grasp {

namespace fs = std::filesystem;

namespace {

/// Set before any thread starts, since the environment is not safe to change later.
[[maybe_unused]] const int exrEnabled = setenv("OPENCV_IO_ENABLE_OPENEXR", "1", 1);

cv::Mat decode(const fs::path& file, int flags) {
    std::string bytes = readFile(file, 256 * mebibyte);
    cv::Mat image;
    try {
        image = cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()), flags);
    } catch (const cv::Exception&) {
        image.release();
    }
    if (image.empty()) {
        throw InputError(file, "is not a whole PNG, JPEG, TIFF or EXR image");
    }
    if (image.total() > 40'000'000) {
        throw InputError(file, "is past the limit of 40 million pixels");
    }
    return image;
}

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
    return decode(file, cv::IMREAD_COLOR_RGB | cv::IMREAD_IGNORE_ORIENTATION);
}

cv::Mat1f readDepthImage(const fs::path& file, std::optional<double> scale) {
    const cv::Mat image = decode(file, cv::IMREAD_UNCHANGED);
    if (image.elemSize1() == 1) {
        throw InputError(file, "is an 8-bit or colourised picture of depth, which has lost the distances; save the raw "
                               "depth as 16-bit PNG, float TIFF or EXR");
    }
    const double unit = scale.value_or(image.depth() <= CV_32S ? 0.001 : 1);
    // Sensors mark missing depth with 0, NaN, infinity or the largest value.
    const float saturated = image.depth() == CV_16U ? 65535 : std::numeric_limits<float>::max();
    cv::Mat1f depth = depthChannel(image, file);
    std::vector<float> measured;
    for (float& value : std::span(depth[0], depth.total())) {
        value = value > 0 && value < saturated ? measured.emplace_back(static_cast<float>(value * unit)) : unmeasured;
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
        const double fitting = scale * std::pow(10, std::round(std::log10(0.65 / std::max(distance, 1e-12))));
        throw InputError(
            file, std::format("at {:g} m a unit the scene is {:.3g} m away, which is implausible for a table; set "
                              "--depth-scale to the metres in one stored unit, perhaps {:g}",
                              scale, distance, fitting));
    }
}

} // namespace kestrel::grasp
