// Training at full speed with every panel in view, beside the same run from the command line.

#include "app/main_window.h"
#include "app/project_window.h"
#include "core/engine/parallel.h"
#include "tests/support/program.h"
#include "tests/support/user_folders.h"
#include "widgets/grasp/plugin.h"

#include <QApplication>
#include <QDockWidget>
#include <QElapsedTimer>

#include <print>

using namespace kestrel;

namespace {

struct Watched {
    double seconds = 0;
    double longestStall = 0;
};

Watched trainInWindow(MainWindow& window) {
    window.open("grasp-blocks", MainWindow::Start::Viewing);
    ProjectWindow& project = *window.project();
    project.session().newRun();
    project.resetLayout();
    for (QDockWidget* dock : project.findChildren<QDockWidget*>()) {
        if (!project.tabifiedDockWidgets(dock).empty()) {
            project.addDockWidget(Qt::RightDockWidgetArea, dock);
        }
    }
    QTest::qWait(4000);

    Watched watched;
    QEventLoop loop;
    QElapsedTimer whole;
    QElapsedTimer sinceBeat;
    QTimer heart;
    heart.setTimerType(Qt::PreciseTimer);
    QObject::connect(&heart, &QTimer::timeout, [&] {
        watched.longestStall = std::max(watched.longestStall, static_cast<double>(sinceBeat.restart()));
        // The last checkpoint is left out, as it is from the command line's seconds.
        if (const RunStatus status = project.session().runner().status();
            status.step == status.budget || status.error) {
            watched.seconds = static_cast<double>(whole.elapsed()) / 1e3;
            loop.quit();
        }
    });
    project.session().runner().train();
    whole.start();
    sinceBeat.start();
    heart.start(5);
    loop.exec();
    return watched;
}

} // namespace

int main(int argc, char** argv) try {
    const test::UserFolders home;
    const QApplication application(argc, argv);
    setThreadBudget(0);
    const std::array plugins{grasp::plugin()};
    MainWindow window(plugins);
    window.resize(1600, 940);
    window.show();
    for (int round = 0; round < 3; ++round) {
        const double alone =
            test::Program(home / "", {"train", "grasp-blocks", "--json"}).finish().json()["seconds"].toDouble();
        const Watched watched = trainInWindow(window);
        std::println("command line {:.1f} s, window {:.1f} s: {:.0f}% of the rate; longest stall {:.0f} ms", alone,
                     watched.seconds, 100 * alone / watched.seconds, watched.longestStall);
        QTest::qWait(3000);
    }
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
