#include "core/io/file.h"
#include "tests/grasp/support/scenes.h"
#include "tests/support/program.h"
#include "tests/support/support.h"

#include <QJsonArray>

#include <csignal>

using namespace kestrel;
using namespace kestrel::test;
namespace fs = std::filesystem;

class CommandLineTest : public QObject {
    Q_OBJECT

    Scratch scratch_;

    Program::Result kestrel(const QString& arguments) {
        return Program(scratch_ / "", QProcess::splitCommand(arguments)).finish();
    }

    std::string checkpointOf(const std::string& run) {
        return readFile(scratch_ / run / "checkpoint.bin", 100 * mebibyte);
    }

    bool hasTrained(const std::string& run) {
        return fs::exists(scratch_ / run / "run.yaml") &&
               std::ranges::count(readFile(scratch_ / run / "metrics.tsv", mebibyte), '\n') > 10;
    }

private slots:
    void initTestCase() {
        const auto result = kestrel("train grasp-blocks --set steps=120 --seed 5 --json");
        QVERIFY2(result.status == 0 && result.errors.isEmpty(), qPrintable(result.errors));
        QCOMPARE(result.json()["run"].toString().toStdString(), (scratch_ / "runs/0001").string());
        QCOMPARE(result.json()["study"].toString(), "grasp");
        QCOMPARE(result.json()["steps"].toInt(), 120);
        QCOMPARE_GT(result.json()["seconds"].toDouble(), 0.0);
    }

    void trainsANewProjectInItsOwnFolder() {
        QCOMPARE(kestrel("new grasp-blocks \"my project\"").status, 0);
        VERIFY_CONTAINS(kestrel("train \"my project\" --set steps=2 --set scene.length=[0.05,0.06]").output,
                        "my project/runs/0001");
        QCOMPARE(kestrel("resume \"my project/runs/0001\" --set steps=4 --json").json()["steps"].toInt(), 4);
        VERIFY_CONTAINS(kestrel("new grasp-blocks \"my project\"").errors, "already exists");
    }

