#include "core/engine/project.h"
#include "core/engine/random.h"
#include "core/io/file.h"
#include "tests/support/support.h"
#include "tests/support/walk_study.h"

using namespace kestrel;
using test::refusal;

namespace {

Project parse(const std::string& text) {
    return parseProject(text, "/place/project.yaml", test::onlyWalkStudy());
}

} // namespace

class ProjectTest : public QObject {
    Q_OBJECT

private slots:
    void readsEveryWayOfWritingIt_data() {
        QTest::addColumn<QString>("text");
        QTest::newRow("dotted")
            << "format: 1\nstudy: walk\nseed: 7\nsteps: 100\nwalk.stride: 0.5\nwalk.color: [255, 0, 16]\n";
        QTest::newRow("nested")
            << "format: 1\nstudy: walk\nseed: 7\nsteps: 1e2\nwalk:\n  stride: .5\n  color: '#FF0010'\n";
        QTest::newRow("Windows") << "# Mine\r\n\r\nFormat: 1\r\nSTUDY: Walk\r\nseed: 7\r\nSteps: '100'\r\nWalk: "
                                    "{Stride: 0.5, color: [255,0,16]}\r\n";
    }
    void readsEveryWayOfWritingIt() {
        QFETCH(QString, text);
        const Project project = parse(text.toStdString());
        QCOMPARE(project.seed, 7U);
        QCOMPARE(project.settings.integer("steps"), 100);
        QCOMPARE(project.settings.real("walk.stride"), 0.5);
        QVERIFY(project.settings.get<Color>("walk.color") == (Color{255, 0, 16}));
    }

    void namesFileLineAndCause_data() {
        QTest::addColumn<QString>("lines");
        QTest::addColumn<QString>("message");
        QTest::newRow("misspelt")
            << "walk.strde: 1"
            << "project.yaml, line 3: there is no setting 'walk.strde'; the nearest is 'walk.stride'";
        QTest::newRow("range") << "walk:\n  stride: 11"
                               << "line 4: walk.stride must be a number from 0 to 10 m, not 11";
        QTest::newRow("decimal comma") << "walk.stride: 0,5" << "not 0,5";
        QTest::newRow("not a number") << "walk.stride: nan" << "not nan";
        QTest::newRow("fraction") << "steps: 2.5" << "a whole number";
        QTest::newRow("empty") << "steps:" << "not null";
        QTest::newRow("backwards") << "walk.bounds: [2, 1]" << "[low, high]";
        QTest::newRow("choice") << "trouble: lots" << "one of: none, throw, hang";
        QTest::newRow("twice") << "walk.stride: 1\nwalk: {stride: 2}" << "given twice";
        QTest::newRow("seed") << "seed: -1" << "line 3: seed must be";
        QTest::newRow("syntax") << "steps: [1\nseed: 2" << "project.yaml, line";
    }
    void namesFileLineAndCause() {
        QFETCH(QString, lines);
        QFETCH(QString, message);
        VERIFY_CONTAINS(refusal([&] { parse("format: 1\nstudy: walk\n" + lines.toStdString()); }), message);
    }

    void refusesWhatIsNotItsProject() {
        VERIFY_CONTAINS(refusal([] { parse("format: 2\nstudy: walk\nnew_thing: 1"); }), "project format 2");
        VERIFY_CONTAINS(refusal([] { parse("format: 1\nstudy: swim"); }), "use one of: walk");
        VERIFY_CONTAINS(refusal([] { parse(""); }), "has no 'format'");
    }

    void survivesBeingWrittenAndRead() {
        Random random(1, "settings");
        for (int trial = 0; trial < 100; ++trial) {
            Project project = parse("format: 1\nstudy: walk\ndata: [logs, '../a: \"é\" #1']");
            project.seed = random.bits();
            project.settings.set("walk.stride", random.uniform(0, 10) * std::pow(10, -trial % 20));
            project.settings.set("walk.bounds", Range{-random.uniform(), random.uniform()});
            project.settings.set("walk.backwards", random.chance(0.5));
            project.settings.set("floor", random.chance(0.5) ? SettingValue(random.uniform()) : SettingValue());
            const Project read = parse(formatProject(project));
            QCOMPARE(read.seed, project.seed);
            QVERIFY(read.settings == project.settings);
            QVERIFY(read.settings.get<Paths>("data").front() == "/place/logs");
        }
    }

    void savesASettingAndKeepsTheRest() {
        const test::Scratch scratch;
        writeAtomically(scratch / "project.yaml",
                        "# Notes\nformat: 1\nstudy: walk\nwalk:\n  stride: 2 # metres\n  bounds:\n  - 1\n  - 2");
        const Project project = loadProject(scratch / "", test::onlyWalkStudy());
        saveSetting(project, "walk.stride", 3.5);
        saveSetting(project, "data", Paths{scratch / "logs"});
        QCOMPARE(saveSetting(project, "seed", std::int64_t{9}).seed, 9U);
        VERIFY_CONTAINS(refusal([&] { saveSetting(project, "walk.bounds", Range{0, 5}); }), "change it in the file");
        QCOMPARE(readFile(scratch / "project.yaml", mebibyte),
                 "# Notes\nformat: 1\nstudy: walk\nwalk:\n  stride: 3.5 # metres\n  bounds:\n  - 1\n  - 2\ndata: "
                 "[\"logs\"]\nseed: 9\n");
    }
};

QTEST_APPLESS_MAIN(ProjectTest)
#include "project_test.moc"
