#include "app/main_window.h"
#include "app/project_window.h"
#include "core/io/file.h"
#include "tests/flight/log/log_writer.h"
#include "tests/support/user_folders.h"
#include "tests/support/window.h"
#include "widgets/common/legend.h"
#include "widgets/common/plot.h"
#include "widgets/flight/control_costs.h"
#include "widgets/flight/control_results.h"
#include "widgets/flight/control_traces.h"
#include "widgets/flight/live_flight.h"
#include "widgets/flight/live_panel.h"
#include "widgets/flight/live_scene.h"
#include "widgets/flight/plugin.h"
#include "widgets/flight/policy_graph.h"
#include "widgets/flight/policy_panel.h"

#include <QAction>
#include <QComboBox>
#include <QDockWidget>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QTableWidget>
#include <QToolButton>

#include <format>

using namespace kestrel;
using namespace kestrel::flight;
using namespace kestrel::test;
namespace fs = std::filesystem;

namespace {

QStringList namesIn(const Legend& legend) {
    QStringList names;
    for (const CurveKey& key : legend.keys()) {
        names << key.name;
    }
    return names;
}

double numberIn(const QTableWidget& table, int row, int column) {
    return table.item(row, column)->text().replace("−", "-").toDouble();
}

} // namespace

/// One user's visit, in order.
class FlightControlWindowTest : public QObject {
    Q_OBJECT

    UserFolders home_;
    std::array<StudyPlugin, 1> plugins_{plugin()};
    MainWindow window_{plugins_};

    Session& session() { return window_.project()->session(); }
    LivePanel& live() { return child<LivePanel>(window_); }
    LiveScene& scene() { return child<LiveScene>(window_); }
    QString reading() { return child<QLabel>(live(), "reading").text(); }

    void trigger(const QString& textPart) {
        const auto actions = window_.findChildren<QAction*>();
        const auto found =
            std::ranges::find_if(actions, [&](const QAction* action) { return action->text().contains(textPart); });
        QVERIFY(found != actions.end() && (*found)->isEnabled());
        (*found)->trigger();
    }

    void trainTo(std::int64_t steps) {
        for (std::int64_t step = session().runner().status().step; step < steps; ++step) {
            session().runner().step();
        }
        AWAIT(session().status().step == steps && session().status().state == RunState::Paused);
    }

    void holdOrFlyOn() { QTest::mouseClick(&child<QToolButton>(live(), "play"), Qt::LeftButton); }

    void exportHeader(const fs::path& file) {
        QTimer::singleShot(0, this, [&] {
            auto& name = child<QLineEdit>(child<QFileDialog>(window_), "fileNameEdit");
            name.setText(QString::fromStdString(file));
            QTest::keyClick(&name, Qt::Key_Return);
        });
        trigger("kestrel_policy.h");
    }

    void dismiss(const QString& textPart) {
        AWAIT(window_.findChild<QMessageBox*>() != nullptr);
        VERIFY_CONTAINS(child<QMessageBox>(window_).text(), textPart);
        delete &child<QMessageBox>(window_);
    }

    void drag(QPoint from, QPoint by) {
        QTest::mousePress(&scene(), Qt::LeftButton, {}, from);
        QTest::mouseMove(&scene(), from + by);
        QTest::mouseRelease(&scene(), Qt::LeftButton, {}, from + by);
    }

    /// A project that flies two short courses, from simulated logs in files.
    fs::path projectWithLogs(const std::string& name, bool deadRudder) {
        const fs::path folder = home_ / name;
        fs::create_directories(folder / "logs");
        for (Flight& flight : recordFlights(session().project().settings, 1)) {
            flight.states.resize(std::min<std::size_t>(flight.states.size(), 3000));
            flight.controls.resize(flight.states.size());
            for (Controls& controls : flight.controls) {
                controls[2] = deadRudder ? controls[1] : controls[2];
            }
            writeAtomically(folder / "logs" / (flight.name + ".csv"), formatLog(flight));
        }
        writeAtomically(folder / "project.yaml",
                        "format: 1\nstudy: flight\nseed: 1\ndata: [logs]\ntask: maneuvers\nsteps: 3\n"
                        "search.scenarios: 32\nmodel.cached: 4\ncourse: {maneuvers: [circle, waypoints], radius: 1, "
                        "waypoints: ['0 3 0 0']}\n");
        return folder;
    }

private slots:
    void initTestCase() {
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        window_.resize(1366, 768);
        window_.show();
        QVERIFY(QTest::qWaitForWindowExposed(&window_));
    }

