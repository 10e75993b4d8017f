#include "core/flight/model_fitting.h"

#include "core/flight/settings.h"
#include "core/flight/study.h"
#include "core/io/text.h"

#include <ranges>

namespace kestrel::flight {

ModelFitting::ModelFitting(const Settings& settings, std::uint64_t seed, const Context& context) {
    {
        const Logbook logbook = projectLogs(settings, seed, std::nullopt, context);
        logs_.split = chooseSplit(logbook.flights, settings.real("split.test"));
        logs_.resolved = logbook.resolved;
        context.throwIfStopped();
        logs_.testChecksum = checksumOf(testPart(logbook.flights, logs_.split));
        context.throwIfStopped();
        training_ = trainingPart(logbook.flights, logs_.split);
        remarks_ = problemsIn(logbook);
    }
    context.throwIfStopped();
    identification_ = std::make_unique<Identification>(training_, fitOptionsOf(settings), seed, context);
    logs_.frame = training_.front().frame;
    logs_.controlNames = training_.front().controlNames;
    logs_.training = training_ | std::views::transform(&Flight::name) | std::ranges::to<Names>();
    for (const auto& [name, model] : std::views::zip(modelNames(), fit().models)) {
        if (!model.validation.allFinite()) {
            remarks_.push_back("The model " + name.name +
                               " is unstable: its predictions diverge, so it is never the best");
        }
    }
    remarks_.push_back("Training on " + join(logs_.training, ", "));
    if (!logs_.split.flights.empty()) {
        remarks_.push_back((logs_.split.firstRow > 0 ? "Testing on the end of " : "Testing on ") +
                           join(logs_.split.flights, ", "));
    }
}

std::vector<MetricSpec> ModelFitting::describeMetrics() {
    const auto error = [](const std::string& name, const std::string& label, const std::string& unit) {
        return MetricSpec{
            .name = name, .label = label, .plot = label, .unit = unit, .applies = [](const Settings& settings) {
                return !hasTask(settings);
            }};
    };
    return {error("position_error", "Position error", "m"), error("velocity_error", "Velocity error", "m/s"),
            error("attitude_error", "Attitude error", "rad"), error("rate_error", "Rate error", "rad/s")};
}

StepResult ModelFitting::step(std::int64_t index, const Settings& settings, const Context& context) {
    ArchiveWriter before;
    saveCheckpoint(before);
    PerQuantity errors;
    try {
        errors = identification_->refine(index, context);
        if (index % 20 == 4 || index + 1 == settings.integer("steps")) {
            identification_->calibrate(context);
        }
    } catch (const Cancelled&) {
        const std::string bytes = std::move(before).take();
        ArchiveReader in(bytes, "the state before a cancelled step");
        loadCheckpoint(in);
        throw;
    }
    const PerQuantity shown =
        (quantitiesIn(fit().channels) > 0).select(errors, std::numeric_limits<double>::quiet_NaN());
    std::vector metrics(shown.begin(), shown.end());
    metrics.resize(study().metrics.size(), std::numeric_limits<double>::quiet_NaN());
    return {.metrics = std::move(metrics), .log = index == 0 ? remarks_ : Names()};
}

} // namespace kestrel::flight
