#include "core/flight/learnt.h"

#include "core/flight/model/transfer.h"
#include "core/flight/sim/simulator.h"
#include "core/io/error.h"
#include "core/io/file.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace kestrel::flight {

static auto fields(Is<LogFacts> auto& x) {
    return std::tie(x.frame, x.controlNames, x.resolved, x.split.flights, x.split.firstRow, x.training, x.testChecksum);
}

void saveLearnt(const Learnt& learnt, ArchiveWriter& out) {
    transfer(out, learnt.logs);
    saveFit(learnt.fit, out);
    savePolicies(learnt.policies, out);
}

Learnt learntOf(const Model& model) {
    ArchiveReader in(model.parameters, "the run's model");
    Learnt learnt;
    transfer(in, learnt.logs);
    learnt.fit = loadFit(in);
    learnt.policies = loadPolicies(in, model.settings);
    return learnt;
}

Logbook projectLogs(const Settings& settings, std::uint64_t seed, std::optional<double> period,
                    const Context& context) {
    const auto& paths = settings.get<Paths>("data");
    if (paths.empty()) {
        context.report({"recording flights"});
        return logbookOf(recordFlights(settings, seed, context), settings, context);
    }
    return readLogbook(paths, settings, period, context);
}

std::uint32_t checksumOf(std::span<const Flight> flights) {
    std::uint32_t sum = 0;
    for (const Flight& flight : flights) {
        for (const Controls& controls : flight.controls | std::views::stride(16)) {
            // Rounded, since the last bits of a simulated flight may differ between machines.
            const Eigen::Vector4f coarse = (100 * controls).array().round().cast<float>() + 0.F;
            sum = checksum({reinterpret_cast<const char*>(coarse.data()), sizeof coarse}, sum);
        }
    }
    return sum;
}

void requireAlike(const Flight& flight, const Fit& fit) {
    if (flight.channels != fit.channels) {
        throw InputError(flight.name, "has other parts of the state, or other controls, than the logs that the model "
                                      "was fitted to; give a log with the same columns");
    }
    const Basis& basis = fit.basis();
    const auto familiar = [&](const Controls& controls) {
        return basis.scaled(controls).cwiseAbs().maxCoeff() < 2 * strangeControls;
    };
    if (std::ranges::none_of(flight.controls, familiar)) {
        const Controls& mean = basis.controlMean;
        throw InputError(
            flight.name,
            std::format("its controls never come near those that the model was fitted to, which are around {:.4g}, "
                        "{:.4g}, {:.4g} and {:.4g}; give a flight with the same controls, in the same units",
                        mean[0], mean[1], mean[2], mean[3]));
    }
}

Names problemsIn(const Logbook& logbook) {
    Names lines;
    for (const Finding& finding : logbook.findings) {
        if (finding.severity != Severity::Note) {
            lines.push_back(finding.flight + (finding.flight.empty() ? "" : ": ") + finding.text);
        }
    }
    return lines;
}

std::shared_ptr<const FlightData> dataOf(const Model& model, const Context& context) {
    const Learnt learnt = learntOf(model);
    auto data = std::make_shared<FlightData>();
    data->logbook = projectLogs(model.settings, model.seed, learnt.fit.basis().period, context);
    const auto columnsOf = [](const Names& resolved) {
        return resolved | std::views::filter([](const std::string& line) { return line.starts_with("log.columns."); }) |
               std::ranges::to<Names>();
    };
    if (model.settings.get<std::string>("log.frame") == "auto" && learnt.logs.frame == Frame::Enu &&
        data->logbook.flights.front().frame == Frame::Ned &&
        columnsOf(data->logbook.resolved) == columnsOf(learnt.logs.resolved)) {
        // Logs that do not show their frame are taken for north-east-down, but these are written like the model's own.
        Settings stated = model.settings;
        stated.set("log.frame", std::string("enu"));
        data->logbook = projectLogs(stated, model.seed, learnt.fit.basis().period, context);
    }
    context.throwIfStopped();
    data->simulated = model.settings.get<Paths>("data").empty();
    const std::vector<Flight>& flights = data->logbook.flights;
    if (model.otherData) {
        data->test = trainingPart(flights, {});
    } else {
        data->training = trainingPart(flights, learnt.logs.split);
        std::erase_if(data->training,
                      [&](const Flight& flight) { return !std::ranges::contains(learnt.logs.training, flight.name); });
        context.throwIfStopped();
        data->test = testPart(flights, learnt.logs.split);
        if (checksumOf(data->test) != learnt.logs.testChecksum) {
            throw InputError(
                "The test flights are no longer those that this run held out: the logs, or the settings that read or "
                "record them, have changed. Restore them, train anew, or score other logs with --data");
        }
    }
    for (const Flight& flight : data->test) {
        requireAlike(flight, learnt.fit);
    }
    return data;
}

std::vector<ModelName> modelNames() {
    return {{"hold", "Hold the state", false},
            {"constant_velocity", "Constant velocity", false},
            {"linear", "Linear"},
            {"local_no_hidden", "Local, no hidden variables"},
            {"local_no_priors", "Local, no priors"},
            {"local", "Local"},
            {"causal", "Causal"},
            {"refined", "Refined"}};
}

} // namespace kestrel::flight
