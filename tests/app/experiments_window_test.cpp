#include "app/main_window.h"
#include "app/project_window.h"
#include "app/report_export.h"
#include "core/engine/run_notes.h"
#include "tests/support/user_folders.h"
#include "tests/support/window.h"
#include "widgets/common/dashboard.h"
#include "widgets/common/legend.h"
#include "widgets/common/plot.h"
#include "widgets/navigation/plugin.h"

#include <QDialog>
#include <QDockWidget>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSignalSpy>
#include <QSpinBox>
#include <QTableView>

using namespace kestrel;
using namespace kestrel::test;
namespace fs = std::filesystem;

constexpr auto awkward = "<script>&\"%1 =1+1 é";

/// One user's visit, in order.
class ExperimentsWindowTest : public QObject {
    Q_OBJECT

    UserFolders home_;
    std::array<StudyPlugin, 1> plugins_{navigation::plugin()};
    MainWindow window_{plugins_};

    template <class Widget>
    Widget& the(const QString& name = {}) {
        return child<Widget>(window_, name);
    }
    Session& session() { return window_.project()->session(); }
    void press(const QString& action) { the<QAction>(action).trigger(); }
    int rows(const QString& table = "runs") { return the<QTableView>(table).model()->rowCount(); }
    int columnOf(const QString& title, const QString& table = "runs") {
        const QAbstractItemModel& model = *the<QTableView>(table).model();
        int column = model.columnCount() - 1;
        while (column >= 0 && model.headerData(column, Qt::Horizontal) != title) {
            --column;
        }
        return column;
    }
    QString cell(int row, const QString& title, const QString& table = "runs") {
        return the<QTableView>(table).model()->index(row, columnOf(title, table)).data().toString();
    }

private slots:
    void initTestCase() {
        qunsetenv("XDG_DATA_HOME");
        fs::create_directories(home_ / ".local/share");
        fs::create_directory(home_ / "maze");
        writeAtomically(home_ / "maze/project.yaml",
                        "format: 1\nstudy: navigation\nsteps: 3\neval.starts: 20\nevolution.population: 16\n");
        window_.show();
        window_.open(home_ / "maze", MainWindow::Start::Training);
        AWAIT(session().status().state == RunState::Finished);
    }

    void aSweepEndsInATable() {
        the<QDockWidget>("Sweep").raise();
        press("New Sweep…");
        the<QSpinBox>("seeds").setValue(2);
        the<QComboBox>("setting 1").setCurrentText("steps");
        the<QLineEdit>("values 1").setText("2, many");
        VERIFY_CONTAINS(the<QComboBox>("setting 1").window()->findChild<QLabel*>("remark")->text(), "whole number");
        the<QLineEdit>("values 1").setText("2, 10");
        QTest::keyClick(&the<QLineEdit>("values 1"), Qt::Key_Return);
        AWAIT(cell(0, "Seeds done", "sweep") == "2 of 2" && cell(1, "Seeds done", "sweep") == "2 of 2");
        VERIFY_CONTAINS(cell(1, "fitness", "sweep"), " ± ");
    }

    void comparedSeedsAreBands() {
        the<QDockWidget>("Dashboard").raise();
        press("Compare");
        const Legend& legend = *the<Dashboard>().findChild<Legend*>();
        AWAIT(legend.keys().size() == 3);
        QCOMPARE(legend.keys()[0].name, "Run 0001 (in view)");
        for (const Plot* plot : the<Dashboard>().findChildren<Plot*>()) {
            QCOMPARE(plot->curve(2).key.style, CurveStyle::Band);
            QCOMPARE(plot->curve(2).upper.size(), 10U);
            QCOMPARE(plot->pointCount(3), 10);
            QCOMPARE(plot->pointCount(4), 3);
        }
    }

    void theTableSortsEvaluatesAndShowsDifferences() {
        the<QDockWidget>("Runs").raise();
        AWAIT(rows() == 5);
        QCOMPARE(cell(0, "fitness"), "");
        press("Evaluate");
        AWAIT(!cell(0, "fitness").isEmpty());
        the<QTableView>("runs").sortByColumn(columnOf("Generations"), Qt::DescendingOrder);
        QCOMPARE(cell(0, "Generations"), "10");
        QCOMPARE(cell(2, "Run"), "Run 0001");

        press("Differences");
        QCOMPARE(rows("differences"), 2);
        QCOMPARE(cell(1, "Setting", "differences"), "steps");
        QCOMPARE(cell(0, "2 seeds", "differences"), "1, 2");
        press("Differences");
    }

    void namesAndNotesStayTextInTheReport() {
        the<QTableView>("runs").selectRow(2);
        press("Name and Notes…");
        auto* dialog = the<QDockWidget>("Runs").findChild<QDialog*>();
        QVERIFY(dialog != nullptr);
        dialog->findChild<QLineEdit*>()->setText(awkward);
        dialog->findChild<QPlainTextEdit*>()->setPlainText("</blockquote>\nsecond line");
        dialog->accept();
        AWAIT(cell(2, "Run") == awkward);

        writeReport(*window_.project(), home_ / "report.html");
        AWAIT(fs::exists(home_ / "report.html"));
        const QString page = QString::fromStdString(readFile(home_ / "report.html", 100 * mebibyte));
        QVERIFY(page.contains(QString("<h1>&lt;script&gt;&amp;&quot;%1 =1+1 é</h1>")));
        QVERIFY(page.contains("&lt;/blockquote&gt;\nsecond line") && !page.contains("<script"));
        QVERIFY(page.contains("<td>fitness</td>") && page.contains("<td>steps</td>"));
        const auto pictures =
            std::ssize(window_.project()->workspace().panels()) + the<Dashboard>().findChildren<Plot*>().size();
        QCOMPARE(page.count("src=\"data:image/png;base64,iVBOR"), pictures);
        QCOMPARE(page.count("src="), pictures);
        AWAIT(the<QTableView>("runs").isVisible() && QApplication::activeModalWidget() == nullptr);
    }

    void aRunGoesToTheTrashUnlessItIsBeingTrained() {
        session().change("steps", std::int64_t{5});
        session().runner().step();
        AWAIT(session().status().step == 4);
        QSignalSpy refusals(&session(), &Session::failed);
        the<QTableView>("runs").selectRow(2);
        press("Trash");
        VERIFY_CONTAINS(refusals.at(0).at(0).toString(), "is being trained");

        session().runner().stop();
        AWAIT(session().status().state == RunState::Idle);
        press("Trash");
        AWAIT(rows() == 4);
        QCOMPARE(loadNotes(home_ / ".local/share/Trash/files/0001").name, awkward);
        QVERIFY(session().status().folder.empty());
    }
};

QTEST_MAIN(ExperimentsWindowTest)
#include "experiments_window_test.moc"
