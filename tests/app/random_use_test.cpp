#include "app/main_window.h"
#include "app/project_window.h"
#include "core/engine/random.h"
#include "tests/support/fixtures.h"
#include "tests/support/user_folders.h"
#include "widgets/common/qt_text.h"
#include "widgets/flight/plugin.h"
#include "widgets/grasp/plugin.h"
#include "widgets/navigation/plugin.h"
#include "widgets/vision/plugin.h"

#include <QDialog>
#include <QDockWidget>
#include <QMenuBar>
#include <QPointer>

using namespace kestrel;
using namespace kestrel::test;
namespace fs = std::filesystem;

/// A user who does anything, in any order. KESTREL_FUZZ_SECONDS keeps them at it, and KESTREL_FUZZ_SEED picks another.
class RandomUseTest : public QObject {
    Q_OBJECT

    UserFolders home_;
    std::array<StudyPlugin, 4> plugins_{grasp::plugin(), vision::plugin(), flight::plugin(), navigation::plugin()};
    std::optional<MainWindow> window_;
    Random random_{static_cast<std::uint64_t>(qEnvironmentVariableIntValue("KESTREL_FUZZ_SEED")), "use"};

    template <class Choices>
    auto any(const Choices& choices) {
        return choices[static_cast<int>(random_.below(std::size(choices)))];
    }
    template <class Widget>
    QList<Widget*> all() {
        return window_->findChildren<Widget*>();
    }

    void openSomething() {
        const fs::path project = home_ / any(fixtureProjects);
        window_->open(random_.chance(0.2) ? project / "runs/0001" : project,
                      random_.chance(0.3) ? MainWindow::Start::Training : MainWindow::Start::Viewing);
    }

    void arrangePanels() {
        QDockWidget* dock = any(all<QDockWidget>());
        switch (random_.below(5)) {
        case 0:
            dock->setFloating(!dock->isFloating());
            break;
        case 1:
            dock->close();
            break;
        default:
            dock->show();
            dock->raise();
        }
    }

    /// Clicks, drags or types in whatever lies at some point of a panel.
    void touchAPanel() {
        QList<QDockWidget*> docks = all<QDockWidget>();
        // What is typed into Settings could be a budget of hours.
        docks.removeIf([](const QDockWidget* dock) {
            return dock->widget()->visibleRegion().isEmpty() || dock->objectName() == "Settings";
        });
        if (docks.empty()) {
            return;
        }
        const auto pointIn = [&](const QWidget* widget) {
            return QPointF(random_.uniform() * widget->width(), random_.uniform() * widget->height()).toPoint();
        };
        QList<QWidget*> parts = any(docks)->widget()->findChildren<QWidget*>();
        parts.removeIf([](const QWidget* part) { return !part->isVisible() || part->isWindow(); });
        const QPointer<QWidget> part = parts.empty() ? nullptr : any(parts);
        if (part == nullptr) {
            return;
        }
        const QPoint from = pointIn(part);
        const QPoint to = random_.chance(0.6) ? from : pointIn(part);
        const auto key = any(std::array{Qt::Key_Right, Qt::Key_Down, Qt::Key_Delete, Qt::Key_Space, Qt::Key_Escape});
        const std::array<std::function<void()>, 4> moves{
            [&] { QTest::mousePress(part, Qt::LeftButton, {}, from); }, [&] { QTest::mouseMove(part, to); },
            [&] { QTest::mouseRelease(part, Qt::LeftButton, {}, to); }, [&] { QTest::keyClick(part, key); }};
        for (const auto& move : std::span(moves).first(random_.chance(0.3) ? 4 : 3)) {
            if (part != nullptr && part->isVisible()) {
                move();
            }
        }
    }

    void chooseFromAMenu() {
        QList<QAction*> actions;
        for (const QMenu* menu : all<QMenu>()) {
            actions << menu->actions();
        }
        if (QAction* action = any(actions); action->isEnabled() && action->text() != "&Quit") {
            action->trigger();
        }
    }

    void act() {
        const std::size_t choice = random_.below(100);
        if (choice < 2) {
            window_->close();
            window_.emplace(plugins_).show();
        } else if (choice < 6 || window_->project() == nullptr) {
            openSomething();
        } else if (Session& session = window_->project()->session(); choice < 36) {
            any(window_->project()->runActions())->trigger();
        } else if (choice < 40) {
            session.change("steps", session.status().step + 20);
        } else if (choice < 43) {
            session.rewind(static_cast<std::int64_t>(random_.below(8)));
        } else if (choice < 44 && session.status().step > 0) {
            session.branch(1, {});
        } else if (choice < 62) {
            arrangePanels();
        } else if (choice < 70) {
            chooseFromAMenu();
        } else {
            touchAPanel();
        }
    }

private slots:
    void leavesEveryRunWhole() {
        for (const char* name : fixtureProjects) {
            copyFixture(name, home_);
        }
        // The trash is then refused, so that there is always a run to open.
        qputenv("XDG_DATA_HOME", "/dev/null");
        QTimer dismiss;
        connect(&dismiss, &QTimer::timeout, [] {
            for (QWidget* open : {QApplication::activePopupWidget(), QApplication::activeModalWidget()}) {
                if (open != nullptr) {
                    open->close();
                }
            }
        });
        dismiss.start(30);

        window_.emplace(plugins_).show();
        const QDeadlineTimer deadline(std::chrono::seconds(qEnvironmentVariableIntValue("KESTREL_FUZZ_SECONDS")));
        int acts = 0;
        for (; acts < 200 || !deadline.hasExpired(); ++acts) {
            act();
            QTest::qWait(any(std::array{0, 0, 1, 10, 60}));
            QVERIFY(QTest::qWaitFor([] { return QApplication::activeModalWidget() == nullptr; }, 60'000));
            if (ProjectWindow* project = window_->project(); project != nullptr && project->session().status().error) {
                QFAIL(qPrintable(QString("Act %1: ").arg(acts) + messageOf(project->session().status().error)));
            }
        }
        window_.reset();
        qInfo("%d acts", acts);

        const auto studies = studiesOf(plugins_);
        for (const char* name : fixtureProjects) {
            QCOMPARE(loadProject(home_ / name, studies).seed, 3U);
            for (const fs::path& folder : listRuns(home_ / name)) {
                const RunReader run(folder, studies);
                QVERIFY(!run.beingWritten());
                QCOMPARE(std::ssize(run.metrics()), run.latestModel().step);
                QCOMPARE(run.checkpoint().transform([](const Checkpoint& at) { return at.step; }).value_or(0),
                         run.latestModel().step);
            }
        }
    }
};

QTEST_MAIN(RandomUseTest)
#include "random_use_test.moc"
