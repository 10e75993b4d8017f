#include "core/navigation/study.h"

#include "core/engine/setting_specs.h"
#include "core/io/error.h"
#include "core/navigation/gantry/gantry.h"
#include "core/navigation/khepera/evaluation.h"
#include "core/navigation/khepera/evolution.h"
#include "core/navigation/khepera/export_c.h"
#include "core/navigation/khepera/settings.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace kestrel::navigation {

namespace {

/// One robot's part of the study.
struct Branch {
    std::string name;
    bool (*chosen)(const Settings&);
    std::vector<SettingSpec> settings;
    std::vector<MetricSpec> metrics;
    std::unique_ptr<Study> (*create)(const Settings&, std::uint64_t, const Context&);
    std::shared_ptr<const Snapshot> (*preview)(const Model&);
    Report (*evaluate)(const Model&, const Context&);
    std::string (*exportC)(const Model&);
};

template <RobotKind Kind>
bool is(const Settings& settings) {
    return robotOf(settings) == Kind;
}

const std::vector<Branch>& branches() {
    static const std::vector<Branch> all{
        {"khepera", is<RobotKind::Khepera>, khepera::describeSettings(), khepera::Evolution::describeMetrics(),
         [](const Settings& settings, std::uint64_t seed, const Context&) -> std::unique_ptr<Study> {
             return std::make_unique<khepera::Evolution>(settings, seed);
         },
         khepera::preview, khepera::evaluate,
         [](const Model& model) { return khepera::exportC(khepera::weightsOf(model)); }},
        {"gantry", is<RobotKind::Gantry>, gantry::describeSettings(), gantry::describeMetrics(), gantry::create,
         gantry::preview, gantry::evaluate, gantry::exportC},
    };
    return all;
}

const Branch& branchOf(const Settings& settings) {
    return *std::ranges::find_if(branches(), [&](const Branch& branch) { return branch.chosen(settings); });
}

std::vector<SettingSpec> describeSettings() {
    using namespace specs;
    std::vector<SettingSpec> all{
        choice("robot", {"khepera", "gantry"},
               "The Khepera avoids obstacles by infrared; the gantry robot finds shapes with a camera."),
        live(whole("steps", 60, {1, 1e6}, "generations", "How long to evolve."))};
    all.append_range(describeArena());
    for (const Branch& branch : branches()) {
        all.append_range(branch.settings);
    }
    Names arenas = presetNames();
    arenas.insert(arenas.begin(), "own");
    all.push_back(live(whole("eval.starts", 1000, {1, 100'000}, "", "Random starts that a controller is scored on.")));
    all.push_back(live(real("eval.duration", 60.0, {1, 3600}, "s", "How long a Khepera drives from each of them.")));
    all.push_back(
        live(choice("eval.arena", arenas, "Where a Khepera is scored: in the run's own arena, or in a preset.")));
    return all;
}

/// Robots share the metrics that they give the same name.
std::vector<MetricSpec> describeMetrics() {
    std::vector<MetricSpec> all;
    for (const Branch& branch : branches()) {
        for (const MetricSpec& metric : branch.metrics) {
            if (const auto known = std::ranges::find(all, metric.name, &MetricSpec::name); known != all.end()) {
                known->applies = nullptr;
            } else {
                all.push_back(metric);
                all.back().applies = branch.chosen;
            }
        }
    }
    return all;
}

/// A robot's learner, with its metrics in their places among all the study's.
class Navigation : public Study {
public:
    Navigation(const Settings& settings, std::uint64_t seed, const Context& context)
        : branch_(branchOf(settings)), learner_(branch_.create(settings, seed, context)) {}

    StepResult step(std::int64_t index, const Settings& settings, const Context& context) override {
        StepResult result = learner_->step(index, settings, context);
        std::vector<double> values;
        for (const MetricSpec& metric : study().metrics) {
            const auto own = std::ranges::find(branch_.metrics, metric.name, &MetricSpec::name);
            values.push_back(own == branch_.metrics.end() ? std::numeric_limits<double>::quiet_NaN()
                                                          : result.metrics[own - branch_.metrics.begin()]);
        }
        result.metrics = std::move(values);
        return result;
    }

    void saveCheckpoint(ArchiveWriter& out) const override { learner_->saveCheckpoint(out); }
    void loadCheckpoint(ArchiveReader& in) override { learner_->loadCheckpoint(in); }
    void saveModel(ArchiveWriter& out) const override { learner_->saveModel(out); }

private:
    const Branch& branch_;
    std::unique_ptr<Study> learner_;
};

} // namespace

const StudyInfo& study() {
    static const StudyInfo info{
        .name = "navigation",
        .stepName = "generations",
        .settings = describeSettings(),
        .metrics = describeMetrics(),
        .modelPeriod = 10,
        .create = [](const Settings& settings, std::uint64_t seed,
                     const Context& context) { return std::make_unique<Navigation>(settings, seed, context); },
        .preview = [](const Model& model) { return branchOf(model.settings).preview(model); },
        .evaluate = [](const Model& model,
                       const Context& context) { return branchOf(model.settings).evaluate(model, context); },
        .predict = [](const Model&, const PredictArguments&, const Context&) -> Report {
            throw InputError("A navigation run has nothing to predict. `kestrel eval` scores its controller, and "
                             "`kestrel export --format c` writes it for your robot");
        },
        .exports = {{"c", "controller.h", [](const Model& model) { return branchOf(model.settings).exportC(model); }}},
    };
    return info;
}

RobotKind robotOf(const Settings& settings) {
    return settings.get<std::string>("robot") == "gantry" ? RobotKind::Gantry : RobotKind::Khepera;
}

} // namespace kestrel::navigation
