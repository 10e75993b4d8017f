#include "core/flight/sim/gusts.h"

#include <cmath>

namespace kestrel::flight {

double gustPersistence(double seconds) {
    return std::pow(0.8, seconds / 0.1);
}

Gusts::Gusts(double period, double scale, Random noise) : persistence_(gustPersistence(period)), noise_(noise) {
    // The benchmark's n <- 0.8 n + 0.4 sigma N(0, 1) settles at a standard deviation of two thirds of sigma.
    const Gust sigma{0.1941, 0.2975, 0.6058, 0.1508, 0.2492, 0.0734};
    kick_ = scale * 2 / 3 * std::sqrt(1 - persistence_ * persistence_) * sigma;
}

const Gust& Gusts::next() {
    for (Eigen::Index i = 0; i < gust_.size(); ++i) {
        gust_[i] = persistence_ * gust_[i] + kick_[i] * noise_.normal();
    }
    return gust_;
}

} // namespace kestrel::flight
