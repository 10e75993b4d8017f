#include "core/grasp/study.h"

#include "core/grasp/evaluation.h"
#include "core/grasp/learning/network_export.h"
#include "core/grasp/pgdqn.h"
#include "core/grasp/predict_command.h"
#include "core/grasp/settings.h"

#include <nlohmann/json.hpp>

namespace kestrel::grasp {

namespace {

/// The same for every model of a run.
Situation previewScene(const Rules& rules, const Model& model, const Context& context = {}) {
    return beginEpisode(rules.world, Random(model.seed, "preview scene"), context);
}

std::shared_ptr<const Snapshot> preview(const Model& model, const Context& context) {
    const Rules rules = rulesOf(model.settings, context);
    const Situation situation = previewScene(rules, model, context);
    const Decision decision = rules.decide(loadPolicy(model), situation, outlookOf(model.settings), context);
    const Action best = rules.best(decision, situation.scene, context).value();
    auto attempt = std::make_shared<Attempt>(rules.attempt(situation, decision, best, Chooser::BestQ, context));
    attempt->number = model.step;
    return attempt;
}

std::string exportSafetensors(Model model) {
    // The example's Q-maps are for checking other code against, so they get full precision.
    model.settings.set("densenet.bf16", false);
    model.settings.set("device", std::string("cpu"));
    // It needs neither the user's meshes nor their robot, which may be gone.
    const Rules plain = rulesOf(Settings(study().settings));
    return exportNetwork(loadPolicy(model), model.step, previewScene(plain, model).observation->map);
}

} // namespace

const StudyInfo& study() {
    static const StudyInfo info{
        .name = "grasp",
        .stepName = "attempts",
        .settings = describeSettings(),
        .metrics = Pgdqn::describeMetrics(),
        .headlines = {"success_rate", "retrieved_rate"},
        .modelPeriod = 10,
        .predictOptions = describePredictOptions(),
        .create = [](const Settings& settings, std::uint64_t seed,
                     const Context& context) { return std::make_unique<Pgdqn>(settings, seed, context); },
        .preview = preview,
        .evaluate = evaluate,
        .predict = predictFromArguments,
        .exports = {{"safetensors", "network.safetensors", exportSafetensors}},
        .modules = {"torch"},
    };
    return info;
}

Policy loadPolicy(const Model& model) {
    ArchiveReader in(model.parameters, "the run's model");
    return {policyOf(model.settings), in};
}

} // namespace kestrel::grasp
