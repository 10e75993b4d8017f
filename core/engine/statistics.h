#pragma once

#include "core/engine/settings.h"

#include <deque>

namespace kestrel {

/// The 95% Wilson score interval of a rate.
Range wilsonInterval(double successes, double trials);

/// The mean of the numbers among the latest `window` values; a NaN takes a place and does not count.
class MovingMean {
public:
    explicit MovingMean(int window) : window_(static_cast<std::size_t>(window)) {}

    /// Returns the new mean, which is NaN while the window holds no number.
    double add(double value);

private:
    std::size_t window_;
    std::deque<double> values_;
    double sum_ = 0;
    int count_ = 0;
};

} // namespace kestrel
