#pragma once

#include "core/engine/random.h"

#include <Eigen/Core>

namespace kestrel::flight {

/// Accelerations in the body frame: three linear ones in m/s², then three angular ones in rad/s².
using Gust = Eigen::Matrix<double, 6, 1>;

/// The share of a gust that is left after `seconds`.
double gustPersistence(double seconds);

/// The hover benchmark's gusts, with the same strength and correlation time at any period. They begin in still air.
class Gusts {
public:
    Gusts(double period, double scale, Random noise);

    /// Those of the next step.
    const Gust& next();
    [[nodiscard]] const Gust& last() const { return gust_; }

private:
    double persistence_;
    Gust kick_;
    Gust gust_ = Gust::Zero();
    Random noise_;
};

} // namespace kestrel::flight
