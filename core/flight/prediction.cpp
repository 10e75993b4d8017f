#include "core/flight/prediction.h"

#include "core/engine/parallel.h"
#include "core/flight/learnt.h"
#include "core/io/error.h"
#include "core/io/text.h"

#include <nlohmann/json.hpp>

#include <format>
#include <ranges>

namespace kestrel::flight {

namespace {

/// How many starts share a thread, and so the walk through the rows before them, and how many are held at once.
constexpr std::size_t blockSize = 8192;
constexpr std::size_t heldStarts = 4 * laneCount;
/// The share of a step by which a time may be off and still count as on it.
constexpr double slack = 1e-3;

double secondsOption(const PredictArguments& arguments, const std::string& name, double fallback, Range limits) {
    const auto given = arguments.options.find(name);
    const auto value = given == arguments.options.end() ? fallback : parseNumber<double>(given->second);
    if (!value || !(*value >= limits.low) || *value > limits.high) {
        throw InputError(std::format("--{} must be a number of seconds from {} to {}", name, limits.low, limits.high));
    }
    return *value;
}

std::size_t modelOption(const PredictArguments& arguments, const Fit& fit) {
    const auto given = arguments.options.find("model");
    if (given == arguments.options.end() || lowerCase(given->second) == "best") {
        return static_cast<std::size_t>(fit.best());
    }
    const auto names = modelNames() | std::views::transform(&ModelName::name) | std::ranges::to<Names>();
    const auto found = std::ranges::find(names, lowerCase(given->second));
    if (found == names.end()) {
        throw InputError("--model must be best, or one of: " + join(names, ", "));
    }
    return static_cast<std::size_t>(found - names.begin());
}

/// In the log's own frame, and null where the log has nothing or the prediction has diverged.
Report vectorIn(Frame frame, const Eigen::Vector3d& vector, const std::array<bool, 3>& present) {
    if (present == std::array{false, false, false} || !vector.allFinite()) {
        return nullptr;
    }
    const Eigen::Vector3d own = inFrame(frame, vector);
    const Eigen::Vector3d has =
        inFrame(frame, Eigen::Map<const Eigen::Array<bool, 3, 1>>(present.data()).cast<double>());
    Report values = Report::array();
    for (int axis = 0; axis < 3; ++axis) {
        values.push_back(has[axis] != 0 ? Report(own[axis]) : Report());
    }
    return values;
}

} // namespace

std::size_t reachOf(const Flight& flight, std::size_t row, std::size_t steps) {
    if (row >= flight.states.size() || !channelsOf(flight.states[row]).allFinite()) {
        return 0;
    }
    std::size_t reach = 0;
    while (reach < steps && row + reach + 1 < flight.controls.size() && flight.controls[row + reach].allFinite()) {
        ++reach;
    }
    return reach;
}

ErrorSums errorsOn(const Dynamics& dynamics, std::span<const Piece> pieces, std::size_t steps, std::size_t stride,
                   const Context& context) {
    std::vector<std::pair<Piece, std::size_t>> blocks;
    for (const Piece& piece : pieces) {
        for (std::size_t first = piece.rows.first; first + 1 < piece.rows.last; first += blockSize) {
            blocks.emplace_back(piece, first);
        }
    }
    std::vector sums(blocks.size() + 1, ErrorSums(steps));
    parallelFor(blocks.size(), [&](std::size_t index) {
        const auto& [piece, first] = blocks[index];
        const std::size_t last = std::min(first + blockSize, piece.rows.last - 1);
        History history(dynamics.basis, *piece.flight);
        std::vector<Start> starts;
        for (std::size_t row = first; row < last;) {
            context.throwIfStopped();
            starts.resize(std::min(heldStarts, last - row));
            for (Start& start : starts) {
                start = history.at(row);
                start.reach = piece.rows.last - 1 - row++;
            }
            sums[index].add(dynamics, starts, stride);
        }
    });
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        sums.back() += sums[index];
    }
    return sums.back();
}

