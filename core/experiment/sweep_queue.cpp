#include "core/experiment/sweep_queue.h"

#include "core/engine/batch.h"
#include "core/engine/data_record.h"
#include "core/engine/parallel.h"
#include "core/engine/run_notes.h"
#include "core/engine/run_writer.h"
#include "core/experiment/sweep_results.h"
#include "core/io/error.h"
#include "core/io/module.h"

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <format>
#include <list>
#include <ranges>
#include <thread>

namespace kestrel {

namespace fs = std::filesystem;

namespace {

using namespace std::chrono_literals;

Runner::Source sourceOf(const Sweep& sweep, std::size_t run) {
    const fs::path folder = sweep.folderOf(run);
    if (isRun(folder)) {
        return Runner::StoredRun{sweep.base.study, folder};
    }
    // What a kill left while the run was being made.
    if (!fs::exists(RunFiles{folder}.checkpoint)) {
        fs::remove_all(folder);
    }
    return Runner::NewRun{sweep.projectOf(run), folder};
}

/// Runs that name the same data must find the same bytes there, or their results could not be compared.
void checkSharedData(const Sweep& sweep, std::size_t run) {
    const Settings settings = sweep.projectOf(run).settings;
    if (!settings.has("data")) {
        return;
    }
    std::uint32_t named = 0;
    for (const SettingSpec& spec : settings.specs()) {
        named = spec.hashed ? checksum(toYaml(settings.value(spec.name)), named) : named;
    }
    const fs::path record = outcomeFile(sweep, run).replace_filename(std::format("data-{:08x}.txt", named));
    if (fs::exists(record)) {
        checkData(settings, record);
    } else {
        writeAtomically(record, recordData(settings));
    }
}

std::vector<Result> trainAndEvaluate(const Sweep& sweep, std::size_t run, const std::function<bool()>& interrupted) {
    const StudyInfo& study = *sweep.base.study;
    checkSharedData(sweep, run);
    Runner runner(sourceOf(sweep, run));
    trainToEnd(runner, interrupted, [&, named = false](const RunStatus& status) mutable {
        if (!status.folder.empty() && !std::exchange(named, true) && loadNotes(status.folder) == RunNotes{}) {
            saveNotes(status.folder, {.name = sweep.titleOf(run)});
        }
    });
    const RunReader trained(sweep.folderOf(run), std::array{&study});
    const Model model = trained.latestModel();
    const std::stop_source stop;
    const Report evaluation = study.evaluate(model, {stop.get_token(), [&](const Progress&) {
                                                         if (interrupted()) {
                                                             stop.request_stop();
                                                         }
                                                     }});
    checkSharedData(sweep, run);
    storeEvaluation(trained.files().folder, model, evaluation);
    return headlinesOf(study, evaluation);
}

class Queue {
public:
    Queue(const Sweep& sweep, const SweepShare& share)
        : sweep_(sweep), share_(share), waiting_(std::from_range, std::views::iota(0UZ, sweep.runs())) {}
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    ~Queue() {
        for (const Worker& worker : workers_) {
            ::kill(worker.process, SIGTERM);
        }
        for (const Worker& worker : workers_) {
            TEMP_FAILURE_RETRY(::waitpid(worker.process, nullptr, 0));
        }
    }

    void work() {
        std::erase_if(waiting_, [&](std::size_t run) { return ended(run); });
        // Once for all workers, which an upgrade in mid-sweep then cannot reach.
        std::ranges::for_each(sweep_.base.study->modules, loadModule);
        while (!waiting_.empty() || !workers_.empty()) {
            if (share_.interrupted()) {
                throw Cancelled();
            }
            const bool started = startWorkers();
            const auto total = static_cast<std::int64_t>(sweep_.runs());
            share_.report({"runs", total - std::ssize(waiting_) - std::ssize(workers_), total});
            // With nothing of its own, it only waits for other processes, perhaps over a network.
            std::this_thread::sleep_for(workers_.empty() && !started ? 200ms : 20ms);
            workers_.remove_if([&](const Worker& worker) { return reap(worker); });
        }
    }

private:
    struct Worker {
        Worker(const Sweep& sweep, std::size_t index)
            : run(index), claim(claimFile(sweep, index), O_WRONLY | O_CREAT) {}

