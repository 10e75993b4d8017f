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
#include <format>

namespace kestrel::navigation {

namespace {

/// One robot's part of the study.
struct Branch {
    std::string name;
    /// As it stands in a sentence.
    std::string title;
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
        {"khepera", "Khepera", is<RobotKind::Khepera>, khepera::describeSettings(),
         khepera::Evolution::describeMetrics(),
         [](const Settings& settings, std::uint64_t seed, const Context&) -> std::unique_ptr<Study> {
             return std::make_unique<khepera::Evolution>(settings, seed);
         },
         khepera::preview, khepera::evaluate,
         [](const Model& model) {
             const char* const remark =
                 khepera::handSetWeights(model.settings) ? "/* These weights were set by hand, not evolved. */\n" : "";
             return remark + khepera::exportC(khepera::weightsOf(model));
         }},
        {"gantry", "gantry robot", is<RobotKind::Gantry>, gantry::describeSettings(), gantry::describeMetrics(),
         gantry::create, gantry::preview, gantry::evaluate, gantry::exportC},
    };
    return all;
}

const Branch& branchOf(const Settings& settings) {
    return *std::ranges::find_if(branches(), [&](const Branch& branch) { return branch.chosen(settings); });
}

bool canRead(const Branch& branch, const Model& model) {
    try {
        return branch.preview(model) != nullptr;
    } catch (const InputError&) {
        return false;
    }
}

/// Throws InputError if `robot` was changed after the model was made.
const Branch& branchOf(const Model& model) {
    const Branch& chosen = branchOf(model.settings);
    for (const Branch& other : branches()) {
        if (!canRead(chosen, model) && canRead(other, model)) {
            throw InputError(std::format("This run evolved a {}, whose controller cannot drive a {}; train a new run "
                                         "with robot={}",
                                         other.title, chosen.title, chosen.name));
        }
    }
    return chosen;
}

/// The default budget suits the Khepera. A short one that was chosen stands, since a run can be carried on.
void checkBudget(const Settings& settings) {
    const int steps = settings.integer("steps");
    if (robotOf(settings) == RobotKind::Gantry && settings.value("steps") == settings.spec("steps").defaultValue &&
        gantry::stageAt(steps - 1, settings) != gantry::Stage::Shapes) {
        throw InputError(std::format(
            "The gantry robot first meets the triangle after {} generations, and steps is at its default of {}. Set "
            "steps to 600, as in the sample gantry-shapes",
            settings.integer("gantry.large_steps") + settings.integer("gantry.small_steps"), steps));
    }
}

bool hasHandSetWeights(const Settings& settings) {
    return robotOf(settings) == RobotKind::Khepera && khepera::handSetWeights(settings);
}

std::vector<SettingSpec> describeSettings() {
    using namespace specs;
    std::vector<SettingSpec> all{
        choice("robot", {"khepera", "gantry"},
               "The Khepera avoids obstacles by infrared; the gantry robot finds shapes with a camera."),
        live(whole("steps", 60, {1, 1e6}, "generations", "How long to evolve. The gantry robot needs about 600."))};
    all.append_range(describeArena());
    for (const Branch& branch : branches()) {
        for (const SettingSpec& spec : branch.settings) {
            all.emplace_back(spec).help += std::format(" For the {} only.", branch.title);
            all.back().applies = branch.chosen;
        }
    }
    Names arenas = presetNames();
    arenas.insert(arenas.begin(), "own");
    all.push_back(live(whole("eval.starts", 1000, {1, 100'000}, "", "Random starts that a controller is scored on.")));
    all.push_back(live(real("eval.duration", 60.0, {1, 3600}, "s",
                            "How long a Khepera drives from each of them. For the Khepera only.")));
    all.push_back(
        live(choice("eval.arena", arenas,
                    "Where a Khepera is scored: in the run's own arena, or in a preset. For the Khepera only.")));
    applyOnlyIf(all, {"eval.duration", "eval.arena"}, [](const Settings& settings) {
        // The gantry robot's evaluation refuses other values, so they must stay within reach.
        const auto changed = [&](const char* name) { return settings.value(name) != settings.spec(name).defaultValue; };
        return is<RobotKind::Khepera>(settings) || changed("eval.duration") || changed("eval.arena");
    });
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
        : branch_(branchOf(settings)), learner_(branch_.create(settings, seed, context)),
          madeWithWeights_(hasHandSetWeights(settings)) {
        checkBudget(settings);
    }

    StepResult step(std::int64_t index, const Settings& settings, const Context& context) override {
        // Not refused sooner, because the window shows such a run driving. It drops weights that were set later.
        if (index == 0 && madeWithWeights_ && hasHandSetWeights(settings)) {
            throw InputError("khepera.weights holds weights set by hand, which would hide the evolved controller. To "
                             "train, empty it: press Evolved in the Weights panel, or add --set khepera.weights=null");
        }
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
    bool madeWithWeights_;
};

} // namespace

const StudyInfo& study() {
    static const StudyInfo info{
        .name = "navigation",
        .stepName = "generations",
        .settings = describeSettings(),
        .metrics = describeMetrics(),
        .headlines = {"success_rate", "fitness", "collision_free_rate"},
        .modelPeriod = 1,
        .create = [](const Settings& settings, std::uint64_t seed,
                     const Context& context) { return std::make_unique<Navigation>(settings, seed, context); },
        .preview = [](const Model& model, const Context&) { return branchOf(model.settings).preview(model); },
        .evaluate = [](const Model& model, const Context& context) { return branchOf(model).evaluate(model, context); },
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
