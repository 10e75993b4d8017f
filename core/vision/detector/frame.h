#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace kestrel::detector {

enum class PixelFormat : std::uint8_t { Rgb, Bgr, Yuyv };

/// A camera's picture, which is only read. YUYV is BT.601 with luma from 16 to 235, and has an even width.
struct Frame {
    const std::uint8_t* data = nullptr;
    int width = 0;
    int height = 0;
    /// Bytes from the start of one row to the start of the next.
    std::ptrdiff_t stride = 0;
    PixelFormat format = PixelFormat::Rgb;

    /// The byte of red (0), green (1) or blue (2) within an RGB or BGR pixel.
    [[nodiscard]] int offsetOf(int channel) const { return format == PixelFormat::Bgr ? 2 - channel : channel; }
};

/// In pixels from the frame's top left corner.
struct Box {
    float x = 0;
    float y = 0;
    float width = 0;
    float height = 0;

    [[nodiscard]] static Box around(float centerX, float centerY, float width, float height) {
        return {centerX - width / 2, centerY - height / 2, width, height};
    }
    [[nodiscard]] float right() const { return x + width; }
    [[nodiscard]] float bottom() const { return y + height; }
    [[nodiscard]] float centerX() const { return x + width / 2; }
    [[nodiscard]] float centerY() const { return y + height / 2; }
    [[nodiscard]] float area() const { return width * height; }
    [[nodiscard]] bool contains(float px, float py) const {
        return px >= x && px <= right() && py >= y && py <= bottom();
    }
};

inline Box intersection(const Box& a, const Box& b) {
    const float left = std::max(a.x, b.x);
    const float top = std::max(a.y, b.y);
    return {left, top, std::max(0.0F, std::min(a.right(), b.right()) - left),
            std::max(0.0F, std::min(a.bottom(), b.bottom()) - top)};
}

inline float intersectionOverUnion(const Box& a, const Box& b) {
    const float common = intersection(a, b).area();
    return common > 0 ? common / (a.area() + b.area() - common) : 0;
}

/// Whether two boxes overlap so far that they are taken for one object.
inline bool coincide(const Box& a, const Box& b) {
    const float common = intersection(a, b).area();
    return common > 0.6F * std::min(a.area(), b.area()) || common > 0.2F * (a.area() + b.area() - common);
}

/// The frame itself or, for YUYV, its conversion into `buffer`.
inline Frame withThreeChannels(const Frame& frame, std::vector<std::uint8_t>& buffer) {
    if (frame.format != PixelFormat::Yuyv) {
        return frame;
    }
    buffer.resize(std::size_t{3} * frame.width * frame.height);
    const auto byte = [](int scaled) { return static_cast<std::uint8_t>(std::clamp(scaled >> 8, 0, 255)); };
    for (int row = 0; row < frame.height; ++row) {
        const std::uint8_t* in = frame.data + row * frame.stride;
        std::uint8_t* out = buffer.data() + std::size_t{3} * frame.width * row;
        for (int pair = frame.width / 2; pair > 0; --pair, in += 4) {
            const int u = in[1] - 128;
            const int v = in[3] - 128;
            for (const int luma : {298 * (in[0] - 16) + 128, 298 * (in[2] - 16) + 128}) {
                *out++ = byte(luma + 409 * v);
                *out++ = byte(luma - 100 * u - 208 * v);
                *out++ = byte(luma + 516 * u);
            }
        }
    }
    return {buffer.data(), frame.width, frame.height, std::ptrdiff_t{3} * frame.width, PixelFormat::Rgb};
}

} // namespace kestrel::detector
