#pragma once

#include "core/flight/model/rollout.h"

#include <functional>

namespace kestrel::flight {

/// A number for each of position, velocity, attitude and rates.
using PerQuantity = Eigen::Array4d;
/// A column for each.
using StateError = Eigen::Matrix<double, 3, 4>;

/// 1 for each quantity that the logs have any part of, and otherwise 0.
PerQuantity quantitiesIn(const Channels& channels);

/// How far a prediction `steps` after a start is from the log, in the channels that the log has. Its position is
/// relative to the start's. The attitude's error is a rotation in the world frame.
StateError errorOf(const State& predicted, const Start& start, std::size_t steps);

/// Calls `visit` with each batch of the starts, and with their prediction for `steps`.
void forEachBatch(const Dynamics& dynamics, std::span<const Start> starts, std::size_t steps,
                  const std::function<void(std::span<const Start>, Rollout&)>& visit);

/// Sums over starts, with a column for each step ahead.
struct ErrorSums {
    explicit ErrorSums(std::size_t steps);
    /// Adds the starts' errors at every `stride`th step, counting back from the last, as far as each reaches.
    void add(const Dynamics& dynamics, std::span<const Start> starts, std::size_t stride = 1);
    ErrorSums& operator+=(const ErrorSums& other);
    /// The mean distance at the last step.
    [[nodiscard]] PerQuantity last() const;

    Eigen::Array4Xd distances;
    Eigen::Array4Xd squares;
    Eigen::ArrayXd counts;
};

/// The geometric mean of the quantities that the logs have, so that a tenth off any of them counts the same.
double scoreOf(const PerQuantity& errors, const Channels& channels);

} // namespace kestrel::flight
