#include "widgets/common/series.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace kestrel {

namespace {

constexpr std::size_t block = 8;

} // namespace

void Extent::add(double value) {
    if (std::isfinite(value)) {
        add({value, value});
    }
}

void Extent::add(const Extent& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
}

Series::Series(std::vector<double> x, std::vector<double> y) : x_(std::move(x)), y_(std::move(y)) {
    Q_ASSERT(x_.size() == y_.size());
    for (std::size_t i = 0; i < y_.size(); ++i) {
        summarize(i);
    }
}

Series::Series(double first, double step, std::vector<double> y) : first_(first), step_(step), y_(std::move(y)) {
    for (std::size_t i = 0; i < y_.size(); ++i) {
        summarize(i);
    }
}

void Series::append(double x, double y) {
    x_.push_back(x);
    y_.push_back(y);
    summarize(size() - 1);
}

/// Adds the blocks that end with this point.
void Series::summarize(std::size_t index) {
    for (std::size_t level = 0, count = index + 1; count % block == 0; ++level, count /= block) {
        Extent whole;
        for (std::size_t i = count - block; i < count; ++i) {
            level == 0 ? whole.add(y_[i]) : whole.add(levels_[level - 1][i]);
        }
        levels_.resize(std::max(levels_.size(), level + 1));
        levels_[level].push_back(whole);
    }
}

std::size_t Series::countBelow(double x) const {
    return *std::ranges::partition_point(std::views::iota(0UZ, size() + 1),
                                         [&](std::size_t i) { return i < size() && xAt(i) < x; });
}

std::size_t Series::countUpTo(double x) const {
    return *std::ranges::partition_point(std::views::iota(0UZ, size() + 1),
                                         [&](std::size_t i) { return i < size() && xAt(i) <= x; });
}

std::size_t Series::nearest(double x) const {
    const std::size_t after = std::min(countBelow(x), size() - 1);
    return after > 0 && x - xAt(after - 1) < xAt(after) - x ? after - 1 : after;
}

Extent Series::extentOf(std::size_t first, std::size_t last) const {
    Extent whole;
    for (std::size_t level = 0; first < last; ++level, first /= block, last /= block) {
        const auto take = [&](std::size_t i) { level == 0 ? whole.add(y_[i]) : whole.add(levels_[level - 1][i]); };
        while (first < last && first % block != 0) {
            take(first++);
        }
        while (first < last && last % block != 0) {
            take(--last);
        }
    }
    return whole;
}

Extent Series::extent(const Extent& window) const {
    return extentOf(countBelow(window.low), countUpTo(window.high));
}

std::vector<QPointF> Series::outline(const Extent& window, int columns) const {
    std::vector<QPointF> points;
    std::size_t next = countBelow(window.low);
    const std::size_t end = countUpTo(window.high);
    if (next > 0) {
        points.push_back((*this)[next - 1]);
    }
    for (int column = 1; column <= columns && next < end; ++column) {
        const std::size_t last =
            column == columns ? end : countBelow(std::lerp(window.low, window.high, 1.0 * column / columns));
        if (last - next <= 2) {
            for (; next < last; ++next) {
                points.push_back((*this)[next]);
            }
            continue;
        }
        const Extent extent = extentOf(next, last);
        const bool falling = y_[last - 1] < y_[next];
        points.emplace_back(xAt(next), falling ? extent.high : extent.low);
        points.emplace_back(xAt(last - 1), falling ? extent.low : extent.high);
        next = last;
    }
    if (end < size()) {
        points.push_back((*this)[end]);
    }
    return points;
}

} // namespace kestrel
