// How soon the window answers, for a sample of each kind: launching, opening, every panel during training, Pause, Stop
// and closing, and what it costs when left alone. Arguments name other samples.

#include "app/main_window.h"
#include "app/project_window.h"
#include "core/engine/parallel.h"
#include "core/io/prefix.h"
#include "tests/support/timing.h"
#include "tests/support/user_folders.h"
#include "widgets/flight/plugin.h"
#include "widgets/grasp/plugin.h"
#include "widgets/navigation/plugin.h"
#include "widgets/vision/plugin.h"

#include <QDockWidget>
#include <QElapsedTimer>
#include <QProcess>

#include <ctime>
#include <print>

using namespace kestrel;
using test::measureInWindow;

namespace {

void measureLaunch(const std::filesystem::path& picture) {
    std::array<qint64, 5> times{};
    for (qint64& time : times) {
        QElapsedTimer timer;
        timer.start();
        QProcess::execute((programPrefix() / "bin/kestrel").c_str(), {"--screenshot", picture.c_str(), "--after", "0"});
        time = timer.elapsed();
    }
    std::ranges::sort(times);
    std::println("Launch, save a picture of the start page, and exit: median {} ms, at most {} ms", times[2], times[4]);
}

void measureIdling(std::string_view what) {
    constexpr int seconds = 5;
    const auto rest = [](int milliseconds) {
        QEventLoop loop;
        QTimer::singleShot(milliseconds, &loop, &QEventLoop::quit);
        loop.exec();
    };
    // Live flights and robots go on for 10 s.
    rest(12'000);
    const std::clock_t before = std::clock();
    rest(1000 * seconds);
    std::println("{:52} {:6.2f}% of a core", what,
                 100.0 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / seconds);
}

void measureSample(MainWindow& window, const std::string& sample) {
    using enum RunState;
    std::println("{}", sample);
    const auto session = [&]() -> Session& { return window.project()->session(); };
    const auto press = [&](const char* action) { window.project()->findChild<QAction*>(action)->trigger(); };
    const auto reached = [&](RunState state) {
        return [&, state] {
            const RunStatus& status = session().status();
            return status.error ? (std::rethrow_exception(status.error), false) : status.state == state;
        };
    };
    const auto after = [](int milliseconds) {
        return [deadline = QDeadlineTimer(milliseconds)] { return deadline.hasExpired(); };
    };
    measureInWindow("  Open", [&] { window.open(sample, MainWindow::Start::Viewing); }, reached(Idle));
    session().change("steps", std::int64_t{100'000});
    measureInWindow("  Train, until it is running", [&] { press("train"); }, reached(Running));
    for (QDockWidget* dock : window.findChildren<QDockWidget*>()) {
        measureInWindow("  Show " + dock->objectName().toStdString(), [&] { dock->raise(); }, after(500));
    }
    window.project()->resetLayout();
    measureInWindow("  Pause", [&] { press("pause"); }, reached(Paused));
    const auto trainOn = [&] {
        // A step must end, or there would be nothing new to save.
        const std::int64_t step = session().status().step;
        while (session().status().step == step && !session().status().error) {
            QTest::qWait(10);
        }
        QTest::qWait(1300);
    };
    press("train");
    trainOn();
    measureInWindow("  Stop", [&] { press("stop"); }, reached(Idle));
    measureIdling("  Left idle");
    measureInWindow("  Resume, until it is running", [&] { press("train"); }, reached(Running));
    trainOn();
    measureInWindow("  Close the window", [&] { window.close(); }, after(0));
    window.show();
    QTest::qWait(500);
}

} // namespace

int main(int argc, char** argv) try {
    const test::UserFolders home;
    const QApplication application(argc, argv);
    measureLaunch(home / "start.png");
    setThreadBudget(0);
    const std::array plugins{grasp::plugin(), vision::plugin(), flight::plugin(), navigation::plugin()};
    MainWindow window(plugins);
    window.resize(1366, 768);
    window.show();
    measureIdling("The start page, left idle");
    std::vector<std::string> samples(argv + 1, argv + argc);
    if (samples.empty()) {
        samples = {"grasp-blocks",   "grasp-densenet", "robocup-field",
                   "heli-maneuvers", "khepera-maze",   "gantry-shapes"};
    }
    for (const std::string& sample : samples) {
        measureSample(window, sample);
    }
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
