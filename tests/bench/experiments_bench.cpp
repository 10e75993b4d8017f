// Experiments at scale: a project of 500 runs, a curve of a million points, rewinding, and a sweep beside the same runs
// trained one after another.

#include "app/main_window.h"
#include "app/project_window.h"
#include "core/engine/parallel.h"
#include "tests/support/program.h"
#include "tests/support/timing.h"
#include "tests/support/user_folders.h"
#include "widgets/common/dashboard.h"
#include "widgets/common/legend.h"
#include "widgets/common/plot.h"
#include "widgets/grasp/plugin.h"

#include <QDockWidget>
#include <QElapsedTimer>
#include <QTableView>

#include <fstream>
#include <print>

using namespace kestrel;
using test::measureInWindow;
namespace fs = std::filesystem;

namespace {

void measureSweep(const fs::path& folder) {
    QElapsedTimer timer;
    timer.start();
    test::resultOf(folder, {"sweep", "khepera-maze", "--seeds", "8", "--set", "steps=20"});
    const qint64 swept = timer.restart();
    for (int seed = 1; seed <= 8; ++seed) {
        const auto run =
            test::resultOf(folder, {"train", "khepera-maze", "--seed", QString::number(seed), "--set", "steps=20"});
        test::resultOf(folder, {"eval", run["run"].toString()});
    }
    std::println("8 seeds of khepera-maze: sweep {} ms, train and eval in turn {} ms", swept, timer.elapsed());
}

void copyRun(const fs::path& run, int copies) {
    const std::string settings = readText(run / "run.yaml", mebibyte);
    for (int seed = 2; seed <= copies + 1; ++seed) {
        const fs::path copy = run.parent_path() / std::format("{:04}", seed);
        fs::copy(run, copy, fs::copy_options::recursive | fs::copy_options::create_hard_links);
        std::string text = settings;
        writeAtomically(copy / "run.yaml", text.replace(text.find("seed: 1"), 7, std::format("seed: {}", seed)));
    }
}

void lengthen(const fs::path& run, int rows) {
    const std::vector<MetricRow> own = RunReader(run, std::array{grasp::plugin().study}).metrics();
    std::ofstream out(run / "metrics.tsv", std::ios::app);
    for (auto step = std::ssize(own) + 1; step <= rows; ++step) {
        std::print(out, "{}\t{:.4f}", step, static_cast<double>(step) / 10);
        for (const double value : own[step % std::ssize(own)].values) {
            std::print(out, "\t{:.7g}", value);
        }
        out << '\n';
    }
}

} // namespace

int main(int argc, char** argv) try {
    const test::UserFolders home;
    const QApplication application(argc, argv);
    measureSweep(home / "");
    for (const QString project : {"many", "long"}) {
        test::resultOf(home / "", {"new", "grasp-blocks", project});
        test::resultOf(home / "", {"train", project, "--seed", "1", "--set", "steps=200"});
    }
    copyRun(home / "many/runs/0001", 499);
    lengthen(home / "long/runs/0001", 1'000'000);

    setThreadBudget(0);
    const std::array plugins{grasp::plugin()};
    MainWindow window(plugins);
    window.resize(1366, 768);
    window.show();
    const auto session = [&]() -> Session& { return window.project()->session(); };
    const auto open = [&](const char* project) { window.open(home / project, MainWindow::Start::Viewing); };
    measureInWindow(
        "Open a project of 500 runs", [&] { open("many"); }, [&] { return session().snapshot() != nullptr; });
    QTest::qWait(2000);
    for (const int step : {50, 100, 150}) {
        measureInWindow("Rewind", [&] { session().rewind(step); }, [&] { return session().model()->step == step; });
        QTest::qWait(1000);
    }
    measureInWindow(
        "Bring their table to the front", [&] { window.findChild<QDockWidget*>("Runs")->raise(); },
        [&] { return window.findChild<QTableView*>("runs")->model()->rowCount() == 500; });
    measureInWindow(
        "Sort them", [&] { window.findChild<QTableView*>("runs")->sortByColumn(0, Qt::DescendingOrder); },
        [] { return true; });
    measureInWindow(
        "Lay them over the dashboard", [&] { window.findChild<QAction*>("Tick")->trigger(); },
        [&] { return !window.findChild<Dashboard*>()->findChild<Legend*>()->keys().empty(); });
    measureInWindow(
        "Open a run of a million steps", [&] { open("long"); },
        [&] { return window.findChild<Dashboard*>()->findChild<Plot*>()->pointCount(0) > 900'000; });
} catch (const std::exception& error) {
    std::println(stderr, "{}", error.what());
    return 1;
}
