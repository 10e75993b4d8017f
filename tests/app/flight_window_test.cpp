#include "app/main_window.h"
#include "app/project_window.h"
#include "core/engine/run_store.h"
#include "core/flight/sim/simulator.h"
#include "core/flight/study.h"
#include "core/io/file.h"
#include "tests/flight/log/log_writer.h"
#include "tests/support/user_folders.h"
#include "tests/support/window.h"
#include "widgets/common/heat_map.h"
#include "widgets/common/legend.h"
#include "widgets/common/plot.h"
#include "widgets/flight/coefficients_panel.h"
#include "widgets/flight/flight_scene.h"
#include "widgets/flight/horizon_panel.h"
#include "widgets/flight/plugin.h"
#include "widgets/flight/prediction_panel.h"
#include "widgets/flight/replay_panel.h"
#include "widgets/flight/residuals_panel.h"

#include <QAction>
#include <QComboBox>
#include <QDockWidget>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QRadioButton>
#include <QSlider>
#include <QToolButton>

#include <format>

using namespace kestrel;
using namespace kestrel::flight;
using namespace kestrel::test;
namespace fs = std::filesystem;

namespace {

constexpr int patience = 100'000;

const Curve& curveOf(const Plot& plot, const char* namePart) {
    for (int i = 0; i < plot.curveCount(); ++i) {
        if (plot.curve(i).key.name.contains(namePart, Qt::CaseInsensitive)) {
            return plot.curve(i);
        }
    }
    throw std::runtime_error(std::string("no curve is called ") + namePart);
}

double valueAt(const Series& series, double x) {
    return series[series.nearest(x)].y();
}

void drag(Plot& plot, double from, double to) {
    const auto at = [&](double x) { return QPoint(qRound(plot.pixelOf({x, 0}).x()), plot.height() / 3); };
    QTest::mousePress(&plot, Qt::LeftButton, {}, at(from));
    QTest::mouseMove(&plot, at((from + to) / 2));
    QTest::mouseMove(&plot, at(to));
    QTest::mouseRelease(&plot, Qt::LeftButton, {}, at(to));
}

/// With the keys, from the top of the list.
void choose(QComboBox& box, const QString& textPart) {
    QTest::keyClick(&box, Qt::Key_Home);
    for (int i = 0; i < box.count() && !box.currentText().contains(textPart, Qt::CaseInsensitive); ++i) {
        QTest::keyClick(&box, Qt::Key_Down);
    }
    VERIFY_CONTAINS(box.currentText().toLower(), textPart.toLower());
}

/// The first 40 s of each simulated flight, as standard logs.
std::vector<std::string> shortLogs() {
    std::vector<std::string> logs;
    for (Flight& flight : recordFlights(Settings(study().settings), 1)) {
        flight.states.resize(std::min<std::size_t>(flight.states.size(), 2000));
        flight.controls.resize(flight.states.size());
        logs.push_back(formatLog(flight));
    }
    return logs;
}

/// Without the columns from `first` to `last`.
std::string withoutColumns(const std::string& log, int first, int last) {
    QStringList lines;
    for (const QString& line : QString::fromStdString(log).split('\n', Qt::SkipEmptyParts)) {
        lines << line.section(',', 0, first - 1) + "," + line.section(',', last + 1);
    }
    return lines.join('\n').toStdString() + "\n";
}

} // namespace

/// One user's visit, in order.
class FlightWindowTest : public QObject {
    Q_OBJECT

    UserFolders home_;
    fs::path folder_ = home_ / "field day";
    std::vector<std::string> logs_;
    std::array<StudyPlugin, 1> plugins_{plugin()};
    MainWindow window_{plugins_};

    Session& session() { return window_.project()->session(); }

    /// Brings it into view.
    template <class Panel>
    Panel& panel() {
        auto& found = child<Panel>(window_);
        found.parentWidget()->parentWidget()->raise();
        return found;
    }

    void closeProject() {
        for (QAction* action : window_.findChildren<QAction*>()) {
            if (action->text() == "&Close Project") {
                action->trigger();
                return;
            }
        }
    }

