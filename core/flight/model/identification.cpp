#include "core/flight/model/identification.h"

#include "core/engine/parallel.h"
#include "core/flight/model/whitened_regression.h"
#include "core/io/error.h"

#include <algorithm>
#include <atomic>
#include <format>
#include <ranges>

namespace kestrel::flight {

namespace {

constexpr std::array ridges{1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1};
constexpr std::array<std::array<double, 3>, 3> bandwidthsByNearness{{{8, 4, 2}, {2, 1, 0.6}, {3, 1.5, 0.8}}};
/// To be built on, local models must lower a linear one's error to this share. They cost time, and have more ways to be
/// wrong elsewhere.
constexpr double clearGain = 0.97;
constexpr double longestTimeConstant = 3;
constexpr std::size_t mostTrainingStarts = 40000;
/// Fifty minutes at 100 Hz, and a thousand rows or more for each coefficient of a linear model. Of longer logs a sample
/// is fitted.
constexpr std::size_t mostFittedRows = 300'000;

std::vector<Piece> enoughOf(std::span<const Flight> flights, double horizon) {
    constexpr double leastRows = 200;
    const double period = flights.empty() ? 1 : flights.front().period;
    const double needed = std::max({10.0, 20 * horizon, leastRows * period});
    double seconds = 0;
    for (const Piece& piece : piecesOf(flights)) {
        const double own = static_cast<double>(piece.rows.size()) * period;
        seconds += own > 2 * std::max(horizon, period) ? own : 0;
    }
    if (seconds < needed) {
        throw InputError(std::format("The training flights have {:.1f} s of unbroken, airborne flight, and a fit needs "
                                     "{:.0f} s or more. Add logs, or lower split.test",
                                     seconds, needed));
    }
    return fittedPiecesOf(flights, Basis{.period = period}.stepsIn(horizon));
}

struct Choice {
    FoldModels models{};
    Kernel kernel{};
    double ridge = 0;
    double score = std::numeric_limits<double>::infinity();

