// Panning a plot of a million samples, the time from dropping real logs on the window to every plot, and the window
// with a log of ten hours.

#include "app/main_window.h"
#include "app/project_window.h"
#include "core/engine/parallel.h"
#include "tests/flight/log/log_writer.h"
#include "tests/flight/long_logs.h"
#include "tests/support/timing.h"
#include "tests/support/user_folders.h"
#include "widgets/common/plot.h"
#include "widgets/common/theme.h"
#include "widgets/flight/flight_scene.h"
#include "widgets/flight/import_page.h"
#include "widgets/flight/log_panel.h"
#include "widgets/flight/plugin.h"
#include "widgets/flight/replay_panel.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QListWidget>
#include <QTabWidget>
#include <QThreadPool>

#include <cmath>
#include <print>
#include <random>

using namespace kestrel;

namespace {

double secondsOf(const QElapsedTimer& clock) {
    return static_cast<double>(clock.nsecsElapsed()) / 1e9;
}

/// Each frame is a move of the mouse, and lasts until the window has been painted and sent to the display.
void pan(std::size_t inView) {
    constexpr std::size_t count = 1'000'000;
    constexpr int frames = 200;
    std::seed_seq seed{1};
    std::mt19937 random(seed);
    std::normal_distribution<double> noise;
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i) {
        values[i] = std::sin(static_cast<double>(i) / 2e4) + noise(random);
    }
    Plot plot("Sample", "Noise");
    plot.setScaling(Plot::Scaling::Timeline);
    plot.setData(plot.addCurve("Noise", seriesColor(0), Plot::Style::Line), {0, 1, std::move(values)});
    plot.setXRange({0, static_cast<double>(inView)});
    plot.resize(1366, 600);
    plot.show();
    QTest::qWait(500);

    QElapsedTimer clock;
    clock.start();
    QTest::mousePress(&plot, Qt::LeftButton, {}, {800, 300});
    for (int frame = 1; frame <= frames; ++frame) {
        QTest::mouseMove(&plot, {796 - frame, 300});
        QApplication::processEvents();
        plot.repaint();
        QApplication::sync();
    }
    QTest::mouseRelease(&plot, Qt::LeftButton);
    std::println("a million samples, {} in view: {:.0f} frames a second, panned by {:.0f}", inView,
                 frames / secondsOf(clock), plot.xRange().low);
}

template <class Condition>
void waitFor(const Condition& condition) {
    if (!QTest::qWaitFor(condition, 200'000)) {
        throw std::runtime_error("the window never got there");
    }
}

void openLogs(const std::filesystem::path& folder) {
    const std::array plugins{flight::plugin()};
    MainWindow window(plugins);
    window.resize(1366, 768);
    window.show();
    QTest::qWait(500);

    QElapsedTimer clock;
    clock.start();
    window.openFiles({folder});
    waitFor([&] { return window.project() != nullptr; });
    const Session& session = window.project()->session();
    waitFor([&] { return session.status().step > 0 || session.status().error; });
    const double firstStep = secondsOf(clock);
    waitFor([&] { return session.status().state == RunState::Finished || session.status().error; });
    if (session.status().error) {
        std::rethrow_exception(session.status().error);
    }
    const double trained = secondsOf(clock);
    for (const flight::FitPanel* panel : window.findChildren<flight::FitPanel*>()) {
        panel->parentWidget()->parentWidget()->raise();
        waitFor([&] { return panel->upToDate(); });
    }
    const auto* replay = window.findChild<flight::ReplayPanel*>()->findChild<flight::FlightScene*>();
    waitFor([&] { return !replay->frame().isNull(); });
    std::println("nanobench: first step {:.1f} s, trained {:.1f} s, every plot of the final fit {:.1f} s", firstStep,
                 trained, secondsOf(clock));
}

void workOnLongLog(const std::filesystem::path& file) {
    writeAtomically(file, flight::formatLog(test::longFlight(10)));
    const std::array plugins{flight::plugin()};
    auto window = std::make_unique<MainWindow>(plugins);
    window->resize(1366, 768);
    window->show();
    const auto measure = [](const std::string& what, const auto& start, const auto& done) {
        test::measureInWindow("10 h: " + what, start, done);
    };
    measure(
        "dropping it on the window", [&] { window->openFiles({file}); }, [&] { return window->project() != nullptr; });
    Session& session = window->project()->session();
    for (const int seconds : {1, 2, 4, 7}) {
        session.runner().train();
        QTest::qWait(1000 * seconds);
        measure(
            std::format("Stop after {} s", seconds), [&] { session.runner().stop(); },
            [&] { return session.runner().wait(0); });
    }
    measure(
        "training", [&] { session.runner().train(); },
        [&] { return session.status().state == RunState::Finished || session.status().error; });
    if (session.status().error) {
        std::rethrow_exception(session.status().error);
    }
    const auto raise = [](const QWidget* panel) { panel->parentWidget()->parentWidget()->raise(); };
    for (const flight::FitPanel* panel : window->findChildren<flight::FitPanel*>()) {
        measure(
            panel->parentWidget()->parentWidget()->windowTitle().toStdString(), [&] { raise(panel); },
            [&] { return panel->upToDate(); });
    }
    const auto* logs = window->findChild<flight::LogsPanel*>();
    measure("Logs", [&] { raise(logs); }, [&] { return logs->findChild<Plot*>("state")->curveCount() > 0; });
    auto* page = logs->findChild<flight::ImportPage*>();
    measure(
        "the import page", [&] { logs->findChild<QTabWidget*>()->setCurrentWidget(page); },
        [&] { return page->findChild<QListWidget*>("verdicts")->count() > 1; });
    std::println("10 h: peak memory {:.2f} GB", test::memoryOf(QCoreApplication::applicationPid(), "VmHWM"));
    measure("closing", [&] { window.reset(); }, [] { return QThreadPool::globalInstance()->waitForDone(0); });
}

} // namespace

int main(int argc, char** argv) try {
    const test::UserFolders home;
    const QApplication application(argc, argv);
    setThreadBudget(0);
    for (const std::size_t inView : {1'000'000, 30'000, 2000, 100}) {
        pan(inView);
    }
    if (test::dataFolder().empty()) {
        std::println("nanobench: skipped, since KESTREL_DATA does not name the folder of real data");
    } else {
        openLogs(test::dataFolder() / "flight/nanobench/train");
    }
    workOnLongLog(home / "ten hours.csv");
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
