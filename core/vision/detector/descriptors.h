#pragma once

#include "core/vision/detector/candidates.h"

namespace kestrel::detector {

/// What a rule can ask of a candidate. Lengths are in the pixels of the training images.
struct Descriptor {
    enum Index : std::uint8_t {
        X,
        Y,
        Bottom,
        Width,
        Height,
        Area,
        Fill,
        OffCenter,
        Elongation,
        Roundness,
        Level,
        Parts,
        Edge,
        Patch,
        Colors
    };
    enum Zone : std::uint8_t { Inside, Upper, Lower, Around, Above, Below, Zones };
    enum Quality : std::uint8_t { Brightness, Redness, Yellowness, Likelihood, Qualities };

    static constexpr std::size_t of(Zone zone, Quality quality) {
        return std::size_t{Colors} + zone * std::size_t{Qualities} + quality;
    }
    static constexpr std::size_t count = std::size_t{Colors} + Zones * std::size_t{Qualities};
};

using Descriptors = std::array<float, Descriptor::count>;

/// Red, green, blue and the table's value.
using ColorSum = std::array<float, 4>;

/// The mean over a grid of 4×4 points.
inline ColorSum meanColor(const Frame& frame, const ColorTable& table, const Box& box) {
    ColorSum sum{};
    for (const float down : {0.125F, 0.375F, 0.625F, 0.875F}) {
        const int y = std::clamp(static_cast<int>(box.y + down * box.height), 0, frame.height - 1);
        for (const float across : {0.125F, 0.375F, 0.625F, 0.875F}) {
            const std::uint8_t* pixel =
                frame.data + y * frame.stride +
                3 * std::clamp(static_cast<int>(box.x + across * box.width), 0, frame.width - 1);
            const std::array<std::uint8_t, 3> rgb{pixel[frame.offsetOf(0)], pixel[1], pixel[frame.offsetOf(2)]};
            const std::array<std::uint8_t, 4> values{rgb[0], rgb[1], rgb[2], table[colorCode(rgb[0], rgb[1], rgb[2])]};
            for (std::size_t i = 0; i < sum.size(); ++i) {
                sum[i] += static_cast<float>(values[i]) / 16;
            }
        }
    }
    return sum;
}

inline void describeColors(const Frame& frame, const ColorTable& table, const Box& box, Descriptors& values) {
    const auto mean = [&](float x, float y, float width, float height) {
        return meanColor(frame, table, {x, y, width, height});
    };
    const auto mix = [](const ColorSum& a, const ColorSum& b) {
        return ColorSum{(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2, (a[3] + b[3]) / 2};
    };
    const float band = 2 + 0.5F * std::min(box.width, box.height);
    const ColorSum upper = mean(box.x + box.width / 8, box.y, 0.75F * box.width, box.height / 2);
    const ColorSum lower = mean(box.x + box.width / 8, box.centerY(), 0.75F * box.width, box.height / 2);
    const ColorSum above = mean(box.x, box.y - band, box.width, band);
    const ColorSum below = mean(box.x, box.bottom(), box.width, band);
    const ColorSum sides = mix(mean(box.x - band, box.y, band, box.height), mean(box.right(), box.y, band, box.height));
    const std::array<ColorSum, Descriptor::Zones> zones{
        mix(upper, lower), upper, lower, mix(sides, mix(above, below)), above, below};
    float* out = values.data() + Descriptor::Colors;
    for (const auto& [red, green, blue, likelihood] : zones) {
        // Hues are shares of the brightness, so that exposure does not change them.
        const float total = red + green + blue + 30;
        *out++ = (red + green + blue) / 765;
        *out++ = 2 * (red - green) / total;
        *out++ = (red + green - 2 * blue) / total;
        *out++ = likelihood / 255;
    }
}

/// `scale` is the frame's size over that of the training images.
inline Descriptors describe(const Candidate& candidate, const Frame& frame, const Samples& samples,
                            const ColorTable& table, float scale) {
    const Blob blob = candidate.parts > 0 ? candidate.blob : blobIn(candidate.box, samples, table);
    const Box box = candidate.parts > 0 ? blob.box(samples.step) : candidate.box;
    const auto width = static_cast<float>(frame.width);
    const auto height = static_cast<float>(frame.height);
    const auto area = static_cast<float>(blob.count * samples.step * samples.step);
    Descriptors values{};
    values[Descriptor::X] = box.centerX() / width;
    values[Descriptor::Y] = box.centerY() / height;
    values[Descriptor::Bottom] = box.bottom() / height;
    values[Descriptor::Width] = box.width / scale;
    values[Descriptor::Height] = box.height / scale;
    values[Descriptor::Area] = area / (scale * scale);
    values[Descriptor::Fill] = area / box.area();
    values[Descriptor::Level] = static_cast<float>(candidate.level + 1);
    values[Descriptor::Parts] = static_cast<float>(candidate.parts);
    values[Descriptor::Edge] = std::min({box.x, box.y, width - box.right(), height - box.bottom()}) / scale;
    values[Descriptor::Patch] = candidate.patch;
    if (blob.count > 0) {
        const double x = blob.sumX / blob.count;
        const double y = blob.sumY / blob.count;
        const double xx = blob.sumXX / blob.count - x * x;
        const double yy = blob.sumYY / blob.count - y * y;
        const double xy = blob.sumXY / blob.count - x * y;
        const double skew = std::sqrt((xx - yy) * (xx - yy) + 4 * xy * xy);
        const double offX = (x * samples.step - box.centerX()) / box.width;
        const double offY = (y * samples.step - box.centerY()) / box.height;
        values[Descriptor::OffCenter] = static_cast<float>(std::sqrt(offX * offX + offY * offY));
        values[Descriptor::Elongation] = static_cast<float>(std::sqrt((xx + yy + skew) / (xx + yy - skew)));
        // Of all shapes of one area, a disc has the least moment.
        values[Descriptor::Roundness] = static_cast<float>(blob.count / (6.283185307179586 * (xx + yy)));
    }
    describeColors(frame, table, box, values);
    return values;
}

} // namespace kestrel::detector