    void drop(const fs::path& path) {
        closeProject();
        QMimeData mime;
        mime.setUrls({QUrl::fromLocalFile(QString::fromStdString(path))});
        QDragEnterEvent enter(QPointF(9, 9), Qt::CopyAction, &mime, {}, {});
        QApplication::sendEvent(&window_, &enter);
        QDropEvent event({9, 9}, Qt::CopyAction, &mime, {}, {});
        QApplication::sendEvent(&window_, &event);
        QTRY_VERIFY_WITH_TIMEOUT(window_.project() != nullptr, patience);
    }

    void finishEarly() {
        session().change("steps", std::int64_t{2});
        QTRY_COMPARE_WITH_TIMEOUT(session().status().state, RunState::Finished, patience);
        QTRY_VERIFY_WITH_TIMEOUT(panel<PredictionPanel>().upToDate(), patience);
    }

private slots:
    void initTestCase() {
        logs_ = shortLogs();
        fs::create_directory(folder_);
        for (std::size_t i = 0; i < 4; ++i) {
            writeAtomically(folder_ / std::format("<b>flight {}.csv", i), logs_.at(i));
        }
        window_.resize(1366, 768);
        window_.show();
        QVERIFY(QTest::qWaitForWindowExposed(&window_));
    }

    void emptyPanelsSayWhatToDo() {
        window_.open("heli-model", MainWindow::Start::Viewing);
        const auto& message = child<QLabel>(panel<HorizonPanel>(), "message");
        QTRY_VERIFY(message.isVisible() && message.text().contains("Press Train"));
    }

    void picturesAreLeftToAnotherStudy() {
        const Scratch labelled;
        writeAtomically(labelled / "1.txt", "0 0.5 0.5 0.1 0.1\n");
        writeAtomically(labelled / "1.JPG", "");
        QVERIFY(!plugins_[0].accepts({labelled / ""}));
        QVERIFY(!plugins_[0].accepts({labelled / "1.txt", labelled / "1.JPG"}));
        QVERIFY(plugins_[0].accepts({labelled / "a.CSV", labelled / "b.ulg"}));
    }

    void aDroppedFolderIsFittedAndTheBestModelMarked() {
        drop(folder_);
        QCOMPARE(session().project().folder.filename(), "field day");
        finishEarly();
        QVERIFY(window_.width() <= 1366 && window_.height() <= 768);
        QTRY_VERIFY_WITH_TIMEOUT(panel<HorizonPanel>().upToDate(), patience);
        const auto& plot = child<Plot>(panel<HorizonPanel>(), "Velocity");
        QVERIFY(plot.isVisible());
        const Curve& best = curveOf(plot, "(best)");
        QCOMPARE(best.key.style, CurveStyle::Bold);
        QVERIFY(valueAt(best.points, 0.5) < valueAt(curveOf(plot, "constant velocity").points, 0.5) / 2);

        choose(child<QComboBox>(panel<HorizonPanel>()), "multiple");
        QCOMPARE(valueAt(curveOf(plot, "(best)").points, 0.5), 1.0);
        const double highest = plot.yRange().high;
        auto& legend = child<Legend>(panel<HorizonPanel>());
        for (const std::size_t unfitted : {0, 1}) {
            QTest::mouseClick(&legend, Qt::LeftButton, {}, legend.placeOf(unfitted).center());
        }
        QVERIFY(plot.yRange().high < highest / 1.5);
    }

    void rewindingPredictsFromTheSamePlaceWithTheModelOfThen() {
        choose(child<QComboBox>(panel<PredictionPanel>(), "model"), "refined");
        const auto predicted = [&] {
            return curveOf(child<Plot>(panel<PredictionPanel>(), "p (rad/s)"), "Predicted").points;
        };
        QTRY_VERIFY(panel<PredictionPanel>().upToDate());
        const Series now = predicted();
        session().rewind(0);
        QTRY_VERIFY(predicted()[20] != now[20]);
        QCOMPARE(predicted()[0], now[0]);
        session().showPresent();
        QTRY_COMPARE(predicted()[20], now[20]);
        choose(child<QComboBox>(panel<PredictionPanel>(), "model"), "best");
    }