std::optional<Hover> trimOf(const Fit& fit) {
    const bool whole = fit.channels.tilt && fit.channels.heading && fit.channels.velocity == Channels().velocity;
    return whole ? std::optional(hoverOf(fit[Method::Causal].dynamics)) : std::nullopt;
}

Report predict(const Model& model, const PredictArguments& arguments, const Context& context) {
    if (arguments.files.size() != 1) {
        throw InputError("A flight run needs one log: kestrel predict RUN LOG --horizon S --every S");
    }
    const Learnt learnt = learntOf(model);
    const std::size_t chosen = modelOption(arguments, learnt.fit);
    const Dynamics& dynamics = learnt.fit.models[chosen].dynamics;
    const double period = dynamics.basis.period;
    const double horizon = secondsOption(arguments, "horizon", model.settings.real("horizon"), {0.001, 60});
    const double every = secondsOption(arguments, "every", horizon, {0.001, 1e6});
    const Flight flight =
        readForPrediction(arguments.files[0], model.settings, period, learnt.logs.frame, learnt.logs.resolved, context);
    requireAlike(flight, learnt.fit);

    Report predictions = Report::array();
    std::size_t diverged = 0;
    History history(dynamics.basis, flight);
    std::vector<Start> starts;
    // For each start: its time, and how many steps from its row the prediction lies.
    std::vector<std::pair<double, double>> times;
    const auto flush = [&] {
        context.throwIfStopped();
        auto time = times.begin();
        const auto steps = static_cast<std::size_t>(horizon / period) + 3;
        forEachBatch(dynamics, starts, steps, [&](std::span<const Start> batch, const Rollout& rollout) {
            for (std::size_t lane = 0; lane < batch.size(); ++lane, ++time) {
                const State before = rollout.states[batch[lane].reach - 1].get(lane);
                const State after = rollout.states[batch[lane].reach].get(lane);
                const double early = static_cast<double>(batch[lane].reach) - time->second;
                const Eigen::Vector3d position = flight.states[batch[lane].row].position + after.position +
                                                 early * (before.position - after.position);
                const Eigen::Vector3d velocity = after.velocity + early * (before.velocity - after.velocity);
                diverged += velocity.allFinite() ? 0 : 1;
                predictions.push_back({{"start", time->first},
                                       {"position", vectorIn(flight.frame, position, flight.channels.position)},
                                       {"velocity", vectorIn(flight.frame, velocity, flight.channels.velocity)}});
            }
        });
        starts.clear();
        times.clear();
    };
    for (std::size_t index = 0; static_cast<double>(index) * every < static_cast<double>(flight.states.size()) * period;
         ++index) {
        const double time = std::round(static_cast<double>(index) * every * 1e9) / 1e9;
        const double row = std::floor(time / period + slack);
        const double ahead = (time + horizon) / period - row;
        const auto steps = static_cast<std::size_t>(std::max(1.0, std::ceil(ahead - slack)));
        if (reachOf(flight, static_cast<std::size_t>(row), steps) == steps) {
            starts.emplace_back(history.at(static_cast<std::size_t>(row))).reach = steps;
            times.emplace_back(time, ahead);
        }
        if (starts.size() == heldStarts) {
            flush();
        }
    }
    flush();
    if (predictions.empty()) {
        throw InputError(arguments.files[0],
                         std::format("has no row with a state that is followed by {} s of controls", horizon));
    }
    Report report{{"model", modelNames()[chosen].name}, {"horizon", horizon}};
    if (diverged > 0) {
        report["message"] = std::format(
            "The model diverges within {} s from {} of {} starts, whose predictions are null. Lower --horizon", horizon,
            diverged, predictions.size());
    }
    report["predictions"] = std::move(predictions);
    return report;
}

} // namespace kestrel::flight
