#pragma once

#include "core/vision/detector/frame.h"
#include "core/vision/labels/labels.h"

#include <span>

namespace kestrel::vision {

/// The boxes of one class in one image.
struct References {
    std::vector<detector::Box> objects;
    std::vector<detector::Box> ignored{};

    [[nodiscard]] bool ignores(const detector::Box& box) const;
};

References referencesOf(const Labels& labels, const std::string& className);

/// Whether the centre of `found` lies in `reference`, and their areas are within a factor of 9.
bool hits(const detector::Box& found, const detector::Box& reference);

enum class Criterion : std::uint8_t { Center, Iou50 };

struct Matching {
    std::size_t hits = 0;
    std::vector<detector::Box> misses{};
    std::vector<detector::Box> falseAlarms{};
};

/// Each of `found`, best first, takes the reference not yet matched that it hits and overlaps most.
Matching match(std::span<const detector::Box> found, const References& references, Criterion criterion);

struct Tally {
    std::size_t hits = 0;
    std::size_t misses = 0;
    std::size_t falseAlarms = 0;

    void add(const Matching& matching);
    /// Each is NaN where it has nothing to count.
    [[nodiscard]] double precision() const;
    [[nodiscard]] double recall() const;
    [[nodiscard]] double f1() const;
};

} // namespace kestrel::vision
