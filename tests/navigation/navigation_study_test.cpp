#include "core/engine/parallel.h"
#include "core/engine/training.h"
#include "core/navigation/khepera/model.h"
#include "core/navigation/khepera/settings.h"
#include "core/navigation/study.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

#include <ranges>

using namespace kestrel;
using namespace kestrel::navigation;

namespace {

using Assignments = std::initializer_list<const char*>;

Settings settingsWith(Assignments assignments) {
    Settings settings(study().settings);
    std::ranges::for_each(assignments, [&](const char* assignment) { settings.assign(assignment); });
    return settings;
}

struct Learner {
    explicit Learner(Assignments assignments)
        : settings(settingsWith(assignments)), learner(study().create(settings, 1, {})) {}

    Learner& advance(int generations) {
        for (int generation = 0; generation < generations; ++generation) {
            latest = learner->step(steps, settings, {});
            ++steps;
        }
        return *this;
    }
    [[nodiscard]] std::string checkpoint() const {
        ArchiveWriter out;
        learner->saveCheckpoint(out);
        return std::move(out).take();
    }
    [[nodiscard]] Model model() const { return modelOf(*learner, settings, 1, steps); }
    [[nodiscard]] Report evaluate(Assignments assignments = {}) const {
        Model changed = model();
        std::ranges::for_each(assignments, [&](const char* assignment) { changed.settings.assign(assignment); });
        return study().evaluate(changed, {});
    }

    Settings settings;
    std::unique_ptr<Study> learner;
    std::int64_t steps = 0;
    StepResult latest;
};

Learner small() {
    return Learner({"evolution.population=12", "evolution.trials=19", "evolution.duration=5"});
}

} // namespace

class NavigationStudyTest : public QObject {
    Q_OBJECT

private slots:
    void evolvesLapsThatBeatTheHandWiredVehicle_data() {
        QTest::addColumn<QByteArray>("controller");
        QTest::newRow("Braitenberg") << QByteArray("khepera.controller=braitenberg");
        QTest::newRow("recurrent") << QByteArray("khepera.controller=recurrent");
    }

    void evolvesLapsThatBeatTheHandWiredVehicle() {
        QFETCH(QByteArray, controller);
        Learner run({controller.constData()});
        const Report report = run.advance(run.settings.integer("steps")).evaluate();
        const Report& baseline = report["baselines"]["hand_wired"];
        QVERIFY2(report["fitness"] > baseline["fitness"], report.dump().c_str());
        for (const Report& one : {report, baseline}) {
            QVERIFY2(one["collision_free_rate"] >= 0.99 && one["laps"] > 1 && one["forward_share"] > 0.95 &&
                         one["distance_before_collision"] > 3,
                     one.dump().c_str());
        }
        const Report elsewhere = run.evaluate({"eval.arena=open"});
        QVERIFY2(elsewhere["collision_free_rate"] >= 0.95, elsewhere.dump().c_str());
        QVERIFY(elsewhere == run.evaluate({"arena.preset=open"}) && elsewhere["fitness"] != report["fitness"]);
        QCOMPARE(khepera::weightsOf(run.model())[0][khepera::input::feedback] != 0, controller.endsWith("recurrent"));
    }

    void givesOneRunAtAnyThreadCount() {
        setThreadBudget(1);
        const std::string alone = small().advance(4).checkpoint();
        const Report report = small().evaluate();
        setThreadBudget(3);
        QVERIFY(small().advance(4).checkpoint() == alone && small().evaluate() == report);
        setThreadBudget(0);
    }

    void resumesAsIfUnbrokenThoughTheArenaChanged() {
        Learner unbroken = small();
        unbroken.advance(2).settings.assign("arena.preset=maze");
        const std::string stored = unbroken.advance(1).checkpoint();
        Learner resumed = small();
        ArchiveReader in(stored, "checkpoint");
        resumed.learner->loadCheckpoint(in);
        resumed.settings = unbroken.settings;
        resumed.steps = 3;
        QVERIFY(resumed.advance(2).checkpoint() == unbroken.advance(2).checkpoint());
        QVERIFY(small().advance(5).checkpoint() != unbroken.checkpoint());
    }

