#include "core/flight/model/local_regression.h"

#include "core/engine/parallel.h"
#include "core/flight/model/products.h"

#include <Eigen/Cholesky>

#include <numeric>
#include <optional>
#include <ranges>

namespace kestrel::flight {

namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Place = Eigen::Matrix<float, 1, feature::one>;

/// Every local fit also sees the whole data, with the weight of a hundred transitions, so that it falls back on the
/// global model where there are few.
double fallbackShare(const Transitions& transitions) {
    return std::min(1.0, 100 / static_cast<double>(transitions.table.rows()));
}

/// What turns the state and controls into standard deviations. Gravity's downward share follows from the other two.
Place scaleOf(const Transitions& transitions, Nearness nearness) {
    const Place spread = transitions.spread.head<feature::one>();
    Place scale = (spread.array() > 1e-6F).select(spread.cwiseInverse(), 0);
    scale[feature::down + 2] = 0;
    if (nearness == Nearness::Velocity) {
        scale.tail<feature::one - 3>().setZero();
    } else if (nearness == Nearness::Sticks) {
        scale.head<feature::controls>().setZero();
    }
    return scale;
}

Place placeOf(const Transitions& transitions, const Place& scale, const Place& features) {
    return (features - transitions.mean.head<feature::one>().transpose()).cwiseProduct(scale);
}

/// Some rows of the transitions, few enough to stay in the processor's first cache.
struct Chunk {
    static constexpr Index most = 64;
    Index first = 0;
    Index count = 0;
};

std::vector<Chunk> chunksOf(const Transitions& transitions, std::optional<std::size_t> fold) {
    std::vector<Chunk> chunks;
    for (const Transitions::Run& run : transitions.runs) {
        for (Index done = 0; run.fold == fold.value_or(run.fold) && done < run.count; done += Chunk::most) {
            chunks.push_back({run.first + done, std::min(Chunk::most, run.count - done)});
        }
    }
    return chunks;
}

/// A place, and how the transitions weigh by their distance from it.
struct Viewpoint {
    Place place = Place::Zero();
    double bandwidth = everywhere;
};

/// The weighted sums of the products of a table's columns, from each viewpoint.
std::vector<MatrixXd> weightedSums(const Transitions& transitions, const Transitions::Table& table,
                                   std::span<const Chunk> chunks, Nearness nearness,
                                   std::span<const Viewpoint> viewpoints, const Context& context) {
    // Far smaller weights would be subnormal, and slow.
    constexpr double leastExponent = -200;
    const Place scale = scaleOf(transitions, nearness);
    const bool local =
        std::ranges::any_of(viewpoints, [](const Viewpoint& own) { return own.bandwidth != everywhere; });
    const Index width = (table.cols() + blockPadding - 1) / blockPadding * blockPadding;
    std::vector<MatrixXd> sums(viewpoints.size(), MatrixXd::Zero(width, width));
    RowBlock rows = RowBlock::Zero(Chunk::most, width);
    Eigen::Array<float, Chunk::most, feature::one> places = decltype(places)::Zero();
    for (const auto& [first, count] : chunks) {
        context.throwIfStopped();
        rows.topLeftCorner(count, table.cols()) = table.middleRows(first, count).cast<double>();
        for (Index row = 0; local && row < count; ++row) {
            places.row(row) = placeOf(transitions, scale, transitions.table.row(first + row).head<feature::one>());
        }
        for (auto [viewpoint, own] : std::views::zip(viewpoints, sums)) {
            Eigen::Array<double, Chunk::most, 1> weights = decltype(weights)::Ones();
            if (viewpoint.bandwidth != everywhere) {
                Eigen::Array<float, Chunk::most, 1> squares = decltype(squares)::Zero();
                for (Index column = 0; column < feature::one; ++column) {
                    squares += (places.col(column) - viewpoint.place[column]).square();
                }
                weights = squares.cast<double>() * (-0.5 / (viewpoint.bandwidth * viewpoint.bandwidth));
                weights = weights.max(leastExponent).exp();
            }
            addOuterProducts(rows, table.cols(), std::span(weights.data(), count), own);
        }
    }
    for (MatrixXd& own : sums) {
        own = MatrixXd(own.topLeftCorner(table.cols(), table.cols()).selfadjointView<Eigen::Upper>());
    }
    return sums;
}

MatrixXd sumWithout(const std::vector<MatrixXd>& folds, std::size_t leftOut) {
    MatrixXd sums = MatrixXd::Zero(folds[0].rows(), folds[0].cols());
    for (std::size_t fold = 0; fold < folds.size(); ++fold) {
        if (fold != leftOut) {
            sums += folds[fold];
        }
    }
    return sums;
}

/// The equations of one output's free coefficients.
struct NormalEquations {
    NormalEquations(const MatrixXd& sums, int row, const Structure& structure, double ridge)
        : free(structure.freeIn(row)), matrix(sums(free, free)) {
        const Index width = structure.fixed.cols();
        Eigen::VectorXd target = Eigen::VectorXd::Unit(sums.cols(), width + row);
        target.head(width) = -structure.fixed.row(row).cast<double>();
        const Eigen::VectorXd products = sums * target;
        side = products(free);
        squares = target.dot(products);
        const double weight = sums(feature::one, feature::one) + 1e-300;
        const Eigen::ArrayXd variation = matrix.diagonal().array() - sums(free, feature::one).array().square() / weight;
        // The rest settles features that never change.
        matrix.diagonal().array() += ridge * variation.max(0) + 1e-10 * matrix.diagonal().array() + 1e-12 * weight;
    }

