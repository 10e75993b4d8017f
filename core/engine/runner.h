#pragma once

#include "core/engine/branch.h"

#include <exception>
#include <optional>

namespace kestrel {

class RunWorker;

enum class RunState : std::uint8_t {
    /// Reading the run, or in a phase before the steps.
    Loading,
    /// Not training and holding no lock: never started, or stopped with a checkpoint.
    Idle,
    Running,
    Paused,
    /// Another process is training it, and what that stores is taken up as it comes.
    Following,
    /// Has used its budget. Raising `steps` makes it Idle again.
    Finished,
    /// See RunStatus::error. Training again starts from the last checkpoint.
    Failed,
};

enum class Pace : std::uint8_t { Full, Watching };

struct RunStatus {
    RunState state = RunState::Loading;
    /// The current phase, while Loading.
    Progress loading{};
    std::int64_t step = 0;
    std::int64_t budget = 0;
    /// As MetricRow::seconds.
    double seconds = 0;
    /// Recent steps per second of wall time; 0 unless Running or Following.
    double rate = 0;
    /// Empty until a new run takes its first step.
    std::filesystem::path folder{};
    std::exception_ptr error{};
    /// Goes up when the metrics and the log are replaced instead of extended; read them again from the start.
    int history = 0;
};

/// Drives one run on a thread of its own. Every method may be called from any thread and, but for `wait` and the
/// destructor, returns at once.
class Runner {
public:
    /// Nothing is stored until it trains. `out` is as for createRun.
    struct NewRun {
        Project project;
        std::filesystem::path out{};
    };
    /// Only read until it trains.
    struct StoredRun {
        const StudyInfo* study = nullptr;
        std::filesystem::path folder;
    };
    /// A branch is stored at once, and reaches its step when it is first trained.
    using Source = std::variant<NewRun, StoredRun, Branch>;

    /// `changed` is called on the runner's thread after anything below has changed, and must not block.
    /// Without it nobody is watching, no snapshots or models are published, and no other writer is followed.
    explicit Runner(Source source, std::function<void()> changed = {});
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;
    /// Stops, with a checkpoint.
    ~Runner();

    void train();
    /// Cancels the step under way if that is long.
    void pause();
    /// Takes one step, then pauses.
    void step();
    /// Cancels long work, saves a checkpoint and releases the run.
    void stop();
    void setPace(Pace pace);

    /// Changes a setting between steps, and logs it. Throws InputError if the value is not allowed or the setting
    /// is not live.
    void change(const std::string& name, const SettingValue& value);
    /// Runs `work` on the runner's thread between steps, and logs the text that it returns or the error that it
    /// throws. It has no access to the learner.
    void request(std::function<std::string()> work);

    /// Blocks until all that was asked is done and nothing is running, or for at most `seconds`. True in the first
    /// case.
    bool wait(double seconds);

    [[nodiscard]] RunStatus status() const;
    /// The newest of each; null until loaded. The model's settings are those now in force.
    [[nodiscard]] std::shared_ptr<const Snapshot> snapshot() const;
    [[nodiscard]] std::shared_ptr<const Model> model() const;
    /// At most `most`, after the first `skip`.
    [[nodiscard]] std::vector<MetricRow> metrics(std::size_t skip = 0, std::size_t most = SIZE_MAX) const;
    [[nodiscard]] std::vector<LogEntry> log(std::size_t skip = 0, std::size_t most = SIZE_MAX) const;
    [[nodiscard]] std::size_t logLength() const;
    /// As RunReader::changes.
    [[nodiscard]] std::vector<SettingChange> changes() const;

private:
    std::unique_ptr<RunWorker> worker_;
};

} // namespace kestrel
