// Panning a plot of a million samples, and the time from dropping real logs on the window to every plot.

#include "app/main_window.h"
#include "app/project_window.h"
#include "core/engine/parallel.h"
#include "tests/support/user_folders.h"
#include "widgets/common/plot.h"
#include "widgets/common/theme.h"
#include "widgets/flight/flight_scene.h"
#include "widgets/flight/plugin.h"
#include "widgets/flight/replay_panel.h"

#include <QApplication>
#include <QElapsedTimer>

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
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
