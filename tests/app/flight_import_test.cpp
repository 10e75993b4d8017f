#include "core/flight/study.h"
#include "core/io/file.h"
#include "tests/flight/log/drawn_log.h"
#include "tests/support/support.h"
#include "tests/support/window.h"
#include "widgets/common/plot.h"
#include "widgets/common/session.h"
#include "widgets/flight/flight_cursor.h"
#include "widgets/flight/import_page.h"
#include "widgets/flight/log_panel.h"

#include <QComboBox>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QTabBar>
#include <QTableWidget>
#include <QToolButton>
#include <QTreeWidget>

using namespace kestrel;
using namespace kestrel::flight;
using namespace kestrel::test;

namespace {

constexpr int patience = 30'000;

/// A new project, and its panel on the screen.
class Desk {
public:
    Desk() : session_(newProject(), {}), panel_(session_, cursor) {
        panel_.resize(620, 640);
        panel_.show();
    }

    [[nodiscard]] std::filesystem::path operator/(const std::string& name) const { return scratch_ / name; }
    [[nodiscard]] Settings stored() const { return loadProject(scratch_ / "", std::array{&study()}).settings; }
    void add(const Paths& paths) { panel_.addLogs(paths); }

    template <class Widget>
    [[nodiscard]] Widget& find(const QString& name = {}) const {
        return child<Widget>(panel_, name);
    }

    [[nodiscard]] QString caption() const { return find<QLabel>("caption").text(); }

    [[nodiscard]] QString cell(int row, int column) const {
        const QTreeWidgetItem* item = find<QTreeWidget>().topLevelItem(row);
        return item != nullptr ? item->text(column) : QString();
    }

    [[nodiscard]] QString lines(const QString& name) const {
        QString text;
        for (int row = 0; row < find<QListWidget>(name).count(); ++row) {
            text += find<QListWidget>(name).item(row)->text() + "\n";
        }
        return text;
    }

    void click(const QString& name) const { QTest::mouseClick(&find<QAbstractButton>(name), Qt::LeftButton); }

    void select(int row) const {
        auto& list = find<QTreeWidget>();
        QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualItemRect(list.topLevelItem(row)).center());
    }

    void showImport() const {
        QTest::mouseClick(&find<QTabBar>(), Qt::LeftButton, {}, find<QTabBar>().tabRect(2).center());
    }

    void dragOver(double from, double to, Qt::KeyboardModifiers keys = {}) const {
        auto& plot = find<Plot>("state");
        const auto at = [&](double x) { return QPoint(qRound(plot.pixelOf({x, 0}).x()), plot.height() / 2); };
        QTest::mousePress(&plot, Qt::LeftButton, keys, at(from));
        QTest::mouseMove(&plot, at(to));
        QTest::mouseRelease(&plot, Qt::LeftButton, keys, at(to));
    }

    [[nodiscard]] double secondsUsed() const { return cell(0, 2).chopped(2).toDouble(); }

    FlightCursor cursor;

private:
    [[nodiscard]] Project newProject() const {
        writeAtomically(scratch_ / "project.yaml", "format: 1\nstudy: flight\nsimulator.duration: 20\n");
        return loadProject(scratch_ / "", std::array{&study()});
    }

    Scratch scratch_;
    Session session_;
    LogsPanel panel_;
};

} // namespace

class FlightImportTest : public QObject {
    Q_OBJECT

private slots:
    void replacesSimulatedLogsWithTheUsers() {
        Desk desk;
        QTRY_VERIFY_WITH_TIMEOUT(desk.caption().startsWith("Simulated"), patience);
        QCOMPARE(desk.cell(0, 0), "simulated 1");

        DrawnLog().save(desk / "logs/<b>a.csv");
        DrawnLog(20, 0.02, 50)
            .each([](Row& row) { row[X] = row[T] > 5 && row[T] < 6 ? NAN : row[X]; })
            .save(desk / "logs/b.csv");
        DrawnLog(10).save(desk / "logs/copy.csv");
        desk.add({desk / "logs"});
        QTRY_COMPARE_WITH_TIMEOUT(desk.caption(), "Flights in use: 2 of 3", patience);
        QCOMPARE(desk.cell(0, 0) + desk.cell(0, 3), "<b>a.csvSound");
        QCOMPARE(desk.cell(1, 3), "2 warnings");
        QCOMPARE(desk.cell(2, 3), "Left out");
        VERIFY_CONTAINS(desk.lines("health"), "duplicate of <b>a.csv");

        desk.select(1);
        QCOMPARE(desk.cursor.flight(), "b.csv");
        QTRY_VERIFY(desk.find<Plot>("controls").curveCount() == 4 && desk.find<Plot>("state").pointCount(0) == 1000);
        desk.cursor.moveTo("copy.csv", 3);
        desk.click("remove");
        QTRY_COMPARE_WITH_TIMEOUT(desk.caption(), "Flights in use: 2 of 2", patience);
        QCOMPARE(desk.stored().get<Paths>("data"), (Paths{desk / "logs/<b>a.csv", desk / "logs/b.csv"}));
        QVERIFY(std::filesystem::exists(desk / "logs/copy.csv"));
    }

