#include "tests/engine/walks.h"

#include <cmath>
#include <fstream>

using namespace kestrel;
using namespace kestrel::test;
namespace fs = std::filesystem;

class RunnerTest : public QObject {
    Q_OBJECT

private slots:
    void storesNothingUntilItTrains() {
        const Scratch scratch;
        Runner runner(Runner::NewRun{walk(scratch)}, [] {});
        QCOMPARE(settled(runner).state, RunState::Idle);
        QVERIFY(runner.snapshot() && runner.model());
        QVERIFY(fs::is_empty(scratch / ""));
        runner.train();
        QCOMPARE(settled(runner).state, RunState::Finished);
        QCOMPARE(runner.metrics(15).size(), 5U);
        QVERIFY(listRuns(scratch / "") == Paths{scratch / "runs/0001"});
        QCOMPARE(RunReader(scratch / "runs/0001", onlyWalkStudy()).modelSteps(),
                 (std::vector<std::int64_t>{0, 4, 8, 12, 16, 20}));
    }

    void aMovedAndResumedRunEqualsAnUnbrokenOne() {
        const Scratch scratch;
        fs::rename(stoppedAfter(7, walk(scratch)), scratch / "moved");
        QCOMPARE(trained(stored(scratch / "moved")).step, 20);
        QCOMPARE(places(scratch / "moved"), places(trained(Runner::NewRun{walk(scratch)}).folder));
    }

    void resumingDiscardsWhatLiesPastTheCheckpoint() {
        const Scratch scratch;
        const fs::path run = stoppedAfter(6, walk(scratch));
        fs::copy_file(run / "checkpoint.bin", scratch / "early");
        trained(stored(run));
        const std::vector<double> whole = places(run);
        fs::rename(scratch / "early", run / "checkpoint.bin");
        std::ofstream(run / "metrics.tsv", std::ios::app) << "21\t0.";
        QCOMPARE(places(run), whole);

        Runner runner(stored(run));
        runner.step();
        QCOMPARE(settled(runner).step, 7);
        QCOMPARE(places(run), std::vector(whole.begin(), whole.begin() + 7));
        QCOMPARE(RunReader(run, onlyWalkStudy()).modelSteps().back(), 6);
    }

    void thinsModelsThatOutgrowTheirLimit() {
        const Scratch scratch;
        const fs::path run = stoppedAfter(17, walk(scratch));
        for (const fs::path& model : fs::directory_iterator(run / "models")) {
            if (!model.stem().string().ends_with("17")) {
                fs::resize_file(model, 150'000'000);
            }
        }
        QCOMPARE(trained(stored(run)).state, RunState::Finished);
        QCOMPARE(RunReader(run, onlyWalkStudy()).modelSteps(), (std::vector<std::int64_t>{0, 4, 8, 17, 20}));
    }

    void keepsTheRowsFromBeforeAStudyGainedAMetric() {
        const Scratch scratch;
        const fs::path run = stoppedAfter(5, walk(scratch));
        StudyInfo grown = walkStudy();
        grown.metrics.push_back({.name = "new", .label = "New", .plot = "New"});
        const std::array<const StudyInfo*, 1> studies{&grown};
        const std::vector<MetricRow> rows = RunReader(run, studies).metrics();
        QCOMPARE(rows.size(), 5U);
        QCOMPARE(rows.back().values.front(), places(run).back());
        QVERIFY(rows.back().values.size() == grown.metrics.size() && std::isnan(rows.back().values.back()));
    }

    void hasOneWriter() {
        const Scratch scratch;
        Runner first(Runner::NewRun{walk(scratch)});
        first.step();
        const fs::path run = settled(first).folder;
        VERIFY_CONTAINS(failure(trained(stored(run))), "another Kestrel");
        first.stop();
        QCOMPARE(settled(first).state, RunState::Idle);
        QCOMPARE(trained(stored(run)).state, RunState::Finished);
    }

