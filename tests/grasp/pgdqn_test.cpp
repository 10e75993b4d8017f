#include "core/engine/parallel.h"
#include "core/engine/training.h"
#include "core/grasp/experiences.h"
#include "core/grasp/learning/safetensors.h"
#include "core/grasp/pgdqn.h"
#include "core/grasp/state/regions.h"
#include "core/grasp/study.h"
#include "core/io/file.h"
#include "tests/grasp/support/scenes.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include <thread>

using namespace kestrel;
using namespace kestrel::grasp;

namespace {

constexpr int wholeRun = 18;

/// Short lessons in a crowd, with a replay that soon fills.
Settings briefSettings(std::span<const char* const> more) {
    Settings settings(study().settings);
    for (const char* assignment :
         {"scene.attempts=3", "scene.spread=0.03", "learning.target_period=7", "learning.batch_size=4",
          "guidance.imitation=5", "replay.capacity=16", "validation.scenes=1"}) {
        settings.assign(assignment);
    }
    for (const char* assignment : more) {
        settings.assign(assignment);
    }
    return settings;
}

std::string checkpointOf(const Pgdqn& learner) {
    ArchiveWriter out;
    learner.saveCheckpoint(out);
    return std::move(out).take();
}

/// The checkpoint after the whole run, with the study made anew from a checkpoint every `stretch` attempts. `midway` is
/// assigned after 10.
std::string finalState(std::uint64_t seed, int threads, int stretch, std::span<const char* const> more,
                       const char* midway = "steps=18") {
    setThreadBudget(threads);
    const Settings settings = briefSettings(more);
    Settings later = settings;
    later.assign(midway);
    std::string state;
    for (int first = 0; first < wholeRun; first += stretch) {
        Pgdqn learner(settings, seed);
        if (first > 0) {
            ArchiveReader in(state, "checkpoint");
            learner.loadCheckpoint(in);
        }
        for (int index = first; index < first + stretch; ++index) {
            learner.step(index, index < 10 ? settings : later, {});
        }
        state = checkpointOf(learner);
    }
    return state;
}

} // namespace

class PgdqnTest : public QObject {
    Q_OBJECT

private slots:
    void aSeedGivesOneRun() {
        const std::string unbroken = finalState(1, 2, wholeRun, {});
        QVERIFY(finalState(1, 1, 3, {}) == unbroken);
        QVERIFY(finalState(2, 2, wholeRun, {}) != unbroken);

        const std::string steered = finalState(1, 2, wholeRun, {}, "scene.varied_share=1");
        QVERIFY(steered != unbroken && finalState(1, 1, 6, {}, "scene.varied_share=1") == steered);
    }

    void aStoppedStepLeavesNoTrace() {
        setThreadBudget(2);
        const Settings settings = briefSettings({});
        Pgdqn learner(settings, 1);
        int stops = 0;
        for (int index = 0, delay = 0; index < wholeRun;) {
            std::stop_source source;
            // Ever later, until the step gets through.
            const std::jthread stopper([&source, delay](const std::stop_token& done) {
                for (int waited = 0; waited < delay && !done.stop_requested(); ++waited) {
                    std::this_thread::sleep_for(std::chrono::milliseconds(1));
                }
                source.request_stop();
            });
            try {
                learner.step(index, settings, {source.get_token()});
                ++index;
                delay = index % 7;
            } catch (const Cancelled&) {
                ++stops;
                delay = 4 * delay + 4;
            }
        }
        QCOMPARE_GE(stops, wholeRun / 2);
        QVERIFY(checkpointOf(learner) == finalState(1, 2, wholeRun, {}));
    }

