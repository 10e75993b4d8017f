#pragma once

#include "core/flight/model/history.h"

namespace kestrel::flight {

/// A linear model: a row for each output and a column for each feature.
using Coefficients = Eigen::Matrix<float, output::count, Eigen::Dynamic>;

/// Time constants in seconds with which the parts of a disturbance that was under way at a start die out. The first
/// acts once, and so takes the sensors' noise out of the starting state.
constexpr std::array disturbanceSpans{1e-3, 0.2, 2.5};
constexpr int disturbanceCount = disturbanceSpans.size();
using Disturbance = Eigen::Matrix<float, output::dynamic, disturbanceCount>;

constexpr int mostCells = 64;

/// Cached local models: linear models around a few centres, blended by nearness. With one cell it is a linear model.
struct Dynamics {
    Basis basis;
    std::vector<Coefficients> cells{};
    /// The logarithms of the cells' weights, but for a common term, are this times the features up to `feature::one`.
    Eigen::Matrix<float, Eigen::Dynamic, feature::hidden, Eigen::RowMajor> gate{};
    /// The mean of the cells over the training data.
    Coefficients overall{};
    /// How much of each acceleration's recent error carries on. Column `memory * disturbanceCount + part` leads from
    /// one of `memorySpans` to one of `disturbanceSpans`.
    using Carry = Eigen::Matrix<float, output::dynamic, memoryCount * disturbanceCount>;
    Carry carry = Carry::Zero();

    /// The blend of the cells around these features.
    [[nodiscard]] Coefficients around(const Features& features) const;
    [[nodiscard]] Outputs respond(const Features& features) const;
    /// Whether the pose follows from velocity and rates alone, so that only the accelerations need computing.
    [[nodiscard]] bool kinematic() const;

    /// The running means of the errors in the steps before a start.
    [[nodiscard]] Eigen::Matrix<float, output::dynamic, memoryCount> recentErrors(const Start& start) const;
    [[nodiscard]] Disturbance disturbanceAt(const Start& start) const;
};

Dynamics linearDynamics(const Basis& basis, const Coefficients& coefficients);
/// Nothing changes.
Dynamics holdState(const Basis& basis);
/// The velocity and the rates do not change.
Dynamics constantVelocity(const Basis& basis);

/// The logged outputs less the model's, with a row for each transition.
Eigen::MatrixXf residualsOf(const Dynamics& dynamics, const Transitions& transitions);

/// A steady hover.
struct Hover {
    double roll = 0;
    double pitch = 0;
    Controls controls = Controls::Zero();

    /// At the origin and facing north.
    [[nodiscard]] State state() const;
};

/// The trim: the attitude and controls at which the model, at rest, accelerates least.
Hover hoverOf(const Dynamics& dynamics);

} // namespace kestrel::flight
