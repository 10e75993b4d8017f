#include "core/grasp/learning/compact_inputs.h"

#include <algorithm>
#include <array>

namespace kestrel::grasp {

namespace {

constexpr int tapLength = 3;

/// The height of the target and of all else, pooled by maximum; and counts of target and unmeasured, pooled by sum.
using Sample = Eigen::Array4f;

/// Lower than any fingertip, so that what is absent or unmeasured never counts as being in the way.
constexpr float absent = -1;

const auto pool = [](const Sample& first, const Sample& second) -> Sample {
    return first.max(second) + Sample(0, 0, 1, 1) * first.min(second);
};

void sampleView(const View& view, std::vector<Sample>& samples) {
    // A sample is base + slope × height, for other, target and unmeasured cells.
    const std::array base{Sample(absent, 0, 0, 0), Sample(0, absent, 1, 0), Sample(absent, absent, 0, 1)};
    const std::array slope{Sample(0, 1, 0, 0), Sample(1, 0, 0, 0)};
    CV_Assert(view.map.height.isContinuous() && view.map.target.isContinuous());
    const float* heights = view.map.height[0];
    const std::uint8_t* targets = view.map.target[0];
    const auto [columns, rows] = cv::Size_<unsigned>(view.map.height.size());

    // In 16.16 fixed point.
    const cv::Matx<int, 2, 3> m = (view.pixelToCell + cv::Matx23f(0, 0, 0.5F, 0, 0, 0.5F)) * 65536;
    const cv::Size size = view.size;
    samples.resize(size.area());
    Sample* out = samples.data();
    for (int row = 0; row < size.height; ++row) {
        cv::Point place(m(0, 1) * row + m(0, 2), m(1, 1) * row + m(1, 2));
        for (int column = 0; column < size.width; ++column, ++out, place += cv::Point(m(0, 0), m(1, 0))) {
            const auto x = static_cast<unsigned>(place.x >> 16);
            const auto y = static_cast<unsigned>(place.y >> 16);
            const unsigned cell = y * columns + x;
            if (x < columns && y < rows && !std::isnan(heights[cell])) {
                const std::size_t kind = targets[cell] != 0 ? 1 : 0;
                *out = base[kind] + slope[kind] * heights[cell];
            } else {
                *out = base[2];
            }
        }
    }
}

/// Turns samples pooled over `area` pixels into inputs. Heights become 0 at `base` and below, rise by 1 for each `unit`
/// of metres at first, and level off at 1 / `bending`.
auto scaling(float base, int area, float unit, float bending) {
    const auto count = static_cast<float>(area);
    return [floor = Sample(base, base, 0, 0), half = Sample(unit, unit, count, 2 * count),
            bend = Sample(bending, bending, 0, 0)](const Sample& pooled) -> Sample {
        const Sample above = (pooled - floor).max(0);
        return above / (above * bend + half);
    };
}

} // namespace

CompactInputs::CompactInputs(const GripperSpec& gripper)
    : scale_((gripper.opening + 2 * gripper.fingerThickness) / 0.105),
      laneWidth_(std::clamp(cvRound(gripper.padWidth / 2 / cellSize / scale_ + 0.25), 1, margin / 2)) {}

void CompactInputs::encode(const View& view, float* context, float* profiles) const {
    thread_local std::vector<Sample> buffer;
    sampleView(view, buffer);
    Sample* const samples = buffer.data();
    const auto [width, height] = view.size;

    const auto scaleContext = scaling(lowestObject, pooling * pooling, 0.04F, 0);
    for (int row = 0; row < height; row += pooling) {
        for (int column = 0; column < width; column += pooling) {
            const auto across = [&](int below) {
                const Sample* line = samples + (row + below) * width + column;
                return pool(pool(line[0], line[1]), pool(line[2], line[3]));
            };
            const Sample values = scaleContext(pool(pool(across(0), across(1)), pool(across(2), across(3))));
            context = std::copy_n(values.data(), contextChannels, context);
        }
    }

    // Each window of a lane's width and a tap's length is pooled into its top left corner, in the rows that are read.
    const auto laneTop = [laneWidth = laneWidth_](int lane) { return (lane - 2) * laneWidth + (lane >= 2 ? 0 : 1); };
    std::vector<bool> needed(height);
    for (const cv::Point pixel : view.pixels) {
        for (int lane = 0; lane < lanes; ++lane) {
            needed[pixel.y + laneTop(lane)] = true;
        }
    }
    for (int row = 0; row < height; ++row) {
        if (!needed[row]) {
            continue;
        }
        Sample* line = samples + row * width;
        for (int below = 1; below < laneWidth_; ++below) {
            std::transform(line, line + width, line + below * width, line, pool);
        }
        for (int column = 0; column + tapLength <= width; ++column) {
            line[column] = pool(pool(line[column], line[column + 1]), line[column + 2]);
        }
    }
    for (std::size_t i = 0; i < view.pixels.size(); ++i) {
        // Steeper than the context, since a few millimetres stop a finger.
        const auto scaleTap = scaling(view.tips[i], laneWidth_ * tapLength, 0.01F, 0.67F);
        for (int lane = 0; lane < lanes; ++lane) {
            const Sample* first = samples + (view.pixels[i].y + laneTop(lane)) * width + view.pixels[i].x - margin;
            for (int tap = 0; tap < taps; ++tap, profiles += tapChannels) {
                Sample::Map(profiles) = scaleTap(first[tap * tapLength]);
            }
        }
    }
}

} // namespace kestrel::grasp