    std::vector<int> free;
    MatrixXd matrix;
    Eigen::VectorXd side;
    double squares = 0;
};

void solveInto(Coefficients& coefficients, const MatrixXd& sums, int row, const Structure& structure, double ridge) {
    coefficients.row(row) = structure.fixed.row(row);
    if (structure.free.row(row).any()) {
        const NormalEquations equations(sums, row, structure, ridge);
        const Eigen::VectorXd solution = equations.matrix.ldlt().solve(equations.side);
        coefficients(row, equations.free) = solution.cast<float>().transpose();
    }
}

} // namespace

Centres centresOf(const Transitions& transitions, Nearness nearness, int count, Random random) {

    const Place scale = scaleOf(transitions, nearness);
    Eigen::Matrix<float, Eigen::Dynamic, feature::one, Eigen::RowMajor> points(4000, feature::one);
    for (auto point : points.rowwise()) {
        const auto row = static_cast<Index>(random.below(transitions.table.rows()));
        point = placeOf(transitions, scale, transitions.table.row(row).head<feature::one>());
    }
    Centres centres{nearness, points.topRows(count), Eigen::VectorXf(count)};
    for (int iteration = 0; iteration < 15; ++iteration) {
        auto sums = centres.places;

        centres.shares.setOnes();
        centres.blur = 1e-3F;
        for (const auto& point : points.rowwise()) {
            Index nearest = 0;
            centres.blur += (centres.places.rowwise() - point).rowwise().squaredNorm().minCoeff(&nearest);
            sums.row(nearest) += point;
            centres.shares[nearest] += 1;
        }
        centres.places = centres.shares.cwiseInverse().asDiagonal() * sums;
    }
    centres.blur /= static_cast<float>(points.rows() * std::max<Index>(1, scale.count()));

    centres.shares /= centres.shares.sum();
    return centres;
}

Moments::Moments(const Transitions& transitions, const Transitions::Table& table, const Centres& centres,
                 double bandwidth, const Context& context)
    : blank_(holdState(transitions.basis)), shares_(Eigen::VectorXf::Ones(1)),
      global_(transitions.folds, MatrixXd::Zero(table.cols(), table.cols())) {
    if (bandwidth != everywhere) {
        shares_ = centres.shares;
        local_.assign(shares_.size(), global_);
        blank_.cells.resize(shares_.size(), blank_.overall);
        const MatrixXd places = centres.places.cast<double>();
        const MatrixXd slopes =
            places * scaleOf(transitions, centres.nearness).cast<double>().asDiagonal() / centres.blur;
        blank_.gate.resize(shares_.size(), feature::hidden);
        blank_.gate << slopes.cast<float>(), (-slopes * transitions.mean.head<feature::one>().cast<double>() -
                                              places.rowwise().squaredNorm() / (2 * centres.blur))
                                                 .cast<float>();
    }
    std::vector<Viewpoint> viewpoints(local_.size() + 1);
    for (std::size_t centre = 0; centre < local_.size(); ++centre) {
        viewpoints[centre] = {centres.places.row(static_cast<Index>(centre)), bandwidth};
    }
    // As many parts on any number of threads, so that the sums are the same.
    constexpr std::size_t partsPerFold = 4;
    std::vector<std::vector<MatrixXd>> parts(partsPerFold * transitions.folds);
    parallelFor(parts.size(), [&](std::size_t part) {
        const std::vector<Chunk> chunks = chunksOf(transitions, part / partsPerFold);
        const auto edge = [&](std::size_t index) { return chunks.begin() + chunks.size() * index / partsPerFold; };
        parts[part] = weightedSums(transitions, table, {edge(part % partsPerFold), edge(part % partsPerFold + 1)},
                                   centres.nearness, viewpoints, context);
    });
    for (std::size_t part = 0; part < parts.size(); ++part) {
        for (std::size_t centre = 0; centre < viewpoints.size(); ++centre) {
            (centre < local_.size() ? local_[centre] : global_)[part / partsPerFold] += parts[part][centre];
        }
    }
    const double share = fallbackShare(transitions);
    for (std::vector<MatrixXd>& folds : local_) {
        for (std::size_t fold = 0; fold < folds.size(); ++fold) {
            folds[fold] += share * global_[fold];
        }
    }
    if (local_.empty()) {
        local_.push_back(global_);
    }
}