    void divergenceEndsTheRunBeforeAnythingHoldsIt() {
        // Each update multiplies the weights by about -9.
        const Settings settings = briefSettings(
            std::array{"learning.rate=1", "learning.weight_decay=10", "guidance.imitation=0", "learning.batches=1"});
        Pgdqn learner(settings, 1);
        try {
            for (int index = 0; index < wholeRun; ++index) {
                const StepResult result = learner.step(index, settings, {});
                QVERIFY(index == 0 || result.metrics[2] < 1e6);
                const HeightMap& map = static_cast<const Attempt&>(*result.snapshot).decision.observation->map;
                QVERIFY(std::isfinite(loadPolicy(modelOf(learner, settings, 1, index + 1)).qMaps(map).bestValue()));
            }
            QFAIL("It went on");
        } catch (const std::runtime_error& error) {
            VERIFY_CONTAINS(error.what(), "Learning diverged: the loss is");
        }
    }

    void aModelThatGivesNoNumbersIsNotScored() {
        Model model = test::trainedModel(0, 1);
        // The bias of the output.
        model.parameters.replace(model.parameters.size() - 4, 4, std::string_view("\0\0\xC0\x7F", 4));
        VERIFY_CONTAINS(test::refusal([&] { study().evaluate(model, {}); }), "diverged");
    }

    void theExportedNetworkHoldsItsWeightsAndItsQMaps() {
        const test::Scratch scratch;
        const Model model = test::trainedModel(2, 1);
        writeAtomically(scratch / "network", study().exports.at(0).write(model));
        const SafetensorsFile file(scratch / "network");
        ArchiveReader stored(model.parameters, "model");
        for (const std::string layer :
             {"fine", "reduce", "coarse", "wide", "up_to_fine", "up_to_full", "shape", "profile", "hidden", "output"}) {
            for (const char* part : {".weight", ".bias"}) {
                const FloatTensor tensor = file.read(layer + part);
                std::vector<float> values(tensor.values.size());
                stored.getArray<float>(values);
                QVERIFY(tensor.values == values);
            }
        }
        QVERIFY(file.read("up_to_fine.weight").shape == std::vector<std::int64_t>({16, 8, 4, 4}));

        FloatTensor scene = file.read("example.map");
        const auto plane = [](FloatTensor& tensor, int index) {
            return cv::Mat1f(mapCells, mapCells, &tensor.values.at(index * mapCells * mapCells));
        };
        HeightMap map{plane(scene, 0), {}, plane(scene, 1) > 0};
        map.height.setTo(unmeasured, map.height == -1);
        QVERIFY(showsTarget(map));
        cv::Mat1f expected = loadPolicy(model).qMaps(map, Coverage::Workspace).values.at(5);
        cv::patchNaNs(expected);
        FloatTensor q = file.read("example.q");
        QCOMPARE(cv::norm(plane(q, 5), expected, cv::NORM_INF), 0.0);
    }

    void aRunThatClearsResumesAsIfUnbroken() {
        const std::array heaps{"clearing.enabled=true", "scene.layout=heap",     "scene.blocks=8",
                               "gripper.openings=2",    "scene.mixed_share=0.5", "guidance.share=0"};
        QVERIFY(finalState(1, 1, 3, heaps) == finalState(1, 2, wholeRun, heaps));
    }

    void plainDqnGraspsAnywhere() {
        Settings settings(study().settings);
        for (const char* part : {"guidance.enabled", "replay.prioritized", "replay.hindsight"}) {
            settings.set(part, false);
        }
        settings.assign("validation.scenes=0");
        settings.assign("learning.batch_size=4");
        Pgdqn learner(settings, 1);
        int faraway = 0;
        for (int index = 0; index < 6; ++index) {
            const auto attempt = std::static_pointer_cast<const Attempt>(learner.step(index, settings, {}).snapshot);
            QVERIFY(attempt->chooser != Chooser::Guidance);
            const Eigen::Vector3d offset =
                attempt->decision.grasp->position - attempt->scene.blocks[0].pose.translation();
            faraway += offset.norm() > 0.1 ? 1 : 0;
        }
        QCOMPARE_GE(faraway, 2);
    }

