#include "core/flight/model/whitened_regression.h"

#include "core/engine/parallel.h"
#include "core/flight/model/products.h"

#include <Eigen/Cholesky>

namespace kestrel::flight {

namespace {

using Eigen::Index;

constexpr double ridge = 1e-8;
constexpr int rounds = 4;
/// The share by which hidden variables must lower an output's unexplained variance, to be kept in it.
constexpr double worthOfHidden = 0.03;

/// The weights, from lag 0 on, that leave of the noise what its past does not foretell.
Eigen::VectorXf whiteningFilter(const Noise& noise, const Basis& basis) {
    const auto order = std::clamp<Index>(static_cast<Index>(basis.stepsIn(0.6)), 4, 40);
    Eigen::VectorXd covariance = noise.autocovariance(basis.period, order + 1);
    covariance[0] = covariance[0] * (1 + 1e-6) + 1e-30;
    const Eigen::MatrixXd past = Eigen::MatrixXd::NullaryExpr(
        order, order, [&](Index one, Index other) { return covariance[std::abs(one - other)]; });
    Eigen::VectorXd filter(order + 1);
    filter << 1, -past.ldlt().solve(covariance.tail(order));
    return filter.cast<float>();
}

} // namespace

WhitenedRegression::WhitenedRegression(const Transitions& transitions, const Structure& priors, const Context& context)
    : transitions_(&transitions), structure_(priors) {
    // Hidden variables could mimic the gusts, so the first noise is fitted without them.
    FoldModels models =
        Moments(transitions, transitions.table, {}, everywhere, context).solve(priors.withoutHidden(), ridge);
    for (int round = 0; round < rounds; ++round) {
        noise_ = fitNoise(residualsOf(models.whole, transitions), transitions);
        structure_ = priors;
        for (int row = 0; row < output::count; ++row) {
            if (priors.free.row(row).any()) {
                const Moments moments(transitions, filtered(row), {}, everywhere, context);
                const auto count = static_cast<double>(transitions.table.rows());
                Structure plain = priors;
                plain.free.rightCols(plain.free.cols() - feature::hidden).setConstant(false);
                // Pruning is greedy, and may keep delayed copies in place of the signal itself.
                if (prune(plain, row, moments.total(), count) <
                    prune(structure_, row, moments.total(), count) + worthOfHidden * count) {
                    structure_.free.row(row) = plain.free.row(row);
                }
                moments.solveRow(row, structure_, ridge, models);
            }
        }
    }
}

FoldModels WhitenedRegression::solve(const Centres& centres, double bandwidth, const Context& context) const {
    FoldModels models = Moments(*transitions_, filtered(0), centres, bandwidth, context).solve(structure_, ridge);
    for (int row = 1; row < output::count; ++row) {
        if (structure_.free.row(row).any()) {
            Moments(*transitions_, filtered(row), centres, bandwidth, context).solveRow(row, structure_, ridge, models);
        }
    }
    return models;
}

Transitions::Table WhitenedRegression::filtered(int row) const {
    const Transitions::Table& table = transitions_->table;
    const Eigen::VectorXf filter = whiteningFilter(noise_[row], transitions_->basis).reverse();
    Transitions::Table result = Transitions::Table::Zero(table.rows(), table.cols());
    parallelFor(transitions_->runs.size(), [&](std::size_t index) {
        const Transitions::Run& run = transitions_->runs[index];
        if (const Index rows = run.count - filter.size() + 1; rows > 0) {
            addCorrelation(std::span(filter.data(), filter.size()), &table(run.first, 0), table.cols(),
                           std::span(&result(run.first + filter.size() - 1, 0), rows * table.cols()));
        }
    });
    return result;
}

} // namespace kestrel::flight
