#include "core/grasp/evaluation.h"

#include "core/engine/parallel.h"
#include "core/engine/statistics.h"
#include "core/grasp/attempt.h"
#include "core/grasp/settings.h"
#include "core/grasp/state/footprint.h"
#include "core/grasp/study.h"

#include <nlohmann/json.hpp>

namespace kestrel::grasp {

namespace {

enum Score : std::uint8_t { FirstAttempt, Retrieved, RandomBaseline, HeuristicBaseline, ScoreCount };

Outcome tryAction(const Situation& situation, Action action, const PolicySpec& spec) {
    return outcomeOf(action, situation.scene, situation.observation->map, spec);
}

/// The number of the attempt that lifted the target, or 0 if none of those allowed did.
int retrieve(Situation situation, const Policy& policy, const WorldSpec& world, int allowed) {
    for (int attempt = 1; situation.showsTarget(); ++attempt) {
        const Outcome outcome =
            tryAction(situation, policy.qMaps(situation.observation->map).best().value(), policy.spec());
        if (outcome.success()) {
            return attempt;
        }
        if (attempt == allowed || !outcome.after) {
            break;
        }
        situation = look(world, *outcome.after, situation.key, attempt);
    }
    return 0;
}

} // namespace

Report evaluate(const Model& model, const Context& context) {
    const Policy policy = loadPolicy(model);
    const PolicySpec& spec = policy.spec();
    const WorldSpec world = worldOf(model.settings, Purpose::Evaluation);
    const int scenes = model.settings.integer("eval.scenes");

    const auto scoreScene = [&](std::size_t index, std::size_t /*last*/, std::span<double> scores) {
        const Situation situation = beginEpisode(world, Random(model.seed, "evaluation scene", index));
        const int attempts = retrieve(situation, policy, world, model.settings.integer("scene.attempts"));
        scores[FirstAttempt] = attempts == 1 ? 1 : 0;
        scores[Retrieved] = attempts > 0 ? 1 : 0;

        const Footprint target = footprintOf(situation.observation->map);
        Random random(model.seed, "random baseline", index);
        const Action any{target.cells[random.below(target.cells.size())],
                         static_cast<int>(random.below(spec.rotations))};
        scores[RandomBaseline] = tryAction(situation, any, spec).success() ? 1 : 0;
        scores[HeuristicBaseline] =
            tryAction(situation, {target.center, target.narrowRotation(spec.rotations)}, spec).success() ? 1 : 0;
    };
    const std::vector<double> scores = evaluateInBlocks(
        {.phase = "evaluate", .count = static_cast<std::size_t>(scenes), .width = ScoreCount}, scoreScene, context);
    const Eigen::VectorXd totals = Eigen::MatrixXd::Map(scores.data(), ScoreCount, scenes).rowwise().sum();

    const auto rate = [&](Score score) {
        const Range interval = wilsonInterval(totals[score], scenes);
        return Report{{"success_rate", totals[score] / scenes}, {"interval", {interval.low, interval.high}}};
    };
    Report report{{"steps", model.step}, {"scenes", scenes}};
    report.update(rate(FirstAttempt));
    report["retrieved_rate"] = totals[Retrieved] / scenes;
    report["baselines"] = {{"random", rate(RandomBaseline)}, {"heuristic", rate(HeuristicBaseline)}};
    return report;
}

} // namespace kestrel::grasp