    void aCancelledStepLeavesNoTrace() {
        const Learner run = small();
        const std::string before = run.checkpoint();
        const std::stop_source stop;
        stop.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, run.learner->step(0, run.settings, {stop.get_token()}));
        QVERIFY(run.checkpoint() == before);
    }

    void publishesItsGenerationAndItsOwnMetricsAlone() {
        Learner run = small();
        const auto preview = std::dynamic_pointer_cast<const khepera::Generation>(study().preview(run.model(), {}));
        QVERIFY(preview && preview->champion == khepera::weightsOf(run.model()));
        const auto generation = std::dynamic_pointer_cast<const khepera::Generation>(run.advance(3).latest.snapshot);
        QVERIFY(generation && generation->population.size() == 12 && generation->playSeconds > 0);
        QVERIFY(generation->champion == khepera::weightsOf(run.model()));
        QCOMPARE(run.latest.metrics.size(), study().metrics.size());
        QCOMPARE(run.latest.metrics.front(), std::ranges::max(generation->fitness));
        for (const auto& [spec, value] : std::views::zip(study().metrics, run.latest.metrics)) {
            QCOMPARE(std::isnan(value), spec.applies != nullptr && !spec.applies(run.settings));
        }
    }

    void weightsSetByHandAreEvaluatedAndExported() {
        Learner run = small();
        run.settings.set(khepera::weightsSetting, khepera::settingOf(khepera::handWired()));
        const Report report = run.evaluate();
        QVERIFY(report["controller"] == "set by hand");
        QVERIFY(report["fitness"] == report["baselines"]["hand_wired"]["fitness"]);

        run.settings.assign("khepera.weights=['0 0 0 0 0 0 0 0 -0.625', '0, 0, 0, 0, 0, 0, 0, 0, -0.625, 0, 0']");
        const Report reversing = run.evaluate();
        QVERIFY(reversing["forward_share"] == 0 && reversing["collision_free_rate"] == 0);
        QVERIFY(study().exports.front().write(run.model()).contains("-0.625f"));
        QVERIFY(study().exports.front().write(run.model()).contains("set by hand"));
        QVERIFY(!study().exports.front().write(small().model()).contains("set by hand"));

        run.settings.set(khepera::weightsSetting, khepera::settingOf({}));
        const Report standing = run.evaluate();
        QVERIFY(standing["collision_free_rate"] == 1 && standing["stalled_rate"] == 1);
        QVERIFY(standing["baselines"]["hand_wired"]["stalled_rate"] < 0.1);
    }

    void aNewRunDoesNotTrainBehindWeightsSetByHand() {
        Learner run({"khepera.weights=[0 0 0 0 0 0 0 0 1, 0 0 0 0 0 0 0 0 1]", "evolution.population=2"});
        VERIFY_CONTAINS(test::refusal([&] { run.advance(1); }), "--set khepera.weights=null");
        run.settings.assign("khepera.weights=null");
        QVERIFY(run.advance(1).evaluate()["controller"] == "evolved");
        VERIFY_CONTAINS(test::refusal([&] { return run.evaluate({"robot=gantry"}); }), "evolved a Khepera");
    }

    void refusesWeightsThatCannotBeRead() {
        const auto refusal = [](const char* assignment) {
            return test::refusal([&] { return Learner({assignment}); });
        };
        VERIFY_CONTAINS(refusal("khepera.weights=1 2 3"), "two texts");
        VERIFY_CONTAINS(refusal("khepera.weights=[0 0 0 0 0 0 0 0 1, 1 2]"), "entry 2 ('1 2'): expected 9 numbers");
        VERIFY_CONTAINS(refusal("khepera.weights=[0 0 0 0 0 0 0 0 1e9, 1]"), "from -100 to 100");
    }

    void trainsInOddArenas() {
        for (const char* walls :
             {"arena.walls=none", "arena.walls=0.27 0.04 0.335 0.04 0.335 0.105 0.27 0.105 0.27 0.04"}) {
            Learner run({walls, "evolution.population=2", "evolution.trials=1", "evolution.clutter=200"});
            const Report report = run.advance(2).evaluate({"eval.starts=20"});
            QVERIFY(report["fitness"] >= 0 && report["laps"].is_null() && report["arena"] == "drawn");
        }
    }
};

QTEST_GUILESS_MAIN(NavigationStudyTest)
#include "navigation_study_test.moc"
