#pragma once

#include "core/vision/detector/segmentation.h"

#include <limits>

namespace kestrel::detector {

/// A set of samples, by its bounds and the sums from which its moments come.
struct Blob {
    int left = std::numeric_limits<int>::max();
    int top = std::numeric_limits<int>::max();
    int right = 0;
    int bottom = 0;
    double count = 0;
    double sumX = 0;
    double sumY = 0;
    double sumXX = 0;
    double sumXY = 0;
    double sumYY = 0;

    static Blob of(const Run& run) {
        const double length = run.last - run.first;
        const double x = (run.first + run.last) / 2.0;
        const double y = run.row + 0.5;
        return {run.first,      run.row,
                run.last,       run.row + 1,
                length,         length * x,
                length * y,     length * (x * x + length * length / 12),
                length * x * y, length * (y * y + 1.0 / 12)};
    }

    void add(const Blob& other) {
        *this = {std::min(left, other.left),
                 std::min(top, other.top),
                 std::max(right, other.right),
                 std::max(bottom, other.bottom),
                 count + other.count,
                 sumX + other.sumX,
                 sumY + other.sumY,
                 sumXX + other.sumXX,
                 sumXY + other.sumXY,
                 sumYY + other.sumYY};
    }

    [[nodiscard]] Box box(int step) const {
        return {static_cast<float>(left * step), static_cast<float>(top * step),
                static_cast<float>((right - left) * step), static_cast<float>((bottom - top) * step)};
    }
};

/// Joins runs that touch, corners included, and leaves the largest blobs in `blobs`, largest first.
inline void findBlobs(const std::vector<Run>& runs, std::vector<std::size_t>& parents, std::vector<Blob>& blobs) {
    constexpr std::size_t mostBlobs = 100;
    parents.resize(runs.size());
    const auto root = [&](std::size_t run) {
        while (parents[run] != run) {
            run = parents[run] = parents[parents[run]];
        }
        return run;
    };
    std::size_t above = 0;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const Run& run = runs[i];
        parents[i] = i;
        while (runs[above].row < run.row - 1 || (runs[above].row < run.row && runs[above].last < run.first)) {
            ++above;
        }
        for (std::size_t j = above; runs[j].row < run.row && runs[j].first <= run.last; ++j) {
            const std::size_t first = root(i);
            const std::size_t second = root(j);
            parents[std::max(first, second)] = std::min(first, second);
        }
    }
    // A parent comes before its children, so by their turn its entry holds the number of its blob.
    blobs.clear();
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (parents[i] == i) {
            parents[i] = blobs.size();
            blobs.emplace_back();
        } else {
            parents[i] = parents[parents[i]];
        }
        blobs[parents[i]].add(Blob::of(runs[i]));
    }
    blobs.erase(std::remove_if(blobs.begin(), blobs.end(), [](const Blob& blob) { return blob.count < 2; }),
                blobs.end());
    std::stable_sort(blobs.begin(), blobs.end(), [](const Blob& a, const Blob& b) { return a.count > b.count; });
    blobs.resize(std::min(blobs.size(), mostBlobs));
}

} // namespace kestrel::detector