    void aFailureIsNotRepeatedUntilTheSceneChanges() {
        const Rules rules{.attempts = 8};
        const Policy policy = loadPolicy(test::trainedModel(0, 1));
        // Too wide for the fingers, which land on it and move nothing.
        Situation situation = look({}, test::sceneOf({test::blockAt(0, 0, {0.2, 0.2, 0.03})}), 1, 0);
        std::vector<Action> tried;
        while (tried.size() < 4) {
            Decision decision = rules.decide(policy, situation, {});
            std::erase_if(decision.q.cells, [](cv::Point cell) { return cellCenter(cell).norm() > 0.006; });
            const Action action = rules.best(decision, situation.scene).value();
            QVERIFY(std::ranges::none_of(tried, [&](Action before) {
                return before.rotation == action.rotation && cv::norm(before.cell - action.cell) <= 4;
            }));
            tried.push_back(action);
            situation =
                rules.after(situation, action, rules.outcomeOf(situation.scene, situation.observation->map, action))
                    .value();
            QCOMPARE(situation.failed.size(), tried.size());
        }
        const Outcome moved{.end = test::sceneOf({test::blockAt(0.08, 0, {0.2, 0.2, 0.03})})};
        QVERIFY(rules.after(situation, tried.front(), moved).value().failed.empty());
    }

    void aSmallTargetAlwaysHasAGraspLeft() {
        Settings settings(study().settings);
        for (const char* assignment :
             {"rotations=1", "scene.attempts=20", "scene.blocks=1", "scene.length=[0.02, 0.02]",
              "scene.width=[0.012, 0.013]", "gripper.force=1", "gripper.friction=0.05", "scene.varied_share=0",
              "validation.scenes=0", "learning.batch_size=2"}) {
            settings.assign(assignment);
        }
        Pgdqn learner(settings, 1);
        int longest = 0;
        for (int index = 0; index < 40; ++index) {
            const auto attempt = std::static_pointer_cast<const Attempt>(learner.step(index, settings, {}).snapshot);
            QVERIFY(!std::ranges::contains(attempt->decision.q.failed, *attempt->decision.action));
            longest = std::max(longest, attempt->tryNumber);
        }
        QCOMPARE_GE(longest, 10);
    }

    void discountingTeachesItToClear() {
        const Eigen::Vector3d size(0.07, 0.03, 0.03);
        // The blue block lies across the target and covers most of it.
        const Scene scene = test::sceneOf(
            {test::blockAt(0, 0, {0.05, 0.03, 0.02}), test::blockAt(0.012, 0, size, test::blue, M_PI / 2, 0.02)});
        const Rules rules{.policy = {.network = {.outputs = OutputCount}, .clearing = true}, .attempts = 3};
        const Situation covered = look({}, scene, 1, 0);
        const Action onBlue{cellAt(0.012, 0), 0};
        const Action onTarget{cellAt(-0.016, 0), 3};
        const Outcome cleared = rules.outcomeOf(scene, covered.observation->map, onBlue);
        QVERIFY(cleared.lifted == 1U);
        const Situation free = rules.after(covered, onBlue, cleared).value();

        Learner learner({rules.policy}, 1);
        const auto teach = [&](const Experience& experience) {
            learner.remember(learner.digest(experience));
            for (int round = 0; round < 25; ++round) {
                Random random(1, "lesson", round);
                learner.learn({.batchSize = 8}, random);
                learner.average(0.3);
            }
            learner.refreshTarget();
        };
        teach({free.observation->map, {cellAt(0, 0), 3}, 1});
        teach({covered.observation->map, onTarget, 0});
        teach(experienceOf(rules, covered, onBlue, cleared, free));
        const auto worth = [&](double discount, Action action) {
            return rules.decide(learner.policy(), covered, {.discount = discount}).q.at(action);
        };
        QCOMPARE_GT(worth(0.8, onBlue), 0.6F);
        QCOMPARE_GT(worth(0.8, onBlue), worth(0.8, onTarget) + 0.3F);
        QCOMPARE_LT(worth(0, onBlue), 0.15F);

        Situation last = covered;
        last.attempts = 2;
        QVERIFY(std::isnan(rules.decide(learner.policy(), last, {}).q.at({cellAt(0.016, 0), 0})));
    }

