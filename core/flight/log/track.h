#pragma once

#include "core/engine/context.h"

#include <Eigen/Core>

#include <array>
#include <optional>
#include <vector>

namespace kestrel::flight {

/// The value that a `share` of `values` lie below; 0 if there are none. Of very many, a sample is taken.
double quantile(std::vector<double> values, double share);

/// The samples of one quantity, at the times at which it was logged.
struct Track {
    /// Ascending seconds.
    std::vector<double> times;
    /// Finite, and zero in the components that it lacks. A quaternion is in Eigen's order.
    std::vector<Eigen::Vector4d> values;
    std::array<bool, 4> has{};
    double spacing = 0;

    [[nodiscard]] bool empty() const { return times.empty(); }
    /// A longer time between samples is a gap. One dropped sample is none.
    [[nodiscard]] double longestStep() const { return 2.5 * spacing; }
    /// The value at a time, between the samples on either side. Nothing in a gap.
    [[nodiscard]] std::optional<Eigen::Vector4d> at(double time) const;
};

/// Removes samples that leap away from their neighbours and straight back, by far more than the quantity changes
/// nearby or usually, and by more than `least`. Returns their times.
std::vector<double> removeSpikes(Track& track, double least, const Context& context);

/// The times of the samples that leap in the same way, and stay.
std::vector<double> findJumps(const Track& track, double least, const Context& context);

} // namespace kestrel::flight