    void thePredictionStartsWhereTheCursorIsDragged() {
        auto& traces = panel<PredictionPanel>();
        auto& plot = child<Plot>(traces, "p (rad/s)");
        const auto start = [&] { return curveOf(plot, "Predicted").points[0].x(); };
        VERIFY_CONTAINS(child<QComboBox>(traces, "flight").currentText(), "Test: <b>flight");
        drag(child<Plot>(traces, "overview"), 5, 20);
        QTRY_VERIFY(traces.upToDate());
        QVERIFY(std::abs(start() - 20) < 0.2);
        const double logged = valueAt(curveOf(plot, "Logged").points, start());
        QVERIFY(std::abs(curveOf(plot, "Predicted").points[0].y() - logged) < 1e-6);
        const Curve& band = curveOf(plot, "2σ");
        const double predicted = valueAt(curveOf(plot, "Predicted").points, start() + 0.5);
        QVERIFY(valueAt(band.points, start() + 0.5) < predicted && predicted < valueAt(band.upper, start() + 0.5));

        const double wanted = start() + 0.6;
        drag(plot, start(), wanted);
        QTRY_VERIFY(traces.upToDate());
        QVERIFY(std::abs(start() - wanted) < 0.03);
        QTest::keyClick(&child<QDoubleSpinBox>(traces), Qt::Key_PageUp);
        QTRY_COMPARE(curveOf(plot, "Predicted").points.size(), 101);
        QVERIFY(plot.xRange().low < start() && plot.xRange().high > start() + 2);
        QCOMPARE(child<QLabel>(panel<ReplayPanel>(), "time").text(), QString::number(start(), 'f', 1) + " s");

        choose(child<QComboBox>(traces, "flight"), "Training: ");
        QTRY_VERIFY(child<QLabel>(traces, "caption").text().contains("trained on"));
    }

    void theReplayPlaysAndMovesTheCursor() {
        auto& replay = panel<ReplayPanel>();
        const auto& scene = child<FlightScene>(replay);
        QTRY_VERIFY_WITH_TIMEOUT(replay.upToDate() && !scene.frame().isNull(), patience);
        const QImage still = scene.frame();
        const double before = scene.moment().time;
        QTest::mouseClick(&child<QToolButton>(replay), Qt::LeftButton);
        QTRY_VERIFY_WITH_TIMEOUT(scene.moment().time > before + 0.3 && scene.frame() != still, patience);
        QTest::mouseClick(&child<QToolButton>(replay), Qt::LeftButton);
        QTest::keyClick(&child<QSlider>(replay), Qt::Key_PageUp);
        QTRY_VERIFY(replay.upToDate() && panel<PredictionPanel>().upToDate());

        const Moment& moment = scene.moment();
        const auto& north = child<Plot>(panel<PredictionPanel>(), "North (m)");
        QCOMPARE(curveOf(north, "Predicted").points[0], QPointF(moment.time, moment.helicopter.position.x()));
        QVERIFY(moment.ghost.has_value());
        const double miss = (moment.ghost->position - moment.helicopter.position).norm();
        VERIFY_CONTAINS(child<QLabel>(replay, "caption").text(), QString("2.0 s ago: %1 m").arg(miss, 0, 'f', 2));
    }

    void residualsAreComputedOnceTheyAreInView() {
        const auto& histogram = child<Plot>(child<ResidualsPanel>(window_), "histogram");
        QCOMPARE(histogram.pointCount(0), 0);
        auto& residuals = panel<ResidualsPanel>();
        QTRY_VERIFY_WITH_TIMEOUT(residuals.upToDate(), patience);
        const Series& bars = histogram.curve(0).points;
        double area = 0;
        for (std::size_t i = 0; i < bars.size(); ++i) {
            area += bars[i].y() * (bars[1].x() - bars[0].x());
        }
        QVERIFY(area > 0.99 && area < 1.001);
        QVERIFY(valueAt(curveOf(child<Plot>(residuals, "coverage"), "All").points, 0.5) > 70);

        choose(child<QComboBox>(residuals, "model"), "constant velocity");
        VERIFY_CONTAINS(child<QLabel>(residuals, "message").text(), "no noise model");
        QVERIFY(!histogram.isVisible());
        choose(child<QComboBox>(residuals, "model"), "linear");
        QTRY_VERIFY_WITH_TIMEOUT(histogram.isVisible(), patience);
    }

