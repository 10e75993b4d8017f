#include "core/flight/inspection.h"

#include "core/engine/parallel.h"
#include "core/flight/learnt.h"
#include "core/flight/log/attitude.h"
#include "core/flight/prediction.h"
#include "core/io/text.h"

#include <format>
#include <numbers>
#include <ranges>

namespace kestrel::flight {

namespace {

constexpr int yaw = 8;
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

std::vector<double> vectorOf(const Eigen::ArrayXd& values) {
    return {values.begin(), values.end()};
}

/// Makes yaw continuous, from the turn that is nearest to `first`.
void unwrap(Trace& trace, double first) {
    for (double& angle : trace.col(yaw)) {
        if (std::isfinite(angle)) {
            first = angle = first + wrapped(angle - first);
        }
    }
}

/// What `traceOf` has in a row. Nothing turns half way round in a tenth of a second, so it looks no more often.
double continuousYaw(const Flight& flight, std::size_t row) {
    const std::size_t stride = Basis{.period = flight.period}.stepsIn(0.1);
    double angle = 0;
    for (std::size_t seen = row % stride; seen <= row; seen += stride) {
        const double own = eulerOf(flight.states[seen].attitude).z();
        angle += std::isfinite(own) ? wrapped(own - angle) : 0;
    }
    return angle;
}

Surprises surprisesOf(const FittedModel& model, std::span<const Piece> pieces, std::size_t steps,
                      const Context& context) {
    constexpr std::size_t block = laneCount;
    const std::vector<Start> starts = startsIn(model.dynamics.basis, pieces, 1, 1024);
    std::vector blocks(starts.size() / block + 1, Surprises(steps));
    parallelFor(blocks.size(), [&](std::size_t index) {
        context.throwIfStopped();
        blocks[index].add(model.dynamics, model.bands,
                          starts | std::views::drop(index * block) | std::views::take(block) |
                              std::ranges::to<std::vector>());
    });
    for (const Surprises& more : blocks | std::views::drop(1)) {
        blocks[0] += more;
    }
    return std::move(blocks[0]);
}

} // namespace

Names withPrior(Names structure, const std::string& row, const std::string& column, Prior prior, double value) {
    std::erase_if(structure, [&](const std::string& rule) {
        const std::string text = lowerCase(rule);
        const auto words = split(text, " \t=");
        return words.size() == 3 && words[0] == row && words[1] == column;
    });
    structure.push_back(std::format("{} {} = {}", row, column,
                                    prior == Prior::Fixed  ? std::format("{}", value)
                                    : prior == Prior::Free ? "free"
                                                           : "zero"));
    return structure;
}

Trace traceOf(const Flight& flight, const Context& context) {
    constexpr std::size_t block = 16384;
    Trace trace(flight.states.size(), channelCount);
    parallelFor((flight.states.size() + block - 1) / block, [&](std::size_t index) {
        context.throwIfStopped();
        for (std::size_t row = index * block; row < std::min((index + 1) * block, flight.states.size()); ++row) {
            trace.row(static_cast<Eigen::Index>(row)) = channelsOf(flight.states[row]);
        }
    });
    unwrap(trace, 0);
    return trace;
}

Inspection::Inspection(const Model& model)
    : learnt_(std::make_shared<const Learnt>(learntOf(model))), names_(modelNames()) {}

std::size_t Inspection::best() const {
    return static_cast<std::size_t>(learnt_->fit.best());
}

double Inspection::period() const {
    return learnt_->fit.basis().period;
}

const Channels& Inspection::channels() const {
    return learnt_->fit.channels;
}

std::size_t Inspection::reach() const {
    return static_cast<std::size_t>(learnt_->fit[Method::Linear].bands.scale.rows());
}

std::vector<std::string> Inspection::summary() const {
    const Fit& fit = learnt_->fit;
    const auto listOf = [](const auto& numbers, int digits) {
        Names texts;
        for (const double number : numbers) {
            texts.push_back(std::format("{:.{}g}", number, digits));
        }
        return join(texts, ", ");
    };
    const Kernel kernel = fit[Method::Local].kernel;
    const FittedModel& causal = fit[Method::Causal];
    std::vector<std::string> lines{"Best on validation flights: " + names_[best()].label};
    if (const auto hover = trimOf(fit)) {
        constexpr double degrees = 180 / std::numbers::pi;
        lines.push_back(std::format("Trim in a hover: roll {:.1f}°, pitch {:.1f}°, controls {}", hover->roll * degrees,
                                    hover->pitch * degrees, listOf(hover->controls, 5)));
    }
    lines.push_back(std::format(
        "Bandwidth of the local models: {:.3g} standard deviations of the {}", kernel.bandwidth,
        std::array{"state and controls", "velocity", "controls"}[static_cast<std::size_t>(kernel.nearness)]));
    if (!fit.basis().timeConstants.empty()) {
        lines.push_back("Time constants of the hidden variables: " + listOf(fit.basis().timeConstants, 2) + " s");
    }
    if (quantitiesIn(fit.channels)[1] > 0) {
        const auto forces = causal.bands.noise | std::views::take(3);
        lines.push_back(std::format("Gusts along the body's axes: {} m/s², alike over {} s",
                                    listOf(forces | std::views::transform(&Noise::gust), 2),
                                    listOf(forces | std::views::transform(&Noise::gustSpan), 2)));
    }
    return lines;
}

HorizonErrors Inspection::errors(std::size_t model, std::span<const Flight> flights, std::size_t steps, bool bands,
                                 const Context& context) const {
    const FittedModel& fitted = learnt_->fit.models.at(model);
    const std::vector<Piece> pieces = sampleOf(piecesOf(flights), 30'000, std::max(500UZ, 5 * steps));
    const ErrorSums sums = errorsOn(fitted.dynamics, pieces, steps, 1, context);
    const PerQuantity present = quantitiesIn(channels());
    HorizonErrors errors;
    for (int quantity = 0; std::cmp_less(quantity, quantityCount); ++quantity) {
        const Eigen::ArrayXd share = (present[quantity] > 0 ? 1 : notANumber) / sums.counts;
        errors.meanSquared[quantity] = vectorOf(sums.squares.row(quantity).transpose() * share);
        errors.meanDistance[quantity] = vectorOf(sums.distances.row(quantity).transpose() * share);
    }
    if (bands && names_[model].fitted) {
        const Surprises surprises = surprisesOf(fitted, pieces, steps, context);
        for (std::size_t step = 0; step < steps; ++step) {
            for (int quantity = 0; std::cmp_less(quantity, quantityCount); ++quantity) {
                errors.inside[quantity].push_back(surprises.inside(step, 3 * quantity, 3 * quantity + 3));
            }
            errors.insideAll.push_back(surprises.inside(step, 0, channelCount));
        }
    }
    return errors;
}

Forecast Inspection::forecast(std::size_t model, const Flight& flight, std::size_t row, std::size_t steps) const {
    const FittedModel& fitted = learnt_->fit.models.at(model);
    steps = reachOf(flight, row, steps);
    Forecast result;
    if (steps == 0) {
        return result;
    }
    Start start = History(fitted.dynamics.basis, flight).at(row);
    start.reach = steps;
    result.mean = result.deviation = Trace::Zero(static_cast<Eigen::Index>(steps) + 1, channelCount);
    forEachBatch(fitted.dynamics, std::span(&start, 1), steps, [&](std::span<const Start>, const Rollout& rollout) {
        for (const auto& [step, lanes] : std::views::enumerate(rollout.states)) {
            result.states.emplace_back(lanes.get(0)).position += flight.states[row].position;
            result.mean.row(step) = channelsOf(result.states.back());
        }
        if (names_[model].fitted) {
            result.deviation.bottomRows(steps) = fitted.bands.deviations(fitted.dynamics, rollout, 1).front();
        }
    });
    unwrap(result.mean, continuousYaw(flight, row));
    return result;
}

Residuals Inspection::residuals(std::size_t model, std::span<const Flight> flights) const {
    const FittedModel& fitted = learnt_->fit.models.at(model);
    const Transitions transitions(fitted.dynamics.basis,
                                  sampleOf(piecesOf(flights), 200'000, std::max(3000UZ, 20 * reach())));
    const Eigen::MatrixXf all = residualsOf(fitted.dynamics, transitions);
    const auto lags = static_cast<Eigen::Index>(reach()) + 1;
    const std::vector<Term> terms = outputTerms();
    Residuals result;
    for (int row = 0; row < output::dynamic; ++row) {
        result.labels[row] = terms[row].meaning;
        result.units[row] = row < 3 ? "m/s²" : "rad/s²";
        if (all.rows() > 0 && hasChannel(channels(), row < 3 ? 3 + row : 6 + row)) {
            result.values[row].assign(all.col(row).begin(), all.col(row).end());
            const Eigen::ArrayXd measured = autocovarianceOf(all.col(row), transitions.runs, lags);
            const Eigen::ArrayXd modelled = fitted.bands.noise[row].autocovariance(period(), lags);
            result.autocorrelation[row] = vectorOf(measured / measured[0]);
            result.modelledAutocorrelation[row] = vectorOf(modelled / modelled[0]);
            result.modelledDeviation[row] = std::sqrt(modelled[0]);
        }
    }
    return result;
}

CoefficientTable Inspection::coefficients(std::size_t model, const Flight& flight, std::size_t row) const {
    const Fit& fit = learnt_->fit;
    const FittedModel& fitted = fit.models.at(model);
    const Basis& basis = fit.basis();
    const Hover hover = hoverOf(fit[Method::Causal].dynamics);
    const Features around = reachOf(flight, row, 1) > 0 ? basis.settled(flight.states[row], flight.controls[row])
                                                        : basis.settled(hover.state(), hover.controls);
    CoefficientTable table;
    table.values = fitted.dynamics.around(around).cast<double>();
    Eigen::VectorXd spread = fit.spread.cast<double>();
    spread[feature::one] = 0;
    table.effects = (spread.tail<output::count>().array() + 1e-12).inverse().matrix().asDiagonal() * table.values *
                    spread.head(basis.width()).asDiagonal();
    for (const auto& [column, term] : std::views::enumerate(featureTerms(basis))) {
        table.columns.push_back(term.name);
        table.columnMeanings.push_back(term.meaning);
        table.values.col(column) /= term.scale;
    }
    for (const auto& [line, term] : std::views::enumerate(outputTerms())) {
        table.rows.push_back(term.name);
        table.rowMeanings.push_back(term.meaning);
        auto& priors = table.priors.emplace_back();
        for (int column = 0; column < basis.width(); ++column) {
            priors.push_back(fitted.free.size() > 0 && fitted.free(line, column) ? Prior::Free
                             : table.values(line, column) == 0                   ? Prior::Zero
                                                                                 : Prior::Fixed);
        }
    }
    return table;
}

} // namespace kestrel::flight