    void savesDraggedSpans() {
        Desk desk;
        desk.add({DrawnLog().save(desk / "a.csv")});
        QTRY_VERIFY_WITH_TIMEOUT(desk.cell(0, 0) == "a.csv" && desk.find<Plot>("state").curveCount() == 3 &&
                                     desk.find<Plot>("state").pointCount(0) == 1500,
                                 patience);
        QTest::qWait(50);
        desk.dragOver(5, 25);
        QTRY_VERIFY_WITH_TIMEOUT(std::abs(desk.secondsUsed() - 20) < 0.3, patience);
        desk.dragOver(10, 15, Qt::ShiftModifier);
        QTRY_VERIFY_WITH_TIMEOUT(std::abs(desk.secondsUsed() - 15) < 0.3, patience);
        QCOMPARE(desk.stored().get<Names>("log.spans").size(), 2);
        desk.click("clearSpans");
        QTRY_COMPARE_WITH_TIMEOUT(desk.secondsUsed(), 30, patience);
        QVERIFY(desk.stored().get<Names>("log.spans").empty());
    }

    void proposesChecksAndSaves() {
        Desk desk;
        desk.add({DrawnLog()
                      .toEastNorthUp()
                      .named("t,PX,PY,PZ,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz,m1,m2,m3,m4")
                      .save(desk / "a.csv")});
        desk.showImport();
        auto& frame = desk.find<QComboBox>("log.frame");
        QTRY_COMPARE_WITH_TIMEOUT(frame.currentText(), "enu", patience);
        QCOMPARE(desk.find<QComboBox>("log.columns.q").currentText(), "wy");
        QCOMPARE(desk.find<QTableWidget>().item(1, 0)->text(), "0.02");
        VERIFY_CONTAINS(desk.lines("verdicts"), "velocity follows the change of position");

        QTest::keyClick(&frame, Qt::Key_Up);
        QTRY_VERIFY_WITH_TIMEOUT(desk.lines("verdicts").contains("frame is not ned"), patience);
        desk.click("propose");
        QTRY_COMPARE_WITH_TIMEOUT(frame.currentText(), "enu", patience);
        desk.click("save");
        QCOMPARE(desk.stored().get<std::string>("log.frame"), "enu");
        QCOMPARE(desk.stored().get<Text>("log.columns.x").text, "PX");
        QTRY_VERIFY_WITH_TIMEOUT(desk.lines("verdicts").contains("follows"), patience);
        QVERIFY(!desk.find<QPushButton>("save").isEnabled());
    }

    void mendsALogThatCannotBeRead() {
        Desk desk;
        desk.add({DrawnLog()
                      .scale(Vz, Vz, -1)
                      .named("k,x,y,z,qw,qx,qy,qz,vx,vy,vz,p,q,r,u1,u2,u3,u4")
                      .save(desk / "a.csv")});
        QTRY_VERIFY_WITH_TIMEOUT(desk.lines("verdicts").contains("named like a time"), patience);
        QVERIFY(desk.find<ImportPage>().isVisible());
        QCOMPARE(desk.cell(0, 3), "Cannot be read");

        QTest::keyClick(&desk.find<QComboBox>("log.columns.t"), Qt::Key_Down);
        QTRY_VERIFY_WITH_TIMEOUT(desk.lines("verdicts").contains("'vz' has the opposite sign"), patience);
        desk.click("negate log.columns.vz");
        QTRY_VERIFY_WITH_TIMEOUT(desk.lines("verdicts").contains("velocity follows"), patience);
        desk.click("save");
        QTRY_COMPARE_WITH_TIMEOUT(desk.cell(0, 3), "Sound", patience);
        QCOMPARE(desk.stored().get<Text>("log.columns.vz").text, "-vz");
    }

    void listsTheTopicsOfAUlog() {
        REQUIRE_REAL_DATA();
        Desk desk;
        desk.add({dataFolder() / "flight/px4/sample_px4_events.ulg"});
        desk.showImport();
        QTRY_COMPARE_WITH_TIMEOUT(desk.find<QComboBox>("log.columns.u4").currentText(),
                                  "vehicle_thrust_setpoint.xyz[2]", patience);
        const auto& topics = desk.find<QTableWidget>();
        QString rate;
        for (int row = 0; row < topics.rowCount(); ++row) {
            rate = topics.verticalHeaderItem(row)->text() == "vehicle_attitude" ? topics.item(row, 0)->text() : rate;
        }
        QCOMPARE(rate, "20.0");
    }
};

QTEST_MAIN(FlightImportTest)
#include "flight_import_test.moc"
