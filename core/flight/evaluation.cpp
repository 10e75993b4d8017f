#include "core/flight/evaluation.h"

#include "core/engine/parallel.h"
#include "core/flight/model/identification.h"
#include "core/flight/policy_report.h"
#include "core/flight/prediction.h"
#include "core/io/error.h"

#include <nlohmann/json.hpp>

#include <format>
#include <ranges>

namespace kestrel::flight {

namespace {

Report reportOf(const PerQuantity& errors, const Channels& channels) {
    Report report;
    for (const auto& [index, name] : std::views::enumerate(std::array{"position", "velocity", "attitude", "rate"})) {
        report[name] = quantitiesIn(channels)[index] > 0 && errors.allFinite() ? Report(errors[index]) : Report();
    }
    return report;
}

/// Local regression with nothing cached, beside the cached local models on the same few starts.
Report compareWithExact(const Model& model, const Fit& fit, const FlightData& data, std::size_t steps,
                        const Context& context) {

    if (model.otherData) {
        throw InputError("eval.exact needs the run's own logs, so it cannot go with --data");
    }
    const FittedModel& local = fit[Method::Local];
    const ExactRegression exact(Transitions(fit.basis(), fittedPiecesOf(data.training, steps)),
                                structureOf(fit.basis(), fit.channels, model.settings.get<Names>("model.structure")),
                                local.kernel, local.ridge);
    const std::vector<Start> starts =
        startsIn(fit.basis(), piecesOf(data.test), steps, model.settings.integer("eval.exact"));
    const std::vector<double> distances = evaluateInBlocks(
        {"exact regression", starts.size(), 1, 4},
        [&](std::size_t index, std::size_t, std::span<double> results) {
            PerQuantity::Map(results.data()) =
                errorOf(exact.predict(starts[index], steps), starts[index], steps).colwise().norm();
        },
        context);
    ErrorSums cached(steps);
    cached.add(local.dynamics, starts, steps);
    const auto count = static_cast<Eigen::Index>(starts.size());
    return {{"starts", count},
            {"exact", reportOf(Eigen::Array4Xd::Map(distances.data(), 4, count).rowwise().mean(), fit.channels)},
            {"cached", reportOf(cached.last(), fit.channels)}};
}

Report reportOnModels(const Model& model, const Fit& fit, const Context& context) {
    const auto data = dataOf(model, context);
    // Between two steps, errors are interpolated.
    const double horizon = model.settings.real("horizon");
    const double ahead = horizon / fit.basis().period;
    const auto steps = static_cast<std::size_t>(std::max(1.0, std::ceil(ahead - 1e-3)));
    const double early = static_cast<double>(steps) - ahead;
    const std::vector<ModelName> names = modelNames();

    Report models;
    Names diverged;
    double starts = 0;
    for (std::size_t index = 0; index < names.size(); ++index) {
        context.report({"predicting", static_cast<std::int64_t>(index), static_cast<std::int64_t>(names.size())});
        const auto sumsAt = [&](std::size_t step) {
            return errorsOn(fit.models[index].dynamics, piecesOf(data->test), step, step, context);
        };
        const ErrorSums sums = sumsAt(steps);
        PerQuantity errors = sums.last();
        if (early > 1e-3) {
            errors += early * ((steps > 1 ? sumsAt(steps - 1).last() : PerQuantity::Zero()) - errors);
        }
        models[names[index].name] = reportOf(errors, fit.channels);
        if (!errors.allFinite()) {
            diverged.push_back(names[index].name);
        }
        starts = sums.counts.tail<1>()[0];
    }
    if (starts == 0) {
        throw InputError(std::format("No held-out flight has {} s of unbroken, airborne flight. Give other logs with "
                                     "--data, or train with a larger split.test",
                                     horizon));
    }
    const auto best = static_cast<std::size_t>(fit.best());
    models["best"] = models[names[best].name];

    Report report{{"horizon", horizon},
                  {"test_flights", data->test | std::views::transform(&Flight::name) | std::ranges::to<Names>()},
                  {"starts", static_cast<std::int64_t>(starts)},
                  {"best", names[best].name},
                  {"models", models},
                  {"inside_bands", Inspection(model).errors(best, data->test, steps, true, context).insideAll.back()}};
    if (!diverged.empty()) {
        report["diverged"] = diverged;
    }
    if (const auto hover = trimOf(fit)) {
        report["trim"] = {{"roll", hover->roll},
                          {"pitch", hover->pitch},
                          {"controls", std::vector(hover->controls.begin(), hover->controls.end())}};
    }
    if (model.settings.integer("eval.exact") > 0) {
        report["local_regression"] = compareWithExact(model, fit, *data, steps, context);
    }
    if (const Names problems = problemsIn(data->logbook); !problems.empty()) {
        report["health"] = problems;
    }
    return report;
}

} // namespace

Report evaluate(const Model& model, const Context& context) {
    const auto learnt = std::make_shared<const Learnt>(learntOf(model));
    Report report{{"steps", model.step}};
    if (!learnt->policies.empty()) {
        report.update(
            reportOn(Trials(learnt, model.settings, model.seed), model.settings.integer("eval.flights"), context));
    }
    // A policy may be tried in a simulator with other gusts, which would not record the test flights again.
    const auto sameFlights = [&] {
        return checksumOf(testPart(projectLogs(model.settings, model.seed, {}, context).flights, learnt->logs.split)) ==
               learnt->logs.testChecksum;
    };
    if (learnt->policies.empty() || model.otherData ||
        (!learnt->logs.split.flights.empty() && (!model.settings.get<Paths>("data").empty() || sameFlights()))) {
        report.update(reportOnModels(model, learnt->fit, context));
    }
    return report;
}

} // namespace kestrel::flight