        std::size_t run;
        FileHandle claim;
        pid_t process = 0;
    };

    [[nodiscard]] bool ended(std::size_t run) const { return fs::exists(outcomeFile(sweep_, run)); }

    bool startWorkers() {
        bool started = false;
        for (auto run = waiting_.begin(); run != waiting_.end() && std::ssize(workers_) < share_.jobs;) {
            std::list<Worker> next;
            Worker& worker = next.emplace_back(sweep_, *run);
            if (!worker.claim.tryLock()) {
                ++run;
                continue;
            }
            if (!ended(*run)) {
                start(worker);
                workers_.splice(workers_.end(), next);
                started = true;
            }
            run = waiting_.erase(run);
        }
        return started;
    }

    void start(Worker& worker) {
        const int together = std::min(share_.jobs, static_cast<int>(waiting_.size() + workers_.size()));
        std::fflush(nullptr);
        worker.process = ::fork();
        if (worker.process < 0) {
            throw std::system_error(errno, std::generic_category(), "a process for the next run cannot be started");
        }
        if (worker.process == 0) {
            ::prctl(PR_SET_PDEATHSIG, SIGTERM);
            // The claims of the others would last as long as this process.
            workers_.clear();
            setThreadBudget(std::max(1, share_.threads / together));
            std::_Exit(perform(worker.run));
        }
    }

    /// The exit status, which is the `errno` of an outcome that could not be stored.
    [[nodiscard]] int perform(std::size_t run) const noexcept {
        Outcome outcome;
        try {
            outcome.results = trainAndEvaluate(sweep_, run, share_.interrupted);
        } catch (const Cancelled&) {
            return 0;
        } catch (const std::exception& error) {
            outcome.error = error.what();
        }
        try {
            storeOutcome(sweep_, run, outcome);
        } catch (const std::system_error& error) {
            return error.code().value();
        }
        return 0;
    }

    bool reap(const Worker& worker) {
        int status = 0;
        if (share_.interrupted() || ::waitpid(worker.process, &status, WNOHANG) == 0) {
            return false;
        }
        if (!ended(worker.run)) {
            const int code = WEXITSTATUS(status);
            storeOutcome(sweep_, worker.run,
                         {.error = !WIFSIGNALED(status) ? std::format("its process ended early: {}",
                                                                      code == 0 ? "interrupted" : std::strerror(code))
                                   : WTERMSIG(status) == SIGKILL
                                       ? "its process was killed, perhaps for want of memory; try fewer --jobs"
                                       : std::format("its process crashed: {}", ::strsignal(WTERMSIG(status)))});
        }
        return true;
    }

    const Sweep& sweep_;
    const SweepShare& share_;
    /// Neither ended, as far as is known, nor with one of the workers.
    std::list<std::size_t> waiting_;
    std::list<Worker> workers_;
};

} // namespace

void retryFailures(const Sweep& sweep) {
    for (const fs::path& folder : {outcomeFile(sweep, 0).parent_path(), sweep.folderOf(0).parent_path()}) {
        requireOwnFolder(folder);
        fs::create_directories(folder);
    }
    for (const auto& [run, outcome] : std::views::enumerate(loadOutcomes(sweep))) {
        requireOwnFolder(sweep.folderOf(run));
        if (outcome && !outcome->error.empty()) {
            fs::remove(outcomeFile(sweep, run));
        }
    }
}

void workOnSweep(const Sweep& sweep, const SweepShare& share) {
    Queue(sweep, share).work();
}

} // namespace kestrel
