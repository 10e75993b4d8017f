// Each study's run is killed at random moments of starting, training and saving, and must end as an unbroken one does.

#include "core/engine/random.h"
#include "core/io/file.h"
#include "tests/support/fixtures.h"
#include "tests/support/program.h"

#include <QThread>

#include <csignal>
#include <print>

using namespace kestrel;
namespace fs = std::filesystem;

namespace {

constexpr int killsEach = 20;

/// False if the runs differ. Throws if a run does not open.
bool killAndCompare(const fs::path& project) {
    const auto lengthened = [](const char* run, int steps) {
        return QStringList{"resume", run, "--set", QString("steps=%1").arg(steps)};
    };
    const auto copy = [&](const char* name) {
        fs::copy(project / "runs/0001", project / name, fs::copy_options::recursive);
    };
    copy("killed");
    copy("unbroken");
    Random random(1, project.filename().string());
    int unsaved = 0;
    for (int kill = 0; kill < killsEach; ++kill) {
        const auto started = fs::file_time_type::clock::now();
        test::Program program(project, lengthened("killed", 1'000'000));
        const auto training = [&] {
            return fs::last_write_time(project / "killed/metrics.tsv") > started || program.waitForFinished(0);
        };
        // A quarter come while it starts, a quarter in a step, and the rest just after Ctrl+C, which makes it save.
        while (kill % 4 > 0 && !training()) {
            QThread::msleep(2);
        }
        QThread::msleep(random.below(kill % 4 == 0 ? 1000 : 200));
        if (kill % 4 > 1 && program.processId() > 0) {
            ::kill(static_cast<pid_t>(program.processId()), SIGINT);
            QThread::usleep(random.below(80'000));
        }
        program.kill();
        const test::Program::Result result = program.finish();
        if (result.status != -1 && !result.errors.contains("Saved after")) {
            throw std::runtime_error(result.errors.toStdString());
        }
        unsaved += result.errors.contains("Saved after") ? 0 : 1;
    }
    test::resultOf(project, {"export", "killed", "--format", "csv", "--out", "metrics.csv"});
    const int steps = static_cast<int>(std::ranges::count(readFile(project / "metrics.csv", 100 * mebibyte), '\n')) + 2;
    const auto endOf = [&](const char* run) {
        test::resultOf(project, lengthened(run, steps));
        return readFile(project / run / "checkpoint.bin", 1000 * mebibyte);
    };
    const bool same = endOf("killed") == endOf("unbroken");
    std::println("{:8} {} kills, {} of them before it had saved; after {} steps the checkpoint {} the unbroken run's",
                 project.filename().string(), killsEach, unsaved, steps, same ? "equals" : "DIFFERS FROM");
    return same;
}

} // namespace

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    const test::Scratch scratch;
    bool same = true;
    for (const char* name : test::fixtureProjects) {
        same &= killAndCompare(test::copyFixture(name, scratch));
    }
    return same ? 0 : 1;
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
