#include "core/vision/labels/camera_faults.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace kestrel::vision {

namespace {

/// For each of `count` places along one side of the frame, the gains of red, green and blue. Red falls off most, which
/// leaves the corners blue.
std::vector<float> gainsAlong(int count, const cv::Vec3d& gain, double vignetting, Random& random) {
    const cv::Vec3d falloff = cv::Vec3d(1.15, 1, 0.8) * vignetting;
    const double slope = random.uniform(-0.12, 0.12);
    std::vector<float> gains;
    for (int i = 0; i < count; ++i) {
        const double place = 2.0 * i / count - 1;
        for (int channel = 0; channel < 3; ++channel) {
            gains.push_back(static_cast<float>(gain[channel] * (1 + (slope - falloff[channel] * place) * place)));
        }
    }
    return gains;
}

} // namespace

cv::Mat3b withCameraFaults(const cv::Mat3b& scene, Random& random) {
    const double defocus = random.uniform(0.5, 1.0);
    const double panning = random.chance(0.2) ? random.uniform(0.5, 1.6) : 0;
    cv::Mat3b image;
    cv::GaussianBlur(scene, image, {panning > 0 ? 11 : 5, 5}, defocus + panning, defocus);

    const double exposure = random.uniform(0.62, 1.2);
    const double warmth = random.uniform(-0.13, 0.13);
    const double tint = random.uniform(-0.05, 0.05);
    const double vignetting = random.uniform(0.04, 0.2);
    const std::vector<float> across =
        gainsAlong(image.cols, cv::Vec3d(1 + warmth, 1 + tint, 1 - warmth) * exposure, vignetting, random);
    const std::vector<float> down = gainsAlong(image.rows, cv::Vec3d::all(1), vignetting, random);

    // Each row reads its noise from a random place in one pool, which is far quicker than a draw for every value.
    const std::size_t values = across.size();
    const double flare = random.uniform(0, 14);
    const double grain = random.uniform(4, 11) / std::sqrt(exposure);
    std::vector<float> noise(8 * values);
    for (float& value : noise) {
        const double first = random.uniform(-grain, grain);
        value = static_cast<float>(flare + first + random.uniform(-grain, grain));
    }
    std::vector<float> gains(values);
    for (int row = 0; row < image.rows; ++row) {
        const float* ofRow = &down[3 * static_cast<std::size_t>(row)];
        for (std::size_t i = 0; i < values; i += 3) {
            for (std::size_t channel = 0; channel < 3; ++channel) {
                gains[i + channel] = across[i + channel] * ofRow[channel];
            }
        }
        const float* gain = gains.data();
        const float* added = &noise[random.below(noise.size() - values)];
        for (std::uint8_t& value : std::span(image.ptr(row), values)) {
            value = static_cast<std::uint8_t>(std::clamp(static_cast<int>(value * *gain++ + *added++), 0, 255));
        }
    }
    return image;
}

} // namespace kestrel::vision