    void aFixedCoefficientHoldsInTheNextFit() {
        auto& coefficients = panel<CoefficientsPanel>();
        QTRY_VERIFY(coefficients.upToDate());
        auto& map = child<HeatMap>(coefficients);
        const QPoint cell(map.table().columns.indexOf("du"), map.table().rows.indexOf("u"));
        QCOMPARE(map.table().at(cell).mark, HeatMap::Mark::None);
        QTest::mouseClick(&map, Qt::LeftButton, {}, map.placeOf(cell).center().toPoint());
        QTest::mouseClick(&child<QRadioButton>(coefficients, "Zero"), Qt::LeftButton);
        QCOMPARE(map.table().at(cell).mark, HeatMap::Mark::Blank);
        for (const auto& [typed, shown] : {std::pair("slow", "is a number"), {"-0.25", "fixed at -0.25 in the next"}}) {
            auto& value = child<QLineEdit>(coefficients);
            value.selectAll();
            QTest::keyClicks(&value, typed);
            QTest::keyClick(&value, Qt::Key_Return);
            VERIFY_CONTAINS(child<QLabel>(coefficients, "chosen").text(), shown);
        }
        QVERIFY(readFile(session().project().folder / "project.yaml", mebibyte).contains("du u = -0.25"));
        VERIFY_CONTAINS(child<QLabel>(coefficients, "note").text(), "New Run");

        child<QAction>(window_, "new").trigger();
        QTRY_VERIFY_WITH_TIMEOUT(coefficients.upToDate(), patience);
        QCOMPARE(map.table().at(cell).mark, HeatMap::Mark::Framed);
        QVERIFY(std::abs(map.table().at(cell).value + 0.25) < 1e-5);
    }

    void missingLogsAreReportedInThePanels() {
        const fs::path project = session().project().folder;
        closeProject();
        fs::remove_all(folder_);
        window_.open(project, MainWindow::Start::Viewing);
        const auto& message = child<QLabel>(panel<HorizonPanel>(), "message");
        QTRY_VERIFY2(message.isVisible() && message.text().contains("field day"), qPrintable(message.text()));
    }

    void aLogWithoutPositionPlotsWhatItHas() {
        writeAtomically(home_ / "partial.csv", withoutColumns(logs_.front(), 1, 3));
        drop(home_ / "partial.csv");
        finishEarly();
        QVERIFY(!child<Plot>(panel<PredictionPanel>(), "North (m)").isVisible());
        QVERIFY(child<Plot>(panel<PredictionPanel>(), "North (m/s)").isVisible());
        QTRY_VERIFY_WITH_TIMEOUT(panel<HorizonPanel>().upToDate(), patience);
        QVERIFY(!child<Plot>(panel<HorizonPanel>(), "Position").isVisible());
        QVERIFY(child<Plot>(panel<HorizonPanel>(), "Rate").isVisible());
    }

    void logsThatNeedADecisionOpenTheImportPage() {
        std::string log = logs_.front();
        log.replace(log.find("u1,u2,u3,u4"), 11, "alpha,beta,gamma,delta");
        writeAtomically(home_ / "unnamed.csv", log);
        drop(home_ / "unnamed.csv");
        QTRY_VERIFY(!child<QDockWidget>(window_, "Logs").widget()->visibleRegion().isEmpty());
        QTRY_COMPARE(session().status().state, RunState::Idle);
        QVERIFY(listRuns(session().project().folder).empty());
    }
};

QTEST_MAIN(FlightWindowTest)
#include "flight_window_test.moc"
