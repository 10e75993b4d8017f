#include "core/flight/model/dynamics.h"

#include "core/engine/parallel.h"
#include "core/flight/log/attitude.h"

#include <Eigen/Cholesky>

#include <algorithm>

namespace kestrel::flight {

namespace {

/// Less than single precision can tell from nothing, beside weights that add up to 1.
constexpr float negligibleWeight = 1e-7F;

using Weights = Eigen::Matrix<float, Eigen::Dynamic, 1, Eigen::ColMajor, mostCells, 1>;

Weights weightsAt(const Dynamics& dynamics, const Features& features) {
    Weights weights = dynamics.gate.lazyProduct(features.head<feature::hidden>());
    weights = (weights.array() - weights.maxCoeff()).exp();
    return weights / weights.sum();
}

} // namespace

Coefficients Dynamics::around(const Features& features) const {
    const Weights weights = weightsAt(*this, features);
    Coefficients blend = Coefficients::Zero(output::count, basis.width());
    for (Eigen::Index cell = 0; cell < weights.size(); ++cell) {
        blend += weights[cell] * cells[cell];
    }
    return blend;
}

Outputs Dynamics::respond(const Features& features) const {
    const Weights weights = weightsAt(*this, features);
    Outputs blend = Outputs::Zero();
    for (Eigen::Index cell = 0; cell < weights.size(); ++cell) {
        if (weights[cell] < negligibleWeight) {
            continue;
        }
        Outputs own = Outputs::Zero();
        for (Eigen::Index column = 0; column < features.size(); ++column) {
            own += cells[cell].col(column) * features[column];
        }
        blend += weights[cell] * own;
    }
    return blend;
}

bool Dynamics::kinematic() const {
    return std::ranges::all_of(cells, [](const Coefficients& cell) { return cell.bottomRows<6>().isIdentity(1e-6F); });
}

Eigen::Matrix<float, output::dynamic, memoryCount> Dynamics::recentErrors(const Start& start) const {
    Eigen::Matrix<float, output::count, memoryCount> expected = decltype(expected)::Zero();
    for (Eigen::Index column = 0; column < overall.cols(); ++column) {
        expected.noalias() += overall.col(column) * start.pastFeatures.row(column);
    }
    return start.pastAccelerations - expected.topRows<output::dynamic>();
}

Disturbance Dynamics::disturbanceAt(const Start& start) const {
    Disturbance disturbance = Disturbance::Zero();
    if (!carry.isZero(0)) {
        const auto errors = recentErrors(start);
        for (Eigen::Index memory = 0; memory < memoryCount; ++memory) {
            disturbance +=
                errors.col(memory).asDiagonal() * carry.middleCols<disturbanceCount>(memory * disturbanceCount);
        }
    }
    return disturbance;
}

Dynamics linearDynamics(const Basis& basis, const Coefficients& coefficients) {
    return {.basis = basis,
            .cells = {coefficients},
            .gate = Eigen::Matrix<float, 1, feature::hidden>::Zero(),
            .overall = coefficients};
}

Dynamics holdState(const Basis& basis) {
    return linearDynamics(basis, Coefficients::Zero(output::count, basis.width()));
}

Dynamics constantVelocity(const Basis& basis) {
    Coefficients coefficients = Coefficients::Zero(output::count, basis.width());
    coefficients.bottomRows<6>().setIdentity();
    return linearDynamics(basis, coefficients);
}

Eigen::MatrixXf residualsOf(const Dynamics& dynamics, const Transitions& transitions) {
    Eigen::MatrixXf residuals(transitions.table.rows(), output::count);
    parallelFor(transitions.runs.size(), [&](std::size_t index) {
        const Transitions::Run& run = transitions.runs[index];
        for (Eigen::Index row = run.first; row < run.first + run.count; ++row) {
            const auto own = transitions.table.row(row).transpose();
            residuals.row(row) = own.tail<output::count>() - dynamics.respond(own.head(dynamics.basis.width()));
        }
    });
    return residuals;
}

State Hover::state() const {
    return {.attitude = fromEuler({roll, pitch, 0})};
}

Hover hoverOf(const Dynamics& dynamics) {
    using Unknowns = Eigen::Matrix<double, 6, 1>;
    const Basis& basis = dynamics.basis;
    // Tenths of a radian and spreads of the controls, so that the damping treats them alike.
    const auto trimAt = [&](const Unknowns& x) {
        return Hover{0.1 * x[0], 0.1 * x[1], basis.controlMean + basis.controlSpread.cwiseProduct(x.tail<4>())};
    };
    const auto accelerationsAt = [&](const Unknowns& x) -> Unknowns {
        const Hover trim = trimAt(x);
        return dynamics.respond(basis.settled(trim.state(), trim.controls)).head<6>().cast<double>();
    };
    constexpr double nudge = 0.01;
    constexpr double damping = 3e-3;
    Unknowns x = Unknowns::Zero();
    for (int iteration = 0; iteration < 10; ++iteration) {
        const Unknowns here = accelerationsAt(x);
        Eigen::Matrix<double, 6, 6> slope;
        for (int unknown = 0; unknown < 6; ++unknown) {
            slope.col(unknown) = (accelerationsAt(x + nudge * Unknowns::Unit(unknown)) - here) / nudge;
        }
        const Eigen::Matrix<double, 6, 6> normal = slope.transpose() * slope + damping * decltype(slope)::Identity();
        x -= normal.ldlt().solve(slope.transpose() * here + damping * x);
    }
    return trimAt(x);
}

} // namespace kestrel::flight
