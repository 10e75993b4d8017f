#pragma once

#include "core/engine/run_writer.h"

#include <chrono>

namespace kestrel {

Model modelOf(const Study& study, const Settings& settings, std::uint64_t seed, std::int64_t step);

/// A study joined to its stored run, whose lock it holds. Blocking code, for the runner's thread.
class Training {
public:
    /// Carries on from the run's checkpoint, or its start. `study` is one just made for this run, if there is one.
    Training(const RunReader& run, std::unique_ptr<Study> study, const Context& context);

    struct Step {
        MetricRow row;
        std::shared_ptr<const Snapshot> snapshot;
        std::vector<LogEntry> log;
    };
    /// Takes a step, makes the changes that the run has on record for its end, and stores it, with a model or a
    /// checkpoint when one is due.
    Step step(const Context& context);

    /// Takes effect from the next step, and is in a checkpoint at once, so that the log never outruns the state.
    void change(const std::string& name, const SettingValue& value);
    void note(const LogEntry& entry) { writer_.append(entry); }
    /// Stores a model and a checkpoint, unless the last ones are current.
    void checkpoint();

    [[nodiscard]] std::int64_t steps() const { return steps_; }
    [[nodiscard]] double seconds() const { return seconds_; }
    [[nodiscard]] const Settings& settings() const { return project_.settings; }
    [[nodiscard]] Model model() const { return modelOf(*study_, project_.settings, project_.seed, steps_); }

private:
    using Clock = std::chrono::steady_clock;

    /// Makes the recorded changes of the present step, and returns what it logged.
    std::vector<LogEntry> followRecord();

    Project project_;
    RunWriter writer_;
    std::unique_ptr<Study> study_;
    std::vector<SettingChange> changes_;
    std::int64_t steps_ = 0;
    double seconds_ = 0;
    bool saved_ = true;
    Clock::time_point savedAt_ = Clock::now();
    Clock::duration savingTook_{};
    /// Of the last checkpoint.
    std::size_t savedBytes_ = 0;
};

} // namespace kestrel
