#include "core/engine/random.h"
#include "core/engine/run_notes.h"
#include "core/engine/training.h"
#include "tests/engine/walks.h"
#include "tests/support/full_disk.h"

#include <QProcess>
#include <QScopeGuard>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <thread>

using namespace kestrel;
using namespace kestrel::test;
namespace fs = std::filesystem;

namespace {

std::map<fs::path, std::string> contentsOf(const fs::path& folder) {
    std::map<fs::path, std::string> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        files[entry] = entry.is_regular_file() ? readFile(entry, mebibyte) : "";
    }
    return files;
}

QString messageOf(const RunStatus& status) {
    try {
        return failure(status);
    } catch (const std::exception& error) {
        return error.what();
    }
}

[[noreturn]] void trainWithoutEnd(const fs::path& run) noexcept {
    Training training(RunReader(run, onlyWalkStudy()), nullptr, {});
    for (;;) {
        if (training.step({}).row.step % 3 == 0) {
            training.checkpoint();
            saveNotes(run, {.name = std::to_string(training.steps())});
        }
    }
}

} // namespace

class FaultsTest : public QObject {
    Q_OBJECT

private slots:
    void aHundredKillsChangeNothing() {
        const Scratch scratch;
        const fs::path run = stoppedAfter(1, walk(scratch, "steps=1000000"));
        const RunReader reader(run, onlyWalkStudy());
        Random random(1, "kills");
        std::int64_t reached = 1;
        for (int kill = 0; kill < 100; ++kill) {
            const pid_t child = fork();
            QVERIFY(child >= 0);
            if (child == 0) {
                trainWithoutEnd(run);
            }
            // Every tenth waits for progress, which a busy machine might otherwise never make.
            QVERIFY(kill % 10 > 0 || QTest::qWaitFor([&] { return reader.checkpoint()->step > reached; }, 60'000));
            std::this_thread::sleep_for(std::chrono::microseconds(random.below(15'000)));
            ::kill(child, SIGKILL);
            int status = 0;
            waitpid(child, &status, 0);
            QCOMPARE(WTERMSIG(status), SIGKILL);

            const std::int64_t saved = reader.checkpoint().value().step;
            QCOMPARE_GE(saved, std::exchange(reached, saved));
            QCOMPARE_GE(reader.latestModel().step, saved);
            QCOMPARE_GE(std::ssize(reader.metrics()), saved);
            QCOMPARE_LE(QString::fromStdString(loadNotes(run).name).toInt(), saved);
        }
        Runner resumed(stored(run));
        resumed.change("steps", reached + 5);
        resumed.train();
        QCOMPARE(settled(resumed).state, RunState::Finished);
        QCOMPARE(places(run),
                 places(trained(Runner::NewRun{walk(scratch, std::format("steps={}", reached + 5))}).folder));
    }

    void aFullDiskHarmsNothingThatWasSaved() {
        const Scratch scratch;
        const Project project = walk(scratch, "steps=200");
        const std::vector<double> unbroken = places(trained(Runner::NewRun{project}).folder);
        for (const rlim_t room : {0, 150, 1000}) {
            const fs::path run = stoppedAfter(7, project);
            const RunStatus status = (fillDisk(room), trained(stored(run)));
            VERIFY_CONTAINS(messageOf(status), QString::fromStdString(run.string()));
            VERIFY_CONTAINS(messageOf(status), ": cannot be written: File too large");
            QCOMPARE(RunReader(run, onlyWalkStudy()).checkpoint().value().step, 7);
            QCOMPARE(places(trained(stored(run)).folder), unbroken);
        }
    }

    void aRunThatCannotBeMadeLeavesNothing() {
        const Scratch scratch;
        const RunStatus status = (fillDisk(100), trained(Runner::NewRun{walk(scratch)}));
        VERIFY_CONTAINS(messageOf(status), "000000000.model: cannot be written");
        QVERIFY(fs::is_empty(scratch / "runs"));
    }

    void aReadOnlyRunIsShownAndKept() {
        const Scratch scratch;
        const fs::path run = stoppedAfter(7, walk(scratch));
        const auto before = contentsOf(scratch / "");
        const auto allow = [&](const char* mode) {
            return QProcess::execute("chmod", {"-R", mode, (scratch / "").c_str()});
        };
        QCOMPARE(allow("a=rX"), 0);
        // Root may write anywhere.
        const uid_t user = geteuid();
        QVERIFY(user != 0 || seteuid(65534) == 0);
        const auto restore = qScopeGuard([&] { QVERIFY(seteuid(user) == 0 && allow("u+w") == 0); });

        Runner viewer(stored(run), [] {});
        QCOMPARE(settled(viewer).step, 7);
        VERIFY_CONTAINS(messageOf(trained(stored(run))), "0001/lock: cannot be written: Permission denied");
        VERIFY_CONTAINS(messageOf(trained(Runner::NewRun{walk(scratch)})),
                        "0002: cannot be created: Permission denied");
        QVERIFY(contentsOf(scratch / "") == before);
    }

    void noLinkLeadsAWriteOutside_data() {
        QTest::addColumn<QString>("part");
        for (const char* part : {"lock", "metrics.tsv", "log.tsv", "changes.tsv", "checkpoint.bin", "models",
                                 "models/000000007.model", "checkpoints"}) {
            QTest::newRow(part) << part;
        }
    }
    void noLinkLeadsAWriteOutside() {
        QFETCH(const QString, part);
        const Scratch scratch;
        const Scratch outside;
        const fs::path run = stoppedAfter(7, walk(scratch));
        fs::rename(run / part.toStdString(), outside / "target");
        fs::create_symlink(outside / "target", run / part.toStdString());
        const auto before = contentsOf(outside / "");
        Runner(stored(run)).change("walk.stride", 2.0);
        trained(stored(run));
        QVERIFY(contentsOf(outside / "") == before);
    }

    void aProjectKeepsItsRunsInside() {
        const Scratch scratch;
        const Scratch outside;
        writeAtomically(scratch / "project.yaml", formatProject(walk(scratch)));
        fs::create_directory_symlink(outside / "", scratch / "runs");
        VERIFY_CONTAINS(failure(trained(Runner::NewRun{walk(scratch)})), "runs: is a link");
        QVERIFY(fs::is_empty(outside / ""));
    }

    void pipesAndLoopsOfLinksHoldNothingUp() {
        const Scratch scratch;
        fs::create_directories(scratch / "data/below");
        writeAtomically(scratch / "data/file", "1");
        for (const char* link : {"data/here", "data/below/up", "data/below/again"}) {
            fs::create_directory_symlink(scratch / "data", scratch / link);
        }
        fs::create_symlink("itself", scratch / "data/itself");
        QCOMPARE(mkfifo((scratch / "data/pipe").c_str(), 0600), 0);
        const fs::path run = stoppedAfter(2, walk(scratch, "data=" + (scratch / "data").string()));
        QCOMPARE(std::ranges::count(readFile(run / "data.txt", mebibyte), '\n'), 2);

        fs::rename(scratch / "data/pipe", run / "lock");
        VERIFY_CONTAINS(messageOf(trained(stored(run))), "lock: cannot be written");
        fs::rename(run / "lock", run / "log.tsv");
        VERIFY_CONTAINS(failure(trained(stored(run))), "log.tsv: is a pipe");
    }
};

QTEST_GUILESS_MAIN(FaultsTest)
#include "faults_test.moc"
