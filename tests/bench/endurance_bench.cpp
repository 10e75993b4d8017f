// An hour of grasp-blocks at full speed with the window open: its memory beside the attempts made, and then how long it
// takes to close. `endurance_bench MINUTES` sets another length.

#include "core/io/file.h"
#include "core/io/prefix.h"
#include "tests/support/timing.h"
#include "tests/support/user_folders.h"

#include <QElapsedTimer>
#include <QProcess>

#include <print>

using namespace kestrel;

int main(int argc, char** argv) try {
    const test::UserFolders home;
    const QCoreApplication application(argc, argv);
    const int minutes = argc > 1 ? std::stoi(argv[1]) : 60;
    writeAtomically(home / "project.yaml", "format: 1\nstudy: grasp\nseed: 1\nsteps: 10000000\n");
    QProcess window;
    window.start((programPrefix() / "bin/kestrel").c_str(), {(home / "").c_str(), "--train"});
    for (int minute = 5; minute <= minutes; minute += 5) {
        if (window.waitForFinished(5 * 60'000)) {
            throw std::runtime_error("The window ended: " + window.readAllStandardError().toStdString());
        }
        const auto rows = std::ranges::count(readFile(home / "runs/0001/metrics.tsv", 100 * mebibyte), '\n') - 2;
        std::println("minute {:2}: {:6} attempts, {:.3f} GB, peak {:.3f} GB", minute, rows,
                     test::memoryOf(window.processId(), "VmRSS"), test::memoryOf(window.processId(), "VmHWM"));
        std::fflush(stdout);
    }
    QElapsedTimer timer;
    timer.start();
    window.terminate();
    window.waitForFinished(-1);
    std::println("Ctrl+C to the end of the process, with a checkpoint: {} ms", timer.elapsed());
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