    void settingATaskLeadsToThePanels() {
        window_.open("heli-model", MainWindow::Start::Viewing);
        const auto& dock = child<QDockWidget>(window_, "Flight");
        AWAIT(dock.isHidden());
        trigger("Reset Layout");
        AWAIT(dock.isHidden());
        QTest::keyClick(&child<QComboBox>(window_, "task"), Qt::Key_Down);
        AWAIT(live().isVisible() && child<PolicyPanel>(window_).isVisible() &&
              child<ResultsPanel>(window_).isVisible());
        VERIFY_CONTAINS(child<QLabel>(live(), "message").text(), "Press Train");
    }

    void theUntrainedPolicyCrashesAndIsNotExported() {
        session().change("search.scenarios", std::int64_t{32});
        session().change("eval.duration", 30.0);
        session().change("model.cached", std::int64_t{4});
        session().runner().train();
        session().runner().pause();
        AWAIT(child<ResultsPanel>(window_).upToDate());
        QVERIFY(!child<QTableWidget>(child<ResultsPanel>(window_)).item(2, 3)->text().startsWith("0/"));
        exportHeader(home_ / "early.h");
        dismiss("not exported");
        QVERIFY(!fs::exists(home_ / "early.h"));

        LiveFlight flight(std::make_shared<const Trained>(session().runner().model()), Flyer::Policy, World::Model, 0,
                          0);
        flight.push({30, 0, 0});
        while (!flight.over()) {
            flight.advance(0.1);
        }
        QVERIFY(flight.outcome().crashes > 0 && flight.outside() && !flight.spent());
        QVERIFY(flight.moment().helicopter.position.allFinite());
        flight.advance(2);
        QVERIFY(flight.spent());
    }

    void aBetterPolicyIsTakenUpInMidFlight() {
        const auto idle = std::make_shared<const Trained>(session().runner().model());

        trainTo(19);
        LiveFlight flight(idle, Flyer::Policy, World::Simulator, 0, 0);
        flight.push({1, 0, 0});
        flight.advance(1);
        QVERIFY(flight.error() > 0.4);
        flight.adopt(Trained(session().runner().model()));
        flight.advance(10);
        QVERIFY(!flight.over() && flight.error() < 0.15);

        AWAIT(live().upToDate());
        QTest::keyClick(&child<QComboBox>(live(), "Where"), Qt::Key_Down);
        const double left = scene().moment().time;
        AWAIT(scene().moment().time != left && scene().moment().trail.size() > 3);
        holdOrFlyOn();
        const Moment before = scene().moment();
        trainTo(20);
        AWAIT(reading().endsWith("iteration 20"));
        QCOMPARE(scene().moment().time, before.time);
        QVERIFY(scene().moment().trail == before.trail);
        holdOrFlyOn();
        QVERIFY(QRect(0, 0, 1366, 740).contains(QRect({}, window_.minimumSizeHint())));
    }

    void rewindingFliesThePolicyOfThenFromTheStart() {
        holdOrFlyOn();
        const auto& graph = child<PolicyGraph>(window_);
        const std::vector<float> now = learntOf(*session().model()).policies.front().weights;
        session().rewind(0);
        AWAIT(reading().endsWith("iteration 0") && child<ResultsPanel>(window_).upToDate());
        QCOMPARE(scene().moment().time, 0.0);
        QVERIFY(graph.weights() != now);
        VERIFY_CONTAINS(child<QLabel>(child<ResultsPanel>(window_), "caption").text(), "Iteration 0, 24");
        session().showPresent();
        AWAIT(reading().endsWith("iteration 20") && graph.weights() == now);
        holdOrFlyOn();
    }

    void aDragOfTheHelicopterBlowsItThatWay() {
        AWAIT(!scene().frame().isNull());
        AWAIT(scene().moment().time > 0.2 && QLineF(scene().helicopterPixel(), scene().rect().center()).length() < 40);
        const Eigen::Vector3d rightward = scene().sight().toScreen.row(0);
        drag({10, scene().height() - 10}, {200, 0});
        AWAIT(scene().sight().toScreen.row(0).dot(rightward) < 0.5);
        QVERIFY(scene().moment().helicopter.velocity.norm() < 0.5);

        // The camera follows the helicopter, so the place is taken in the world, along the screen's axes.
        const auto onScreen = [&] {
            return Eigen::Vector2d(scene().sight().toScreen * scene().moment().helicopter.position);
        };
        const QPoint start = scene().helicopterPixel().toPoint();
        drag(start, {250, 0});
        AWAIT(onScreen().x() > 0.8);
        holdOrFlyOn();
        VERIFY_CONTAINS(child<QLabel>(live(), "alert").text(), "Outside");
        QVERIFY(std::abs(onScreen().y()) < onScreen().x());
    }