    /// Takes up the model of these moments with the best of the ridges, if that is better.
    void consider(const Moments& moments, Kernel weights, std::span<const double> candidates,
                  const Structure& structure, const Validation& validation) {
        for (const double candidate : candidates) {
            FoldModels solved = moments.solve(structure, candidate);
            if (const double own = validation.score(solved.without); own < score) {
                *this = {std::move(solved), weights, candidate, own};
            }
        }
    }
};

/// The start of each piece, up to a total that is plenty for a few time constants.
std::vector<Piece> beginningsOf(std::vector<Piece> pieces) {
    constexpr std::size_t mostRows = 30000;
    double total = 0;
    for (const Piece& piece : pieces) {
        total += static_cast<double>(piece.rows.size());
    }
    for (Piece& piece : pieces) {
        const auto kept = static_cast<std::size_t>(static_cast<double>(piece.rows.size()) * mostRows / total);
        piece.rows.last = piece.rows.first + std::min(piece.rows.size(), std::max<std::size_t>(kept, 1000));
    }
    return sampleOf(pieces, 2 * mostRows, mostRows);
}

/// The time constants at which a linear model best predicts the folds that it has not seen, by pattern search.
Basis withTimeConstants(Basis basis, const std::vector<Piece>& allPieces, const FitOptions& options,
                        const Context& context) {
    const std::vector<Piece> pieces = beginningsOf(allPieces);
    const auto scoreOf = [&](const Basis& tried) {
        context.throwIfStopped();
        const Transitions transitions(tried, pieces);
        Choice choice;
        choice.consider(Moments(transitions, transitions.table, {}, everywhere, context), {},
                        std::array{1e-5, 1e-3, 3e-2},
                        structureOf(tried, pieces.front().flight->channels, options.rules),
                        Validation(tried, pieces, tried.stepsIn(options.horizon), 512));
        return choice.score;
    };
    const double shortest = std::clamp(basis.period, 0.03, 0.1);
    for (int hidden = 0; hidden < options.hidden; ++hidden) {
        basis.timeConstants.push_back(shortest * std::pow(20, (hidden + 0.2) / options.hidden));
    }
    double least = scoreOf(basis);
    for (const double factor : {2.0, 1.6, 1.25}) {
        for (std::size_t index = 0; index < basis.timeConstants.size(); ++index) {
            for (const double change : {factor, 1 / factor}) {
                Basis tried = basis;
                const double value = tried.timeConstants[index] *= change;
                const auto near = [&](double other) { return std::abs(std::log(other / value)) < 0.6; };
                if (value < basis.period / 2 || value > longestTimeConstant ||
                    std::ranges::count_if(tried.timeConstants, near) > 1) {
                    continue;
                }
                if (const double score = scoreOf(tried); score < least) {
                    least = score;
                    basis = std::move(tried);
                    break;
                }
            }
        }
    }
    std::ranges::sort(basis.timeConstants);
    return basis;
}

void requireMotion(const Transitions& transitions) {
    if (transitions.spread.head<feature::controls>().maxCoeff() < 1e-6F) {
        throw InputError(
            "The fit is singular: the velocity, the rates and the tilt never change in the training flights. "
            "Check log.columns, or log a flight in which each control is moved");
    }
}

bool isFinite(const FittedModel& model) {
    const auto sumOf = [](const Noise& noise) { return noise.sensor + noise.white + noise.gust + noise.drift; };
    return std::ranges::all_of(model.dynamics.cells, [](const Coefficients& cell) { return cell.allFinite(); }) &&
           model.dynamics.gate.allFinite() && model.dynamics.carry.allFinite() && model.bands.scale.allFinite() &&
           std::ranges::all_of(model.bands.noise, [&](const Noise& noise) { return std::isfinite(sumOf(noise)); });
}

Transitions transitionsOf(std::span<const Flight> flights, const std::vector<Piece>& pieces, const FitOptions& options,
                          const Context& context) {
    context.report({"fitting time constants"});
    return {withTimeConstants(basisOf(flights), pieces, options, context), pieces};
}

} // namespace

std::vector<Piece> fittedPiecesOf(std::span<const Flight> flights, std::size_t steps) {
    // Stretches are many horizons long, and longer than the noise is alike.
    return sampleOf(foldsOf(flights), mostFittedRows, std::max(3000UZ, 8 * steps));
}

Identification::Identification(std::span<const Flight> flights, const FitOptions& options, std::uint64_t seed,
                               const Context& context)
    : seed_(seed), pieces_(enoughOf(flights, options.horizon)),
      steps_(Basis{.period = flights.front().period}.stepsIn(options.horizon)),
      transitions_(transitionsOf(flights, pieces_, options, context)),
      validation_(transitions_.basis, pieces_, steps_, 1024), calibration_(transitions_.basis, pieces_, steps_, 512) {
    requireMotion(transitions_);
    fit_.channels = flights.front().channels;
    fit_.spread = transitions_.spread;
    for (int column = 0; column < feature::one; ++column) {
        context.throwIfStopped();
        Eigen::VectorXf values = transitions_.table.col(column);
        const auto ranked = [&](Eigen::Index rank) {
            std::ranges::nth_element(values, values.begin() + rank);
            return values[rank];
        };
        fit_.low[column] = ranked(values.size() / 1000);
        fit_.high[column] = ranked(values.size() - 1 - values.size() / 1000);
    }
    // Motors that are cut just before a landing are no part of it.
    fit_.low.tail<4>() = fit_.low.tail<4>().cwiseMax(-strangeControls);
    fit_.high.tail<4>() = fit_.high.tail<4>().cwiseMin(strangeControls);
    for (const Method method : {Method::Hold, Method::ConstantVelocity}) {
        fit_[method].dynamics = (method == Method::Hold ? holdState : constantVelocity)(transitions_.basis);
        fit_[method].validation = validation_.errors(std::vector(transitions_.folds, fit_[method].dynamics));
    }
    fitOneStepModels(options, context);
    if (!std::ranges::all_of(fit_.models, isFinite)) {
        throw InputError(
            "The fit is singular: a coefficient is not a number. Check model.structure, and the logs for vast values");
    }
}

void Identification::fitOneStepModels(const FitOptions& options, const Context& context) {
    const Basis& basis = transitions_.basis;
    const Structure priors = structureOf(basis, fit_.channels, options.rules);
    std::vector<Centres> centres;
    constexpr std::array methods{Method::Local, Method::LocalNoHidden, Method::LocalNoPriors};
    const std::array structures{priors, priors.withoutHidden(), noPriors(basis)};

    context.report({"fitting local models"});
    const Moments global(transitions_, transitions_.table, {}, everywhere, context);
    std::array<Choice, 3> choices;
    for (std::size_t index = 0; index < choices.size(); ++index) {
        context.throwIfStopped();
        choices[index].consider(global, {}, ridges, structures[index], validation_);
    }
    const Choice linear = choices[0];
    for (Choice& choice : choices) {
        choice = {.ridge = choice.ridge};
    }
    for (const Nearness nearness : {Nearness::Everything, Nearness::Velocity, Nearness::Sticks}) {
        const auto& bandwidths = bandwidthsByNearness[centres.size()];
        centres.push_back(centresOf(transitions_, nearness, options.cells, Random(seed_, "centres")));
        for (const double bandwidth : options.bandwidth ? std::span(&*options.bandwidth, 1) : bandwidths) {
            const Moments moments(transitions_, transitions_.table, centres.back(), bandwidth, context);
            for (auto [choice, structure] : std::views::zip(choices, structures)) {
                context.throwIfStopped();
                choice.consider(moments, {nearness, bandwidth}, std::array{choice.ridge}, structure, validation_);
            }
        }
    }

    const bool curved = choices[0].score < clearGain * linear.score;

    context.report({"fitting the noise"});
    const WhitenedRegression whitened(transitions_, priors, context);
    Choice causal{whitened.solve({}, everywhere, context)};
    causal.score = validation_.score(causal.models.without);
    if (const Kernel kernel = choices[0].kernel; curved) {
        Choice local{whitened.solve(centres[static_cast<std::size_t>(kernel.nearness)], kernel.bandwidth, context),
                     kernel};
        local.score = validation_.score(local.models.without);
        causal = local.score < clearGain * causal.score ? local : causal;
    }
    fit_.refits = causal.models.without;

    context.report({"calibrating the bands"});
    const auto adopt = [&](Method method, const Choice& choice, const Structure& structure) {
        context.throwIfStopped();
        fit_[method] = {.dynamics = choice.models.whole,
                        .free = structure.free,
                        .kernel = choice.kernel,
                        .ridge = choice.ridge,
                        .validation = validation_.errors(choice.models.without)};
        calibrate(method, choice.models.without, context);
    };
    adopt(Method::Linear, linear, priors);
    adopt(Method::Causal, causal, whitened.structure());
    for (std::size_t index = 0; index < choices.size(); ++index) {
        adopt(methods[index], choices[index], structures[index]);
    }
    const Choice& plain = curved ? choices[0] : linear;
    const bool fromCausal = causal.score < plain.score;
    fit_[Method::Refined] = fit_[fromCausal ? Method::Causal : curved ? Method::Local : Method::Linear];
    fit_[Method::Refined].free = priors.free;
    if (!fit_[Method::Refined].validation.allFinite()) {
        throw InputError(
            std::format("The fit is unstable: within {} s its predictions diverge on flights that it has not seen. "
                        "Check model.structure, lower horizon, or log more flights",
                        options.horizon));
    }
    context.throwIfStopped();
    startRefining(fromCausal ? causal.models : plain.models, priors, global.total());
    if (curved) {
        // Where the local models differ much, it takes more of them to stand in for exact regression.
        Choice fine = choices[0];
        const Centres more = centresOf(transitions_, fine.kernel.nearness, std::min(4 * options.cells, mostCells),
                                       Random(seed_, "centres"));
        fine.models =
            Moments(transitions_, transitions_.table, more, fine.kernel.bandwidth, context).solve(priors, fine.ridge);
        adopt(Method::Local, fine, priors);
    }
}

void Identification::calibrate(Method method, std::span<const Dynamics> without, const Context& context) {
    FittedModel& model = fit_[method];
    const Eigen::MatrixXf residuals = residualsOf(model.dynamics, transitions_);
    context.throwIfStopped();
    const NoiseModel noise = fitNoise(residuals, transitions_);
    model.bands = calibration_.calibrate(without, noise, std::max(2 * steps_, transitions_.basis.stepsIn(1)), context);
}

void Identification::startRefining(const FoldModels& first, const Structure& structure, const Eigen::MatrixXd& sums) {
    starts_.resize(transitions_.folds);
    for (std::size_t fold = 0; fold < starts_.size(); ++fold) {
        const auto own = pieces_ | std::views::filter([&](const Piece& piece) { return piece.fold == fold; }) |
                         std::ranges::to<std::vector>();
        starts_[fold] = startsIn(transitions_.basis, own, steps_, mostTrainingStarts / starts_.size());
    }
    for (std::size_t leftOut = 0; leftOut <= starts_.size(); ++leftOut) {
        std::vector<const Start*> starts;
        for (std::size_t fold = 0; fold < starts_.size(); ++fold) {
            for (const Start& start : fold == leftOut ? std::span<const Start>() : starts_[fold]) {
                starts.push_back(&start);
            }
        }
        if (starts.empty()) {
            throw InputError("Only one part of the training flights has unbroken stretches as long as horizon, so "
                             "nothing is left to "
                             "validate on. Lower horizon, or add logs without gaps");
        }
        refinements_.emplace_back(leftOut < starts_.size() ? first.without[leftOut] : first.whole, structure,
                                  transitions_, sums, std::move(starts), steps_, fit_[Method::Refined].validation);
    }
}

std::vector<Dynamics> Identification::refinedFolds() const {
    return refinements_ | std::views::take(starts_.size()) | std::views::transform(&Refinement::model) |
           std::ranges::to<std::vector>();
}

PerQuantity Identification::refine(std::int64_t iteration, const Context& context) {
    std::atomic<bool> stuck = false;
    parallelFor(refinements_.size(), [&](std::size_t index) {
        if (!refinements_[index].iterate(Random(seed_, "refinement", iteration * refinements_.size() + index),
                                         context)) {
            stuck = true;
        }
    });
    FittedModel& refined = fit_[Method::Refined];
    refined.dynamics = refinements_.back().model();
    refined.validation = validation_.errors(refinedFolds());
    if (stuck || !isFinite(refined) || !refined.validation.allFinite()) {
        throw std::runtime_error(std::format("Refinement diverged in iteration {}: the model's predictions run away. "
                                             "Lower horizon or steps, and train again",
                                             iteration + 1));
    }
    return refined.validation;
}

void Identification::calibrate(const Context& context) {
    calibrate(Method::Refined, refinedFolds(), context);
}

void Identification::save(ArchiveWriter& out) const {
    saveFit(fit_, out);

    for (const Refinement& refinement : refinements_) {
        refinement.save(out);
    }
}

void Identification::load(ArchiveReader& in) {
    fit_ = loadFit(in);

    for (Refinement& refinement : refinements_) {
        refinement.load(in);
    }
}

} // namespace kestrel::flight
