#pragma once

#include "core/vision/detector/blobs.h"

#include <cmath>

namespace kestrel::detector {

/// A place that may hold an object.
struct Candidate {
    /// As a person would mark the object.
    Box box;
    /// Its samples of the class's colour.
    Blob blob{};
    /// The index of their level.
    int level = 0;
    /// How many blobs it joins; 0 for one that stands on a colour edge.
    int parts = 0;
    float patch = 0;
};

/// From the box of a blob to that of its object: each side is stretched and padded, and the centre moved by a share
/// of the result.
struct BoxFit {
    float stretchX = 1;
    float padX = 0;
    float shiftX = 0;
    float stretchY = 1;
    float padY = 0;
    float shiftY = 0;

    [[nodiscard]] Box apply(const Box& blob, float scale) const {
        const float width = stretchX * blob.width + padX * scale;
        const float height = stretchY * blob.height + padY * scale;
        return Box::around(blob.centerX() + shiftX * width, blob.centerY() + shiftY * height, width, height);
    }
};

/// Whether two blobs are near enough, and alike enough in size, to be the halves of a split ball, the parts of a goal
/// on either side of its keeper, or a beacon's two colours.
inline bool mayBelongTogether(const Blob& larger, const Blob& smaller) {
    const int gapX = std::max(larger.left, smaller.left) - std::min(larger.right, smaller.right);
    const int gapY = std::max(larger.top, smaller.top) - std::min(larger.bottom, smaller.bottom);
    const bool beside = gapY < 0 && gapX <= 3 * (larger.bottom - larger.top) / 2;
    const bool stacked = gapX < 0 && gapY <= (larger.right - larger.left) / 2;
    return (beside || stacked) && 12 * smaller.count > larger.count;
}

/// Adds a candidate for each of a level's blobs, and for each pair among the largest that may belong together.
inline void proposeBlobs(const std::vector<Blob>& blobs, int level, const BoxFit& fit, int step, float scale,
                         std::vector<Candidate>& candidates) {
    constexpr std::size_t mostPaired = 10;
    for (std::size_t i = 0; i < blobs.size(); ++i) {
        candidates.push_back({fit.apply(blobs[i].box(step), scale), blobs[i], level, 1});
        for (std::size_t j = 0; i < mostPaired && j < i; ++j) {
            if (mayBelongTogether(blobs[j], blobs[i])) {
                Blob both = blobs[j];
                both.add(blobs[i]);
                candidates.push_back({fit.apply(both.box(step), scale), both, level, 2});
            }
        }
    }
}

/// A size that objects of a class have, and the rows in which those of that size meet the ground. All are shares of
/// the frame's height.
struct Stance {
    float width = 0;
    float height = 0;
    float firstRow = 0;
    float lastRow = 1;
    /// From the edge of the colour down to the bottom of the box.
    float margin = 0;
};

/// For objects whose colour runs into the background, as a black robot's and a white post's do, so that no blob
/// outlines them. Adds a candidate of each stance wherever, going down a column, their colour gives way to the
/// ground's.
inline void proposeFeet(const Samples& samples, const ColorTable& table, const std::vector<Stance>& stances,
                        std::vector<Candidate>& candidates) {
    constexpr int leastDrop = 70;
    const auto rows = static_cast<float>(samples.rows);
    const auto step = static_cast<float>(samples.step);
    for (const Stance& stance : stances) {
        const float width = stance.width * rows * step;
        const float height = stance.height * rows * step;
        const int across = std::max(1, static_cast<int>(std::lround(width / step / 3.5F)));
        // Larger objects are looked for more coarsely.
        const int down = std::max(1, static_cast<int>(height / step / 16));
        const int first = std::max(3 * down, static_cast<int>(stance.firstRow * rows));
        const int last = std::min(samples.rows - 2 * down, static_cast<int>(stance.lastRow * rows));
        for (int x = across / 2; first < last && x < samples.columns; x += across) {
            const auto value = [&](int y) -> int { return table[samples.row(y)[x]]; };
            const auto add = [&](int y) {
                const float bottom = (static_cast<float>(y) + stance.margin * rows) * step;
                candidates.push_back(
                    {{(static_cast<float>(x) + 0.5F) * step - width / 2, bottom - height, width, height}});
            };
            std::array<int, 3> above{value(first - 2 * down), value(first - down), value(first)};
            int before = 0;
            int drop = 0;
            int y = first;
            for (; y < last; y += down) {
                const int below = value(y + down);
                const int next = above[0] + above[1] - above[2] - below;
                if (drop > leastDrop && drop >= before && drop > next) {
                    add(y - down);
                }
                above = {above[1], above[2], below};
                before = drop;
                drop = next;
            }
            // What stands too near has its foot out of the frame.
            if (stance.lastRow >= 1 && above[2] > 128) {
                add(samples.rows);
            }
        }
    }
}

/// The samples in a box that are more like the class than the ground.
inline Blob blobIn(const Box& box, const Samples& samples, const ColorTable& table) {
    const auto index = [&](float pixels, int count) {
        return std::clamp(static_cast<int>(pixels) / samples.step, 0, count);
    };
    const int right = index(box.right(), samples.columns);
    Blob blob;
    for (int y = index(box.y, samples.rows); y < index(box.bottom(), samples.rows); ++y) {
        for (int x = index(box.x, samples.columns); x < right; ++x) {
            const int first = x;
            while (x < right && table[samples.row(y)[x]] > 128) {
                ++x;
            }
            if (x > first) {
                blob.add(Blob::of({y, first, x}));
            }
        }
    }
    return blob;
}

} // namespace kestrel::detector