    void appliesChangesBetweenStepsAndLogsThem() {
        const Scratch scratch;
        const fs::path run = trained(Runner::NewRun{walk(scratch)}).folder;
        Runner runner(stored(run));
        VERIFY_CONTAINS(refusal([&] { runner.change("walk.backwards", true); }), "cannot change during a run");
        runner.change("steps", std::int64_t{22});
        runner.step();
        runner.change("walk.stride", 0.0);
        runner.request([] { return "a trial\nin two lines"; });
        runner.train();
        QCOMPARE(settled(runner).state, RunState::Finished);

        const std::vector<double> values = places(run);
        QVERIFY(values.at(20) != values.at(19) && values.at(21) == values.at(20));
        const auto log = RunReader(run, onlyWalkStudy()).log();
        QCOMPARE(log.size(), 3U);
        QCOMPARE(log[0].step, 20);
        QCOMPARE(log[1].step, 21);
        QCOMPARE(log[1].text, "walk.stride set to 0");
        QCOMPARE(log[2].text, "a trial\nin two lines");
    }

    void aCancelledStepLeavesNoTrace() {
        const Scratch scratch;
        Runner runner(Runner::NewRun{walk(scratch, "trouble=hang")});
        runner.train();
        QTRY_COMPARE(runner.status().step, 5);
        runner.pause();
        QCOMPARE(settled(runner).state, RunState::Paused);
        runner.train();
        QTRY_COMPARE(runner.status().state, RunState::Running);
        runner.stop();
        QCOMPARE(settled(runner).state, RunState::Idle);
        runner.change("trouble", std::string("none"));
        runner.train();
        QCOMPARE(places(settled(runner).folder), places(trained(Runner::NewRun{walk(scratch)}).folder));
    }

    void aFailedStepReachesNoCheckpoint() {
        const Scratch scratch;
        const fs::path run = stoppedAfter(2, walk(scratch, "trouble=throw"));
        const RunStatus status = trained(stored(run));
        QCOMPARE(status.state, RunState::Failed);
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, std::rethrow_exception(status.error));
        QCOMPARE(RunReader(run, onlyWalkStudy()).checkpoint().value().step, 2);
    }

    void watchingWaitsForTheMotionAndStaysResponsive() {
        const Scratch scratch;
        Runner runner(Runner::NewRun{walk(scratch)}, [] {});
        runner.setPace(Pace::Watching);
        runner.train();
        QTRY_COMPARE(runner.status().step, 1);
        runner.pause();
        QCOMPARE(settled(runner).state, RunState::Paused);
        QCOMPARE(runner.status().step, 1);
        runner.train();
        runner.setPace(Pace::Full);
        QCOMPARE(settled(runner).step, 20);
    }

    void storesAChangeToAFinishedRun() {
        const Scratch scratch;
        const fs::path run = trained(Runner::NewRun{walk(scratch)}).folder;
        Runner(stored(run)).change("walk.stride", 0.25);
        const RunReader reader(run, onlyWalkStudy());
        QCOMPARE(reader.latestModel().settings.real("walk.stride"), 0.25);
        QCOMPARE(reader.checkpoint()->settings.real("walk.stride"), 0.25);
        QCOMPARE(reader.log().back().text, "walk.stride set to 0.25");
    }

    void keepsARunWhoseCheckpointIsGone() {
        const Scratch scratch;
        const fs::path run = stoppedAfter(7, walk(scratch));
        fs::remove(run / "checkpoint.bin");
        VERIFY_CONTAINS(failure(trained(stored(run))), "checkpoint.bin: is missing");
        QCOMPARE(places(run).size(), 7U);
        QCOMPARE(RunReader(run, onlyWalkStudy()).latestModel().step, 7);
    }

    void refusesDataThatChanged() {
        const Scratch scratch;
        fs::create_directory(scratch / "logs");
        writeAtomically(scratch / "logs/flight.csv", "1");
        const fs::path run = stoppedAfter(2, walk(scratch, "data=" + (scratch / "logs").string()));
        writeAtomically(scratch / "logs/flight.csv", "2");
        VERIFY_CONTAINS(failure(trained(stored(run))), "flight.csv: the data has changed");
        writeAtomically(scratch / "logs/flight.csv", "1");
        QCOMPARE(trained(stored(run)).state, RunState::Finished);
    }

    void neverWritesOverAFolderInUse() {
        const Scratch scratch;
        const fs::path run = stoppedAfter(2, walk(scratch));
        VERIFY_CONTAINS(failure(trained(Runner::NewRun{walk(scratch), run})), "already exists");
        QCOMPARE(places(run).size(), 2U);
    }
};

QTEST_GUILESS_MAIN(RunnerTest)
#include "runner_test.moc"