    void thePilotFliesOnlyTheSimulatorAndGetsGustsToo() {
        QTest::keyClick(&child<QComboBox>(live(), "Who flies"), Qt::Key_End);
        const auto& where = child<QComboBox>(live(), "Where");
        QVERIFY(!where.isEnabled());
        QCOMPARE(where.currentText(), "In the simulator");
        AWAIT(!reading().contains("iteration"));
        QTest::mouseClick(&child<QPushButton>(live(), "gust"), Qt::LeftButton);
        AWAIT(scene().moment().helicopter.velocity.head<2>().norm() > 1);
        QTest::keyClick(&scene(), Qt::Key_Up);
        AWAIT(scene().moment().helicopter.velocity.z() < -0.7);

        holdOrFlyOn();
        const double held = scene().moment().time;
        QTest::qWait(120);
        QCOMPARE(scene().moment().time, held);
    }

    void theGraphHasTheNewestWeights() {
        AWAIT(child<PolicyPanel>(window_).upToDate());
        const Policy policy = learntOf(*session().runner().model()).policies.front();
        const auto& graph = child<PolicyGraph>(window_);
        QCOMPARE(graph.weights(), policy.weights);
        QCOMPARE(graph.readOut(graph.pixelOf(signal::inputs)).split('\n').mid(0, 2),
                 QStringList({"far.z: the tanh of a weighted sum",
                              "vertical error (z) →  " + briefNumber(policy.weights.front())}));
        for (const char* name : {"graph.png", "graph.pdf", "graph.csv"}) {
            graph.exportTo(QString::fromStdString(home_ / name));
            QVERIFY(fs::file_size(home_ / name) > 500);
        }
    }

    void thePolicyIsComparedWithThePilot() {
        const auto& results = child<ResultsPanel>(window_);
        AWAIT(results.upToDate());
        const auto& table = child<QTableWidget>(results);
        QCOMPARE(table.item(4, 0)->text(), "Simulated pilot");
        QCOMPARE(table.item(3, 3)->text(), "0/24");
        QCOMPARE(table.item(3, 4)->text(), "24/24");
        QCOMPARE_LT(numberIn(table, 0, 2), numberIn(table, 4, 2));
        const auto& costs = child<CostBars>(results).columns().front().costs;
        const double sum = std::ranges::fold_left(costs, 0.0, std::plus()) - costs[std::size_t(CostTerm::Envelope)];
        QVERIFY(std::abs(sum / -numberIn(table, 0, 1) - 1) < 0.01);

        const auto& traces = child<TracesPanel>(window_);
        QCOMPARE(child<Plot>(traces).curveCount(), 0);
        child<QDockWidget>(window_, "Traces").raise();
        AWAIT(traces.upToDate());
        QCOMPARE(namesIn(child<Legend>(traces)), QStringList({"Learned policy", "Simulated pilot"}));
        QCOMPARE(child<Plot>(traces, "Up (m/s)").pointCount(1), 1500);

        exportHeader(home_ / "policy.h");
        AWAIT(fs::exists(home_ / "policy.h"));
    }

    void withLogsThereIsNoSimulator() {
        window_.open(projectWithLogs("own", false), MainWindow::Start::Training);
        AWAIT(session().status().state == RunState::Finished);
        child<QDockWidget>(window_, "Traces").raise();
        const auto& traces = child<TracesPanel>(window_);
        AWAIT(traces.upToDate() && live().upToDate());
        QCOMPARE(namesIn(child<Legend>(traces)),
                 QStringList({"Learned policy", "Sliding set point", "Intended", "Logged flight"}));
        VERIFY_CONTAINS(child<QLabel>(traces, "caption").text(), "simulated in the model");
        QCOMPARE(child<QComboBox>(live(), "Where").currentText(), "In the model");
        QCOMPARE(child<QComboBox>(live(), "Who flies").count(), 2);
        QTest::keyClick(&child<QComboBox>(live(), "Course"), Qt::Key_End);
        AWAIT(reading().startsWith("Waypoints"));
        QTest::keyClick(&child<QComboBox>(traces, "Course"), Qt::Key_End);
        AWAIT(traces.upToDate());
        const Series& east = child<Plot>(traces, "East (m)").curve(3).points;
        QVERIFY(std::abs(east[east.size() - 1].y() - 3) < 0.6);
    }

    void aRefusalToSearchIsExplained() {
        window_.open(projectWithLogs("tied", true), MainWindow::Start::Training);
        dismiss("No policy can be searched for");
        AWAIT(child<QLabel>(live(), "message").text().contains("Log a minute or two"));
    }
};

QTEST_MAIN(FlightControlWindowTest)
#include "flight_control_window_test.moc"