    void anInterruptedOrKilledRunResumesToTheSameEnd() {
        Program first(scratch_ / "",
                      QProcess::splitCommand(u"train grasp-blocks --set steps=120 --seed 5 --threads 1 --out broken"));
        QTRY_VERIFY_WITH_TIMEOUT(hasTrained("broken"), 60'000);
        ::kill(static_cast<pid_t>(first.processId()), SIGINT);
        const auto interrupted = first.finish();
        QCOMPARE(interrupted.status, 1);
        VERIFY_CONTAINS(interrupted.errors, "kestrel resume");

        const auto length = fs::file_size(scratch_ / "broken/metrics.tsv");
        Program second(scratch_ / "", {"resume", "broken"});
        QTRY_VERIFY_WITH_TIMEOUT(fs::file_size(scratch_ / "broken/metrics.tsv") > length + 200, 60'000);
        second.kill();
        second.finish();

        QCOMPARE(kestrel("resume broken").status, 0);
        QVERIFY(checkpointOf("broken") == checkpointOf("runs/0001"));
    }

    void evaluates() {
        const QJsonObject result = kestrel("eval runs/0001 --set eval.scenes=20 --json").json();
        QCOMPARE(result["scenes"].toInt(), 20);
        QCOMPARE_GT(result["success_rate"].toDouble(), result["interval"][0].toDouble());
        QCOMPARE(result["retrieved_rate"], result["success_rate"]);
        QVERIFY(result["baselines"]["random"]["success_rate"].isDouble() &&
                result["baselines"]["heuristic"]["success_rate"].isDouble());
    }

    void predicts() {
        saveCapture(sceneOf({blockAt(0, 0, {0.08, 0.03, 0.04})}), viewpoint(0), scratch_ / "a");
        const QString command = "predict runs/0001 --color a-color.png --depth a-depth.png --camera a-camera.yaml ";
        const QJsonObject result = kestrel(command + "--json").json();
        QCOMPARE(result["frame"].toString(), "camera");
        const QJsonValue best = result["grasps"][0];
        QCOMPARE(best.toObject().keys(),
                 (QStringList{"approach_axis", "closing_axis", "pixel", "position", "q", "width"}));
        QCOMPARE_LT(std::abs(best["position"][2].toDouble() - 0.685), 0.003);
        QCOMPARE_GT(best["approach_axis"][2].toDouble(), 0.999);
        QCOMPARE_GT(std::abs(best["closing_axis"][1].toDouble()), 0.85);
        VERIFY_CONTAINS(kestrel(command + "--target-point 0,0,0.66").output, "closing_axis");

        const auto none = kestrel(command + "--target 50,50 --json");
        QCOMPARE(none.status, 0);
        QVERIFY(none.json()["grasps"].isArray() && none.json()["grasps"].toArray().empty());
        VERIFY_CONTAINS(none.errors, "No reliable grasp");
    }

    void badInputExitsWithTwo_data() {
        QTest::addColumn<QString>("arguments");
        QTest::addColumn<QString>("message");
        QTest::newRow("sample") << "train grasp-block" << "the samples are: gantry-shapes, grasp-blocks";
        QTest::newRow("setting") << "train grasp-blocks --set step=3 --json" << "the nearest is 'steps'";
        QTest::newRow("data") << "train grasp-blocks --data x" << "takes no --data";
        QTest::newRow("seed") << "train grasp-blocks --seed -1" << "--seed";
        QTest::newRow("option") << "eval runs/0001 --fast" << "--fast";
        QTest::newRow("run") << "eval nowhere" << "is not a run";
        QTest::newRow("not live") << "resume runs/0001 --set rotations=4" << "cannot change during a run";
        QTest::newRow("capture") << "predict runs/0001 --color x.png" << "--depth";
        QTest::newRow("file") << "predict runs/0001 --cloud x.ply" << "x.ply: cannot be read";
        QTest::newRow("display") << "grasp-blocks" << "needs a display";
    }
    void badInputExitsWithTwo() {
        QFETCH(QString, arguments);
        QFETCH(QString, message);
        const auto result = kestrel(arguments);
        VERIFY_CONTAINS(result.errors, message);
        QCOMPARE(result.status, 2);
        QVERIFY(result.output.isEmpty());
    }

    void trainsPredictsExportsAndConvertsForVision() {
        QCOMPARE(kestrel("new robocup-field field").status, 0);
        writeAtomically(scratch_ / "field/project.yaml", "format: 1\nstudy: vision\ndrawn: 20\n");
        QCOMPARE(kestrel("labels convert field --to voc --out pictures --json").json()["images"].toInt(), 40);
        const auto trained =
            kestrel("train robocup-field --data pictures --set classes=ball --set patch_score=false --out ball --json");
        QVERIFY2(trained.json()["steps"] == 150, qPrintable(trained.errors));
        QCOMPARE(kestrel("eval ball --json").json()["images"].toInt(), 6);
        const QJsonObject all = kestrel("eval ball --data pictures --json").json();
        QCOMPARE(all["images"].toInt(), 40);
        QCOMPARE_GT(all["classes"]["ball"]["f1"].toDouble(), 0.7);
        QCOMPARE(kestrel("predict ball pictures --json").json()["images"].toArray().size(), 40);
        VERIFY_CONTAINS(kestrel("predict ball --cloud a.ply").errors, "--cloud is not for a vision run");
        QCOMPARE(kestrel("export ball --format cpp --out robot").status, 0);
        QVERIFY(fs::exists(scratch_ / "robot/detector.h"));
        QCOMPARE(kestrel("export runs/0001 --format cpp --out robot").status, 2);
    }

    void branchesAndEvaluatesAnEarlierMoment() {
        QCOMPARE(kestrel("branch runs/0001 --at 110 --out twin --name \"the twin\" --json").json()["steps"].toInt(),
                 120);
        QVERIFY(checkpointOf("twin") == checkpointOf("runs/0001"));
        QVERIFY(readFile(scratch_ / "twin/notes.yaml", mebibyte).contains("the twin"));
        const auto earlier = kestrel("eval twin --at 052 --set eval.scenes=2 --json");
        QCOMPARE(earlier.json()["steps"].toInt(), 50);
        VERIFY_CONTAINS(earlier.errors, "nearest stored model");
        VERIFY_CONTAINS(kestrel("branch twin --at 120").errors, "nothing to train");
        VERIFY_CONTAINS(kestrel("eval twin --at 121").errors, "up to 120 attempts");
    }

    void aKilledSweepResumesToTheRunsOfTrain() {
        const QString settings =
            " khepera-maze --set steps=4 --set eval.starts=20 --set evolution.population=32 --json --out ";
        const QString sweep = "sweep --seeds 2 --seed 7 --vary steps=2,4" + settings + "swept";
        Program first(scratch_ / "", QProcess::splitCommand(sweep));
        QTRY_VERIFY_WITH_TIMEOUT(fs::exists(scratch_ / "swept/runs/02-seed7/run.yaml"), 60'000);
        first.kill();
        first.finish();
        const auto resumed = kestrel("resume swept --json");
        QVERIFY2(resumed.status == 0, qPrintable(resumed.errors + resumed.output));
        const QJsonValue row = resumed.json()["results"][1];
        QCOMPARE(row["steps"].toString(), "4");
        QCOMPARE(row["seeds"].toInt(), 2);
        QCOMPARE_LE(row["interval"][0].toDouble(), row["mean"].toDouble());
        QCOMPARE(kestrel("train --seed 8" + settings + "alone").status, 0);
        QVERIFY(checkpointOf("swept/runs/02-seed8") == checkpointOf("alone"));
    }

    void startsWithoutTheLibrariesOfItsModules() {
        qputenv("LD_TRACE_LOADED_OBJECTS", "1");
        const QByteArray libraries = kestrel("--version").output;
        qunsetenv("LD_TRACE_LOADED_OBJECTS");
        QVERIFY(libraries.contains("libQt6Core"));
        for (const char* slow : {"libtorch", "libavcodec", "libmpi"}) {
            QVERIFY2(!libraries.contains(slow), slow);
        }
    }

    void theReferencePagesAreCurrent() {
        for (const std::string page : {"settings", "commands"}) {
            QVERIFY2(kestrel(page.c_str()).output.toStdString() == readFile(KESTREL_DOCS "/" + page + ".md", mebibyte),
                     std::format("Run ./run {0} > docs/{0}.md", page).c_str());
        }
    }
};

QTEST_GUILESS_MAIN(CommandLineTest)
#include "command_line_test.moc"