    void layoutsAreWhatTheySay() {
        WorldSpec world{.scene = {.layout = Layout::Packed, .blocks = 10, .spread = 0.04}, .hiddenTargets = true};
        const Scene packed = beginEpisode(world, Random(1, "layout")).scene;
        for (const Block& block : packed.blocks) {
            QCOMPARE_LT(std::abs(block.pose.translation().z() - block.size.z() / 2), 0.001);
            QVERIFY(std::ranges::any_of(packed.blocks, [&](const Block& other) {
                const double apart = std::abs((block.pose.inverse() * other.pose.translation()).y());
                return std::abs(apart - (block.size.y() + other.size.y()) / 2) < 0.001;
            }));
        }
        world.scene = {.layout = Layout::Hidden, .blocks = 20, .spread = 0.04};
        const Situation hidden = beginEpisode(world, Random(1, "layout"));
        QVERIFY(!showsTarget(hidden.observation->map));
        QVERIFY(Rules({.policy = {.clearing = true}, .attempts = 8}).goesOn(hidden));
        QVERIFY(!Rules({.attempts = 8}).goesOn(hidden));
    }

    void validationLeavesLearningAlone() {
        const auto firstSteps = [](const char* assignment) {
            const Settings settings = briefSettings(std::array{assignment});
            Pgdqn learner(settings, 1);
            std::vector<bool> validated(6);
            for (int index = 0; index < 6; ++index) {
                validated[index] = std::isfinite(learner.step(index, settings, {}).metrics[1]);
            }
            return std::pair(validated, checkpointOf(learner));
        };
        const auto [with, state] = firstSteps("validation.scenes=4");
        QVERIFY(with == std::vector({true, false, false, false, false, false}));
        QVERIFY(firstSteps("validation.scenes=0") == std::pair(std::vector(6, false), state));
    }

    void learnsToBeatBothBaselines() {
        const auto evaluate = [](Model model, std::int64_t scenes) {
            model.settings.set("eval.scenes", scenes);
            return study().evaluate(model, {});
        };
        const Model trained = test::trainedModel(150, 11);
        const Report before = evaluate(test::trainedModel(0, 11), 15);
        const Report after = evaluate(trained, 100);
        const auto rate = [](const Report& report) { return report.at("success_rate").get<double>(); };
        QCOMPARE_LT(rate(before), 0.75);
        QCOMPARE_GT(rate(after), 0.89);
        QCOMPARE_GT(rate(after), rate(after["baselines"]["heuristic"]));
        QCOMPARE_GT(rate(after["baselines"]["heuristic"]), rate(after["baselines"]["random"]));
        QVERIFY(before["baselines"] == evaluate(trained, 15)["baselines"]);
    }

    void hindsightRewardsTheBlockThatWasLifted() {
        const Eigen::Vector3d size(0.08, 0.03, 0.03);
        const Situation situation =
            look({}, test::sceneOf({test::blockAt(0.1, 0, size), test::blockAt(-0.05, 0, size, test::blue)}), 1, 0);
        const Action onBlue{cellAt(-0.05, 0), 3};
        const Rules rules;
        const Outcome outcome = rules.outcomeOf(situation.scene, situation.observation->map, onBlue);
        QVERIFY(!outcome.success());
        Random random(1, "hindsight");
        const Experience relabelled = inHindsight(rules, situation, onBlue, outcome, random).value();
        QCOMPARE(relabelled.reward, 1.0F);
        QVERIFY(cv::hasNonZero(relabelled.state.target.colRange(0, mapCells / 2)));
        QVERIFY(!cv::hasNonZero(relabelled.state.target.colRange(mapCells / 2, mapCells)));
    }
};

QTEST_APPLESS_MAIN(PgdqnTest)
#include "pgdqn_test.moc"
