#pragma once

#include <opencv2/core/mat.hpp>

#include <filesystem>
#include <optional>

namespace kestrel::grasp {

// Both throw InputError, also for a file of over 256 MiB or 40 million pixels.

/// Red, green, blue, as the sensor stored them: depth is aligned to those pixels, so EXIF orientation is not applied.
cv::Mat3b readColorImage(const std::filesystem::path& file);

/// Metres, with NaN where depth is missing. `scale` is as CaptureFiles::depthScale.
cv::Mat1f readDepthImage(const std::filesystem::path& file, std::optional<double> scale);

/// Throws InputError, with the --depth-scale that would fit, unless a table could be `distance` metres from a camera.
void checkDepthScale(double distance, double scale, const std::filesystem::path& file);

} // namespace kestrel::grasp
