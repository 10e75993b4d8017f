#include "core/grasp/evaluation.h"

#include "core/engine/parallel.h"
#include "core/engine/statistics.h"
#include "core/grasp/settings.h"
#include "core/grasp/state/footprint.h"
#include "core/grasp/state/regions.h"
#include "core/grasp/study.h"

#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

namespace kestrel::grasp {

namespace {

/// Picks the next grasp, or gives up.
using Player = std::function<std::optional<Action>(const Situation&)>;

/// The columns of one player's scores.
enum Score : std::uint8_t { FirstAttempt, Retrieved, AttemptsIfRetrieved, Cleared, ScoreCount };
enum Entrant : std::uint8_t { Network, RandomBaseline, HeuristicBaseline, EntrantCount };

/// After those of all entrants.
constexpr int unburiedColumn = int{EntrantCount} * ScoreCount;

/// Whether other blocks cover more than a sliver of the target, seen from straight above.
bool isBuried(const Scene& scene) {
    constexpr double distance = 3;
    constexpr double sliver = 0.02;
    const Eigen::Vector3d center = scene.blocks.front().pose.translation();
    Viewpoint above;
    above.camera = {2000, 2000, 79.5, 79.5, {160, 160}};
    above.cameraToWorkspace = Eigen::Translation3d(center) * lookAtWorkspace(distance, 0, 0);
    Scene alone = scene;
    alone.blocks.resize(1);
    const cv::Mat1f own = castRays(alone, above).depth;
    const cv::Mat1b outline = own < distance + center.z() - lowestObject;
    return cv::countNonZero(outline & (castRays(scene, above).depth < own - 1e-4)) > sliver * cv::countNonZero(outline);
}

void playEpisode(const Rules& rules, Situation situation, const Player& player, std::span<double> scores,
                 const Context& context) {
    for (auto action = player(situation); action; action = player(situation)) {
        const Outcome outcome = rules.outcomeOf(situation.scene, situation.observation->map, *action, context);
        const int attempts = situation.attempts + 1;
        if (outcome.success()) {
            scores[FirstAttempt] = attempts == 1 ? 1 : 0;
            scores[Retrieved] = 1;
            scores[AttemptsIfRetrieved] = attempts;
        }
        scores[Cleared] += outcome.tookTarget() ? 0 : static_cast<double>(outcome.carried.size());
        auto next = attempts < rules.attempts ? rules.after(situation, *action, outcome) : std::nullopt;
        if (!next || !rules.goesOn(*next)) {
            return;
        }
        situation = std::move(*next);
    }
}

/// Aims at the target for as long as it can be seen. Where its aim has failed before, it takes the nearest angle that
/// has not.
Player baseline(int rotations, std::function<Action(const Footprint&)> aim) {
    return [rotations, aim = std::move(aim)](const Situation& situation) -> std::optional<Action> {
        const HeightMap& map = situation.observation->map;
        if (!showsTarget(map)) {
            return std::nullopt;
        }
        const QMaps memory{.values = std::vector<cv::Mat1f>(rotations), .cells = {}, .failed = situation.failed};
        Action action = aim(footprintOf(map));
        for (int turn = 1; turn < rotations && memory.repeats(action); ++turn) {
            action.rotation = (action.rotation + (turn % 2 == 1 ? turn : rotations - turn)) % rotations;
        }
        return action;
    };
}

} // namespace

Report evaluate(const Model& model, const Context& context) {
    const Policy policy = loadPolicy(model);
    const Rules rules = rulesOf(model.settings, context);
    const Outlook outlook = outlookOf(model.settings);
    const int rotations = rules.policy.rotations;
    const int scenes = model.settings.integer("eval.scenes");

    const auto scoreScene = [&](std::size_t index, std::size_t /*last*/, std::span<double> scores) {
        const Situation first = beginEpisode(rules.world, Random(model.seed, "evaluation scene", index), context);
        Random random(model.seed, "random baseline", index);
        const std::array<Player, EntrantCount> players{
            [&](const Situation& now) {
                return rules.best(rules.decide(policy, now, outlook, context), now.scene, context);
            },
            baseline(rotations,
                     [&](const Footprint& target) {
                         return Action{target.cells[random.below(target.cells.size())],
                                       static_cast<int>(random.below(rotations))};
                     }),
            baseline(rotations,
                     [&](const Footprint& target) { return Action{target.center, target.narrowRotation(rotations)}; })};
        std::ranges::fill(scores, 0);
        scores[unburiedColumn] = isBuried(first.scene) ? 0 : 1;
        for (std::size_t entrant = 0; entrant < players.size(); ++entrant) {

            playEpisode(rules, first, players[entrant], scores.subspan(entrant * ScoreCount, ScoreCount), context);
        }
    };
    constexpr int width = unburiedColumn + 1;
    const std::vector<double> scores = evaluateInBlocks(
        {.phase = "evaluate", .count = static_cast<std::size_t>(scenes), .width = width}, scoreScene, context);
    const auto table = Eigen::MatrixXd::Map(scores.data(), width, scenes);
    const Eigen::MatrixXd totals =
        table.topRows(unburiedColumn).rowwise().sum().reshaped(int{ScoreCount}, int{EntrantCount});

    const auto rates = [&](Entrant entrant) {
        const auto interval = [&](Score score) {
            const Range range = wilsonInterval(totals(score, entrant), scenes);
            return Report{range.low, range.high};
        };
        Report report{{"success_rate", totals(FirstAttempt, entrant) / scenes}, {"interval", interval(FirstAttempt)}};
        if (entrant == Network || rules.attempts > 1) {
            report["retrieved_rate"] = totals(Retrieved, entrant) / scenes;
        }
        if (rules.attempts > 1) {
            report["retrieved_interval"] = interval(Retrieved);
            const double retrieved = totals(Retrieved, entrant);
            report["mean_attempts"] =
                retrieved > 0 ? Report(totals(AttemptsIfRetrieved, entrant) / retrieved) : Report();
            report["mean_cleared"] = totals(Cleared, entrant) / scenes;
        }
        return report;
    };
    Report report{{"steps", model.step}, {"scenes", scenes}};
    report.update(rates(Network));
    if (const double unburied = table.row(unburiedColumn).sum();
        unburied > 0 && rules.world.scene.layout == Layout::Heap) {
        report["unburied"] = {{"scenes", std::lround(unburied)},
                              {"success_rate", table.row(unburiedColumn).dot(table.row(FirstAttempt)) / unburied}};
    }
    report["baselines"] = {{"random", rates(RandomBaseline)}, {"heuristic", rates(HeuristicBaseline)}};
    return report;
}

} // namespace kestrel::grasp
