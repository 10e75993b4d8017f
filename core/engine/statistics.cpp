#include "core/engine/statistics.h"

#include <algorithm>
#include <cmath>

namespace kestrel {

Range wilsonInterval(double successes, double trials) {
    constexpr double z = 1.959963984540054;
    const double center = (successes + z * z / 2) / (trials + z * z);
    const double half = z * std::sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z);
    return {std::max(0.0, center - half), std::min(1.0, center + half)};
}

double MovingMean::add(double value) {
    const auto tally = [&](double x, int sign) {
        if (std::isfinite(x)) {
            sum_ += sign * x;
            count_ += sign;
        }
    };
    values_.push_back(value);
    tally(value, 1);
    if (values_.size() > window_) {
        tally(values_.front(), -1);
        values_.pop_front();
    }
    return count_ > 0 ? sum_ / count_ : std::nan("");
}

} // namespace kestrel
