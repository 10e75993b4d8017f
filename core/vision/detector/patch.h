#pragma once

#include "core/vision/detector/candidates.h"

namespace kestrel::detector {

/// One colour channel at one point of a square grid that covers a box and its surroundings.
struct Probe {
    std::uint8_t x = 0;
    std::uint8_t y = 0;
    std::uint8_t channel = 0;
};

class Patch {
public:
    static constexpr int side = 24;

    /// Points beyond the frame take the nearest pixel.
    Patch(const Frame& frame, const Box& box) : data_(frame.data), channels_{frame.offsetOf(0), 1, frame.offsetOf(2)} {
        const float margin = 1.2F * std::sqrt(box.area());
        const Box window = Box::around(box.centerX(), box.centerY(), box.width + margin, box.height + margin);
        const auto place = [](float start, float length, int i, int count) {
            return static_cast<int>(std::min(std::max(start + length / side * (static_cast<float>(i) + 0.5F), 0.0F),
                                             static_cast<float>(count - 1)));
        };
        for (int i = 0; i < side; ++i) {
            columns_[i] = 3 * place(window.x, window.width, i, frame.width);
            rows_[i] = static_cast<int>(frame.stride) * place(window.y, window.height, i, frame.height);
        }
    }

    int operator[](Probe probe) const { return data_[rows_[probe.y] + columns_[probe.x] + channels_[probe.channel]]; }

private:
    const std::uint8_t* data_;
    std::array<int, 3> channels_;
    std::array<int, side> columns_;
    std::array<int, side> rows_;
};

/// Whether one probe exceeds another by more than `threshold`.
struct Comparison {
    Probe first;
    Probe second;
    std::int16_t threshold = 0;
};

/// The children of comparison i are 2i + 1 and, if it holds, 2i + 2.
struct Tree {
    static constexpr int depth = 4;
    static constexpr std::size_t inner = (1U << depth) - 1;
    std::array<Comparison, inner> comparisons{};
    std::array<float, inner + 1> leaves{};
    /// A candidate whose sum is under this after the tree is given up, which most are within a few trees.
    float floor = -std::numeric_limits<float>::max();
};

/// Sums boosted trees into `candidate.patch`, which is higher the more it looks like the class. False if given up.
inline bool scorePatch(const Frame& frame, const std::vector<Tree>& trees, Candidate& candidate) {
    const Patch patch(frame, candidate.box);
    float sum = 0;
    for (const Tree& tree : trees) {
        std::size_t node = 0;
        for (int depth = 0; depth < Tree::depth; ++depth) {
            const Comparison& test = tree.comparisons[node];
            node = 2 * node + 1 + static_cast<std::size_t>(patch[test.first] - patch[test.second] > test.threshold);
        }
        sum += tree.leaves[node - Tree::inner];
        if (sum < tree.floor) {
            return false;
        }
    }
    candidate.patch = sum;
    return true;
}

/// Leaves the best of each cluster of candidates by patch score, with a box that the good ones among them agree on.
inline void keepBestPatches(const Frame& frame, const std::vector<Tree>& trees, std::vector<Candidate>& candidates) {
    constexpr std::size_t mostKept = 40;
    std::vector<Candidate> passed;
    for (Candidate& candidate : candidates) {
        if (scorePatch(frame, trees, candidate)) {
            passed.push_back(candidate);
        }
    }
    std::stable_sort(passed.begin(), passed.end(),
                     [](const Candidate& a, const Candidate& b) { return a.patch > b.patch; });
    candidates.clear();
    for (Candidate best : passed) {
        if (candidates.size() == mostKept ||
            std::any_of(candidates.begin(), candidates.end(),
                        [&](const Candidate& kept) { return coincide(kept.box, best.box); })) {
            continue;
        }
        Box sum;
        float total = 0;
        for (const auto& [box, blob, level, parts, patch] : passed) {
            const float weight =
                intersectionOverUnion(box, best.box) > 0.3F ? std::max(0.0F, 4 - std::abs(best.patch - patch)) : 0;
            sum = {sum.x + weight * box.x, sum.y + weight * box.y, sum.width + weight * box.width,
                   sum.height + weight * box.height};
            total += weight;
        }
        best.box = {sum.x / total, sum.y / total, sum.width / total, sum.height / total};
        candidates.push_back(best);
    }
}

} // namespace kestrel::detector
