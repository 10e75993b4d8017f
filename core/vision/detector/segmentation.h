#pragma once

#include "core/vision/detector/frame.h"

#include <array>

namespace kestrel::detector {

/// Five bits each of red, green and blue.
using ColorCode = std::uint16_t;
constexpr std::size_t colorCodes = 32768;

constexpr ColorCode colorCode(unsigned red, unsigned green, unsigned blue) {
    return static_cast<ColorCode>((red >> 3U << 10U) | (green >> 3U << 5U) | (blue >> 3U));
}

/// For each colour code, how typical it is of a class, from 0 to 255.
using ColorTable = std::vector<std::uint8_t>;

/// Blobs are taken at each of these values of the table, so that some level suits the light of the day.
inline constexpr std::array<std::uint8_t, 4> levels{48, 96, 144, 192};

/// The colour codes of every `step`th pixel of every `step`th row. A sample stands for the square around it.
struct Samples {
    std::vector<ColorCode> codes;
    int columns = 0;
    int rows = 0;
    int step = 1;

    void take(const Frame& frame, int pixelStep) {
        step = pixelStep;
        columns = frame.width / step;
        rows = frame.height / step;
        codes.resize(static_cast<std::size_t>(columns) * rows);
        const int red = frame.offsetOf(0);
        const int blue = frame.offsetOf(2);
        ColorCode* out = codes.data();
        for (int y = 0; y < rows; ++y) {
            const std::uint8_t* in = frame.data + (y * step + step / 2) * frame.stride + 3 * (step / 2);
            for (int x = 0; x < columns; ++x, in += 3 * step) {
                *out++ = colorCode(in[red], in[1], in[blue]);
            }
        }
    }

    [[nodiscard]] const ColorCode* row(int y) const { return codes.data() + static_cast<std::size_t>(y) * columns; }
};

/// The samples of a row from `first` up to, and not including, `last`.
struct Run {
    int row = 0;
    int first = 0;
    int last = 0;
};

/// For each level, its runs from the top left on.
using Runs = std::array<std::vector<Run>, levels.size()>;

inline void encodeRuns(const Samples& samples, const ColorTable& table, Runs& runs) {
    for (std::vector<Run>& ofLevel : runs) {
        ofLevel.clear();
    }
    const std::uint8_t* values = table.data();
    const int columns = samples.columns;
    for (int y = 0; y < samples.rows; ++y) {
        const ColorCode* codes = samples.row(y);
        for (int x = 0; x < columns; ++x) {
            if (values[codes[x]] < levels[0]) {
                continue;
            }
            // The levels nest, so their runs open and close like brackets.
            std::size_t open = 0;
            for (; x <= columns; ++x) {
                const std::uint8_t value = x < columns ? values[codes[x]] : 0;
                for (; open < levels.size() && value >= levels[open]; ++open) {
                    runs[open].push_back({y, x, x});
                }
                for (; open > 0 && value < levels[open - 1]; --open) {
                    runs[open - 1].back().last = x;
                }
                if (open == 0) {
                    break;
                }
            }
        }
    }
}

} // namespace kestrel::detector
