#include "core/engine/parallel.h"
#include "core/engine/training.h"
#include "core/navigation/gantry/evolution.h"
#include "core/navigation/gantry/robot.h"
#include "core/navigation/study.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <ranges>

using namespace kestrel;
using namespace kestrel::navigation;
using namespace kestrel::navigation::gantry;

namespace {

Settings settingsWith(std::initializer_list<std::string_view> assignments) {
    Settings settings(study().settings);
    settings.assign("robot=gantry");
    settings.assign("arena.preset=gantry");
    for (const std::string_view assignment : assignments) {
        settings.assign(assignment);
    }
    return settings;
}

Settings brief() {
    return settingsWith({"gantry.individuals=21", "gantry.trials=5", "gantry.large_steps=3", "gantry.small_steps=3"});
}

std::string checkpointOf(const Study& learner) {
    ArchiveWriter out;
    learner.saveCheckpoint(out);
    return std::move(out).take();
}

/// Returns the metrics, one step after another.
std::vector<double> run(Study& learner, const Settings& settings, int first, int last) {
    std::vector<double> metrics;
    for (int index = first; index < last; ++index) {
        metrics.append_range(learner.step(index, settings, {}).metrics);
    }
    return metrics;
}

double widthOf(const Paper& paper) {
    return (paper.base.to - paper.base.from).length();
}

} // namespace

class GantryEvolutionTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { setThreadBudget(0); }

    void fitnessIsTheWorstOfSeveralTrials() {
        const std::vector<double> scores{0.9, 0.1, 0.5, 0.7, 0.2, 1.0, 0.4};
        for (int some = 1; some <= 7; ++some) {
            double sum = 0;
            int picks = 0;
            for (unsigned picked = 0; picked < 128; ++picked) {
                if (std::popcount(picked) == some) {
                    sum += std::ranges::min(std::views::iota(0U, 7U) | std::views::transform([&](unsigned trial) {
                                                return (picked >> trial & 1U) != 0 ? scores[trial] : 2;
                                            }));
                    ++picks;
                }
            }
            QCOMPARE(expectedWorst(scores, some), sum / picks);
        }
    }

    void stagesShowTheirTargets() {
        const Arena arena = presetArena("gantry");
        const Trial large = trialAsDrawn(arena, Stage::Large);
        const Trial small = trialAsDrawn(arena, Stage::Small);
        const Trial shapes = trialAsDrawn(arena, Stage::Shapes);
        QCOMPARE(large.papers.size() + small.papers.size(), 2U);
        QCOMPARE(widthOf(large.papers[0]), 1.5);
        QCOMPARE(widthOf(small.papers[0]), 0.21);
        QVERIFY(large.papers[0].goal && small.papers[0].goal && small.papers[0].shape == Shape::Rectangle);
        QVERIFY(shapes.papers[0].goal && shapes.papers[0].shape == Shape::Triangle && !shapes.papers[1].goal);
    }

    void onlyShapeTellsTheTargetsApart() {
        const Trials trials(presetArena("gantry"), {});
        Random random(1, "cues");
        // How often the triangle is on the left, nearer, brighter, taller, wider, and of the larger area.
        std::array<double, 6> shares{};
        for (std::size_t turn = 0; turn < 4000; ++turn) {
            const Trial trial = trials.draw(Stage::Shapes, turn, random);
            const Paper& triangle = trial.papers[0];
            const Paper& rectangle = trial.papers[1];
            const auto away = [&](const Paper& paper) {
                return ((paper.base.from + paper.base.to) * 0.5 - trial.start.position).length();
            };
            QVERIFY(std::min(away(triangle), away(rectangle)) >= startDistance);
            const std::array cues{
                triangle.base.from.x<rectangle.base.from.x, away(triangle) < away(rectangle), triangle.grey> rectangle
                    .grey,
                triangle.height > rectangle.height, widthOf(triangle) > widthOf(rectangle),
                widthOf(triangle) * triangle.height / 2 > widthOf(rectangle) * rectangle.height};
            for (auto&& [share, cue] : std::views::zip(shares, cues)) {
                share += cue ? 1.0 / 4000 : 0;
            }
        }
        for (const double share : shares | std::views::take(4)) {
            QVERIFY(std::abs(share - 0.5) < 0.03);
        }
        // A triangle cannot match a rectangle in height, width and area at once, but no measure is right 9 times in 10.
        QVERIFY(shares[4] < 0.89 && shares[5] > 0.11);
    }

    void mutationGrowsAndShrinksSoundNetworks() {
        Random random(1, "drift");
        Genotype genotype = randomGenotype(random);
        Genotype other = genotype;
        std::vector<int> hidden;
        bool recurrent = false;
        Range weights;
        for (int generation = 0; generation < 3000; ++generation) {
            other = std::exchange(genotype, offspring(genotype, other, {0.2, 0.2, 0.9}, random));
            const Controller controller = express(genotype);
            hidden.push_back(controller.hiddenCount());
            for (const auto& [column, row, width, height] : controller.fields) {
                QVERIFY(std::min(column, row) >= 0 && std::min(width, height) >= 1);
                QVERIFY(std::max(column + width, row + height) <= imageSize);
            }
            for (const auto& [index, unit] : controller.units | std::views::enumerate) {
                QVERIFY(unit.pace >= 1 && unit.pace <= 1 << paceBits);
                for (const Link& link : unit.links) {
                    QVERIFY(link.from >= 0 && link.from < controller.nodeCount() && link.weight != 0);
                    recurrent = recurrent || link.from >= inputCount + index;
                    weights = {std::min(weights.low, link.strength()), std::max(weights.high, link.strength())};
                }
            }
        }
        QVERIFY(recurrent);
        QCOMPARE(weights, (Range{-16, 16}));
        QVERIFY(std::ranges::max(hidden) >= 4);
        QVERIFY(std::ranges::adjacent_find(hidden, std::greater()) != hidden.end());
    }

    void theHandWiredRobotFindsLightButNotShapes() {
        const Trials trials(presetArena("gantry"), {});
        const auto sit = [&](Stage stage) {
            return Exam(trials, stage, 1000, 4, Random(1, "seeker")).sit(handWired());
        };
        QVERIFY(sit(Stage::Large).reached > 0.97);
        QVERIFY(sit(Stage::Small).reached > 0.97);
        QVERIFY(std::abs(sit(Stage::Shapes).reached - 0.5) < 0.06);
    }

    void aRunIsTheSameResumedAndOnAnyThreads() {
        const Settings settings = brief();
        setThreadBudget(1);
        Evolution unbroken(settings, 3);
        const std::vector<double> metrics = run(unbroken, settings, 0, 10);

        setThreadBudget(3);
        std::string checkpoint = checkpointOf(Evolution(settings, 3));
        std::vector<double> again;
        for (int index = 0; index < 10; ++index) {
            Evolution resumed(settings, 3);
            ArchiveReader in(checkpoint, "checkpoint");
            resumed.loadCheckpoint(in);
            again.append_range(run(resumed, settings, index, index + 1));
            checkpoint = checkpointOf(resumed);
        }
        QCOMPARE(again, metrics);
        QCOMPARE(checkpoint, checkpointOf(unbroken));
    }

    void aCancelledStepLeavesNoTrace() {
        const Settings settings = brief();
        Evolution learner(settings, 1);
        run(learner, settings, 0, 3);
        const std::string before = checkpointOf(learner);
        std::stop_source source;
        source.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, learner.step(3, settings, {source.get_token()}));
        QCOMPARE(checkpointOf(learner), before);
    }

    void snapshotsAndModelsFollowTheStages() {
        const Settings settings = brief();
        Evolution learner(settings, 1);
        for (int index = 0; index < 8; ++index) {
            const StepResult result = learner.step(index, settings, {});
            const auto& generation = dynamic_cast<const Generation&>(*result.snapshot);
            const Model model = modelOf(learner, settings, 1, index + 1);
            QCOMPARE(generation.stage, static_cast<Stage>(index / 3));
            QCOMPARE(result.log.size(), index % 3 == 0 ? 1U : 0U);
            QCOMPARE(result.metrics.size(), describeMetrics().size());
            QCOMPARE(generation.population.size(), 21U);
            QVERIFY(std::ranges::is_sorted(generation.fitness, std::greater()));
            QCOMPARE(stageOf(model), generation.stage);
            QCOMPARE(dynamic_cast<const Generation&>(*preview(model)).champion, generation.champion);
        }
    }

    void refusesWhatItCannotUse() {
        VERIFY_CONTAINS(test::refusal([] { create(settingsWith({"arena.preset=loop"}), 1, {}); }), "triangle");
        const Settings walledOff = settingsWith({"arena.walls=['0 0 1.5 0 1.5 1 0 1 0 0', '0 0.6 1.5 0.6']"});
        VERIFY_CONTAINS(test::refusal([&] { create(walledOff, 1, {}); }), "to the target at (0.45, 1)");
        VERIFY_CONTAINS(test::refusal([] { study().create(settingsWith({}), 1, {}); }), "after 80 generations");
        const Settings settings = brief();
        Model model = modelOf(Evolution(settings, 1), settings, 1, 0);
        for (const auto& [assignment, message] : {std::pair("robot=khepera", "evolved a gantry robot"),
                                                  {"eval.arena=open", "eval.arena is for the Khepera"},
                                                  {"eval.duration=5", "gantry.seconds"}}) {
            Model changed = model;
            changed.settings.assign(assignment);
            VERIFY_CONTAINS(test::refusal([&] { study().evaluate(changed, {}); }), message);
        }
        model.parameters.resize(model.parameters.size() / 2);
        VERIFY_CONTAINS(test::refusal([&] { controllerOf(model); }), "the run's model");
    }

    void evaluationNamesTheStageIgnoresTrainingTrialsAndCanBeStopped() {
        const Settings settings = brief();
        Model model = modelOf(Evolution(settings, 1), settings, 1, 0);
        const Report report = study().evaluate(model, {});
        QVERIFY(report["stage_reached"] == "large target");
        model.settings.assign("gantry.trials=1");
        QVERIFY(study().evaluate(model, {}) == report);
        // The command line looks for Ctrl+C only when it hears of progress.
        const std::stop_source stop;
        const Context context{stop.get_token(), [&](const Progress&) { stop.request_stop(); }};
        QVERIFY_THROWS_EXCEPTION(Cancelled, study().evaluate(model, context));
    }

    void evolutionLearnsToTellShapes() {
        const Settings settings = settingsWith({"steps=300"});
        const auto learner = study().create(settings, 101, {});
        run(*learner, settings, 0, 300);
        Model model = modelOf(*learner, settings, 101, 300);
        for (const char* sizes : {"mixed", "drawn", "equal_area"}) {
            model.settings.set("gantry.sizes", std::string(sizes));
            const Report report = study().evaluate(model, {});
            QVERIFY2(report["success_rate"] > 0.9, report.dump().c_str());
            QVERIFY(report["collision_free_rate"] > 0.8);
            QVERIFY(report["fitness"] > report["baselines"]["hand_wired"]["fitness"]);
        }

        // With the triangle drawn as a rectangle, nothing is left to go by.
        const Trials trials(presetArena("gantry"), {.sizes = Sizes::Drawn});
        Random random(1, "no shape");
        int lead = 0;
        for (std::size_t turn = 0; turn < 1000; ++turn) {
            Trial trial = trials.draw(Stage::Shapes, turn, random);
            trial.papers[0].shape = Shape::Rectangle;
            Robot robot(controllerOf(model), trials.arena(), trial);
            robot.step(trials.conditions().steps);
            lead += (robot.outcome() == Outcome::Reached ? 1 : 0) - (robot.outcome() == Outcome::Mistaken ? 1 : 0);
        }
        QVERIFY(std::abs(lead) < 100);
        VERIFY_CONTAINS(QString::fromStdString(study().exports.front().write(model)), "kestrel_field(image");
    }
};

QTEST_GUILESS_MAIN(GantryEvolutionTest)
#include "gantry_evolution_test.moc"