FoldModels Moments::solve(const Structure& structure, double ridge) const {
    FoldModels models{blank_, std::vector(global_.size(), blank_)};
    parallelFor(output::count, [&](std::size_t row) { solveRow(static_cast<int>(row), structure, ridge, models); });
    return models;
}

void Moments::solveRow(int row, const Structure& structure, double ridge, FoldModels& models) const {
    for (std::size_t leftOut = 0; leftOut <= global_.size(); ++leftOut) {
        Dynamics& model = leftOut < global_.size() ? models.without[leftOut] : models.whole;
        model.overall.row(row).setZero();
        for (std::size_t centre = 0; centre < local_.size(); ++centre) {
            solveInto(model.cells[centre], sumWithout(local_[centre], leftOut), row, structure, ridge);
            model.overall.row(row) += shares_[static_cast<Index>(centre)] * model.cells[centre].row(row);
        }
    }
}

MatrixXd Moments::total() const {
    return sumWithout(global_, global_.size());
}

ExactRegression::ExactRegression(Transitions transitions, Structure structure, Kernel kernel, double ridge)
    : transitions_(std::move(transitions)), structure_(std::move(structure)), kernel_(kernel), ridge_(ridge),
      fallback_(fallbackShare(transitions_) * Moments(transitions_, transitions_.table, {}, everywhere, {}).total()) {}

Outputs ExactRegression::respond(const Features& query) const {
    const Place place = placeOf(transitions_, scaleOf(transitions_, kernel_.nearness), query.head<feature::one>());
    const MatrixXd sums = weightedSums(transitions_, transitions_.table, chunksOf(transitions_, std::nullopt),
                                       kernel_.nearness, std::array{Viewpoint{place, kernel_.bandwidth}}, {})[0] +
                          fallback_;
    Coefficients coefficients = structure_.fixed;
    for (int row = 0; row < output::count; ++row) {
        solveInto(coefficients, sums, row, structure_, ridge_);
    }
    return coefficients * query;
}

State ExactRegression::predict(const Start& start, std::size_t steps) const {
    const Basis& basis = transitions_.basis;
    State state = start.flight->states[start.row];
    state.position.setZero();
    Features features = start.features;
    for (std::size_t step = 0; step < steps; ++step) {
        basis.observe(state, start.flight->controls[start.row + step], features);
        state = basis.advanced(state, respond(features));
        basis.delay(features);
    }
    return state;
}

double prune(Structure& structure, int row, const MatrixXd& sums, double count) {
    // Without noise every trifle is significant, and delayed copies can stand in for the signals that they follow.
    constexpr double negligible = 1e-3;
    while (structure.free.row(row).any()) {
        const NormalEquations equations(sums, row, structure, 0);
        const auto size = static_cast<Index>(equations.free.size());
        const MatrixXd inverse = equations.matrix.ldlt().solve(MatrixXd::Identity(size, size));
        const Eigen::VectorXd solution = inverse * equations.side;
        const double variance =
            (std::max(equations.squares - solution.dot(equations.side), 1e-30) + negligible * equations.squares) /
            count;
        Eigen::ArrayXd worth = solution.array().square() / inverse.diagonal().array();
        for (Index index = 0; index < size; ++index) {
            // The offset stays, and so does the damping, or the motion that a pose follows.
            const int column = equations.free[index];
            worth[index] = column == feature::one || column == row % output::dynamic ? everywhere : worth[index];
        }
        Index least = 0;
        if (worth.minCoeff(&least) > std::log(count) * variance) {
            return count * std::log(variance) + static_cast<double>(size) * std::log(count);
        }
        structure.free(row, equations.free[least]) = false;
    }
    return everywhere;
}

} // namespace kestrel::flight
