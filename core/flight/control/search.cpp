#include "core/flight/control/search.h"

#include <Eigen/Cholesky>

#include <ranges>
#include <stdexcept>

namespace kestrel::flight {

namespace {

/// Each weight's square costs this share of the cost, which settles weights that could cancel each other.
constexpr double weightCost = 2e-5;

/// Gauss-Newton has stalled when an iteration gains less than this share.
constexpr double stalled = 1e-3;

Eigen::VectorXd vectorOf(const std::vector<float>& weights) {
    return Eigen::VectorXf::Map(weights.data(), static_cast<Eigen::Index>(weights.size())).cast<double>();
}

struct Trial {
    Eigen::VectorXd step;
    double boldness = 1;
};

/// Levenberg and Marquardt's steps, for a range of dampings and two lengths.
std::vector<Trial> gaussNewtonTrials(const SearchState& state, LocalShape shape) {
    const double pull = 2 * weightCost * std::abs(shape.cost);
    shape.gradient += pull * vectorOf(state.weights);
    shape.curvature.diagonal().array() += pull;
    const Eigen::VectorXd scale = shape.curvature.diagonal().array() + 0.01 * std::abs(shape.cost);
    std::vector<Trial> trials;
    for (const double factor : {25.0, 5.0, 1.0, 0.2, 0.02}) {
        Eigen::MatrixXd damped = shape.curvature;
        damped.diagonal() += 0.01 * scale / (state.boldness * factor);
        const Eigen::VectorXd step = -damped.ldlt().solve(shape.gradient);
        trials.push_back({step, state.boldness * factor});
        trials.push_back({0.4 * step, state.boldness * factor});
    }
    return trials;
}

/// Each weight's step is scaled by how sharply the cost curves along it, since the inputs' sizes differ widely.
std::vector<Trial> gradientTrials(const SearchState& state, const LocalShape& shape) {
    const Eigen::VectorXd step =
        -shape.gradient.array() / (shape.curvature.diagonal().array() + 0.01 * std::abs(shape.cost));
    std::vector<Trial> trials;
    for (const double factor : {16.0, 4.0, 2.0, 1.0, 0.5, 0.25, 0.06}) {
        trials.push_back({0.1 * state.boldness * factor * step, state.boldness * factor});
    }
    return trials;
}

/// Random directions, each both ways.
std::vector<Trial> randomTrials(const SearchState& state, Random random) {
    std::vector<Trial> trials;
    for (int index = 0; index < 24; ++index) {
        const double boldness = state.boldness * std::exp(0.5 * random.normal());
        const Eigen::VectorXd step = Eigen::VectorXd::NullaryExpr(static_cast<Eigen::Index>(state.weights.size()), [&] {
            return random.chance(0.2) ? 0.1 * boldness * random.normal() : 0;
        });
        trials.push_back({step, boldness});
        trials.push_back({-step, boldness});
    }
    return trials;
}

} // namespace

bool oscillates(const SearchState& state) {
    return state.estimate.terms[std::to_underlying(CostTerm::Envelope)] > 0.2 * state.estimate.cost();
}

SearchState improved(SearchState state, SearchMethod method, const Pegasus& pegasus, Random random,
                     const Context& context) {
    const auto stretches = static_cast<std::size_t>(std::ceil(state.horizon / pegasus.period() / Pegasus::stretch));
    const std::size_t steps = std::min(pegasus.steps(), stretches * Pegasus::stretch);
    const std::vector<Trial> trials = method == SearchMethod::RandomWalk ? randomTrials(state, random)
                                      : method == SearchMethod::Gradient
                                          ? gradientTrials(state, pegasus.shapeAt(state.weights, steps, context))
                                          : gaussNewtonTrials(state, pegasus.shapeAt(state.weights, steps, context));
    std::vector candidates(1, state.weights);
    for (const Trial& trial : trials) {
        const Eigen::VectorXf weights = (vectorOf(state.weights) + trial.step).cast<float>();
        candidates.push_back(weights.allFinite() ? std::vector(weights.begin(), weights.end()) : state.weights);
    }
    const std::vector<Estimate> estimates = pegasus.estimate(candidates, steps, context);
    const auto costOf = [&](std::size_t index) {
        return estimates[index].cost() +
               weightCost * std::abs(estimates[0].cost()) * vectorOf(candidates[index]).squaredNorm();
    };
    const std::size_t best = std::ranges::min(std::views::iota(0UZ, candidates.size()), {}, costOf);
    state.weights = candidates[best];
    const Estimate whole = steps == pegasus.steps()
                               ? estimates[best]
                               : pegasus.estimate(std::span(&state.weights, 1), pegasus.steps(), context).front();
    if (whole.cost() < state.estimate.cost()) {
        state.best = state.weights;
        state.estimate = whole;
    }
    if (state.estimate.cost() == std::numeric_limits<double>::max()) {
        throw std::runtime_error(
            "The policy search diverged: the cost of its flights in the model is not a number. Check "
            "model.structure and the reward's weights, and train again");
    }
    if (method == SearchMethod::GaussNewton && steps == pegasus.steps() &&
        costOf(best) > costOf(0) - stalled * std::abs(costOf(0))) {
        // Weights that are only a little gentler would fall back into the same oscillation.
        const double shrinking = random.uniform(0.3, 0.8) * (oscillates(state) ? 0.25 : 1);
        std::ranges::transform(state.best, state.weights.begin(),
                               [&](float weight) { return static_cast<float>(shrinking * weight); });
        state.boldness = 1;
        state.horizon = random.uniform(1, 3);
        return state;
    }
    state.boldness = std::clamp(best > 0 ? trials[best - 1].boldness : state.boldness / 4, 1e-4, 1e4);
    // The slower methods wait until the policy keeps within the envelope for as long as it is asked to.
    const double growth = method == SearchMethod::GaussNewton ? 1.3 : estimates[best].outside < 0.02 ? 1.1 : 1;
    state.horizon = std::min(growth * state.horizon, static_cast<double>(pegasus.steps()) * pegasus.period());
    return state;
}

} // namespace kestrel::flight
