#include "core/engine/run_notes.h"
#include "core/engine/training.h"
#include "core/experiment/sweep_results.h"
#include "core/flight/study.h"
#include "core/grasp/study.h"
#include "core/navigation/study.h"
#include "core/vision/labels/color_corrections.h"
#include "core/vision/study.h"
#include "tests/support/fixtures.h"
#include "tests/support/fuzz.h"

#include <nlohmann/json.hpp>

#include <fstream>
#include <set>

using namespace kestrel;
using namespace kestrel::test;
namespace fs = std::filesystem;

/// What a release stored opens whole, and damage to it is refused.
class StoredTest : public QObject {
    Q_OBJECT

    std::array<const StudyInfo*, 4> studies_{&grasp::study(), &vision::study(), &flight::study(), &navigation::study()};

    static void everyProject() {
        QTest::addColumn<QString>("name");
        for (const char* name : fixtureProjects) {
            QTest::newRow(name) << name;
        }
    }

    RunReader copyOfRun(const Scratch& scratch) {
        QFETCH(const QString, name);
        return {copyFixture(name.toStdString(), scratch) / "runs/0001", studies_};
    }

private slots:
    void aRunOpensScoresAndResumes_data() { everyProject(); }
    void aRunOpensScoresAndResumes() {
        const Scratch scratch;
        const RunReader run = copyOfRun(scratch);
        const fs::path& folder = run.files().folder;
        const StudyInfo& study = *run.project().study;
        QCOMPARE(loadProject(folder / "../..", studies_).study, &study);
        QCOMPARE(loadNotes(folder).name, "Format 1");
        QCOMPARE(run.changes().at(0).name, "steps");
        QVERIFY(std::ranges::contains(run.log(), describe(run.changes().at(0)), &LogEntry::text));
        const Model model = run.latestModel();
        QCOMPARE(model.step, model.settings.integer("steps"));
        QCOMPARE(std::ssize(run.metrics()), model.step);
        QVERIFY(!study.preview || study.preview(run.model(0), {}) != nullptr);

        for (const ExportFormat& format : study.exports) {
            QVERIFY2(!format.write(model).empty(), format.name.c_str());
        }

        Training training(run, nullptr, {});
        const auto then = headlinesOf(study, storedEvaluation(folder, model.step, model.settings).value());
        QVERIFY(!then.empty());
        for (const std::string& parameters : std::set{model.parameters, training.model().parameters}) {
            const auto now =
                headlinesOf(study, study.evaluate({model.settings, model.seed, model.step, parameters}, {}));
            for (const Result& result : then) {
                // Loosely, since processors round differently and the trials are few.
                const auto found = std::ranges::find(now, result.name, &Result::name);
                QVERIFY2(found != now.end() && std::abs(found->value - result.value) < 0.26, result.name.c_str());
            }
        }
        training.change("steps", model.step + 1);
        QCOMPARE(training.step({}).row.step, model.step + 1);
        QCOMPARE(std::ssize(run.metrics()), model.step + 1);
    }

    void aSweepOpens() {
        const Scratch scratch;
        const Sweep sweep = loadSweep(copyFixture("khepera", scratch) / "sweeps/0001", studies_);
        QCOMPARE(sweep.titleOf(1), "steps 2, seed 3");
        const SweepFigure figure = figuresOf(sweep, loadOutcomes(sweep)).at(0);
        QCOMPARE(figure.name, "fitness");
        QCOMPARE(std::lround(1000 * figure.estimates.at(1).mean), 257);
    }

    void annotationsOpen() {
        using enum vision::Shape;
        const Scratch scratch;
        const auto spec = vision::datasetOf(loadProject(copyFixture("annotated", scratch), studies_).settings);
        const vision::Dataset dataset(spec);
        QCOMPARE(dataset.classes(), (std::vector<std::string>{"ball", "goal"}));
        QVERIFY(dataset.example(0).labels == (vision::Labels{{{"ball", Ellipse, {{4, 6}, {12, 14}}},
                                                              {"ball", Box, {{20, 2}, {30, 8.5}}, true},
                                                              {"goal", Polygon, {{14, 10}, {28, 12}, {20, 22}}}},
                                                             {"ball", "goal"},
                                                             {"goal"}}));
        QCOMPARE(dataset.example(1).labels.state("ball"), vision::LabelState::Empty);
        QVERIFY(vision::loadColorCorrections(spec.annotations) ==
                (vision::ColorCorrections{{"ball", {{7, true}, {9, false}}}}));
    }

    // The next two go past the checksum, which whoever alters a file can make right again.
    void alteredModels_data() { everyProject(); }
    void alteredModels() {
        const Scratch scratch;
        const RunReader run = copyOfRun(scratch);
        const StudyInfo& study = *run.project().study;
        Model model = run.latestModel();
        fuzz({model.parameters}, 20, [&](const std::string& bytes) {
            model.parameters = bytes;
            for (const ExportFormat& format : study.exports) {
                format.write(model);
            }
            study.preview ? static_cast<void>(study.preview(model, {})) : static_cast<void>(study.evaluate(model, {}));
        });
    }

    void alteredCheckpoints_data() { everyProject(); }
    void alteredCheckpoints() {
        const Scratch scratch;
        const RunReader run = copyOfRun(scratch);
        const Checkpoint checkpoint = run.checkpoint().value();
        const auto study = run.project().study->create(checkpoint.settings, run.project().seed, {});
        fuzz({checkpoint.state}, 20, [&](const std::string& bytes) {
            ArchiveReader in(bytes, "checkpoint");
            study->loadCheckpoint(in);
            try {
                study->step(checkpoint.step, checkpoint.settings, {});
            } catch (const std::runtime_error& divergence) {
                throw InputError(divergence.what());
            }
        });
    }

    void alteredTextFiles_data() {
        QTest::addColumn<QString>("file");
        for (const char* file :
             {"run.yaml", "metrics.tsv", "log.tsv", "changes.tsv", "notes.yaml", "evaluation.json"}) {
            QTest::newRow(file) << file;
        }
    }
    void alteredTextFiles() {
        QFETCH(const QString, file);
        const Scratch scratch;
        const fs::path folder = copyFixture("khepera", scratch) / "runs/0001";
        const fs::path altered = folder / file.toStdString();
        fuzz({readFile(altered, mebibyte)}, 100, [&](const std::string& bytes) {
            std::ofstream(altered, std::ios::binary) << bytes;
            const RunReader run(folder, studies_);
            const Settings settings = settingsAt(run.project().settings, run.changes(), 5);
            QVERIFY(parseProject(formatProject(run.project()), folder / "run.yaml", studies_).settings ==
                    run.project().settings);
            for (const MetricRow& row : run.metrics()) {
                QCOMPARE(row.values.size(), run.project().study->metrics.size());
            }
            std::ignore = run.log();
            loadNotes(folder);
            headlinesOf(*run.project().study, storedEvaluation(folder, 5, settings).value_or(Report()));
        });
    }
};

QTEST_GUILESS_MAIN(StoredTest)
#include "stored_test.moc"
