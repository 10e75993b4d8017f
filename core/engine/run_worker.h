#pragma once

#include "core/engine/run_follower.h"
#include "core/engine/runner.h"
#include "core/engine/training.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace kestrel {

/// The thread behind a Runner. Its methods are for that thread, but for `study` and `post`.
class RunWorker {
public:
    RunWorker(Runner::Source source, std::function<void()> changed);

    [[nodiscard]] const StudyInfo& study() const { return study_; }
    /// Runs `command` on the worker's thread, between steps.
    void post(std::function<void()> command);

    void start(RunState state);
    void pause();
    void stepOnce();
    void stop();
    void quit() { quitting_ = true; }
    void setPace(Pace pace);
    void change(const std::string& name, const SettingValue& value);
    void perform(const std::function<std::string()>& work);

    // Shared with other threads, under the mutex. The worker alone writes the status and what follows it.
    mutable std::mutex mutex;
    std::condition_variable wake;
    std::deque<std::function<void()>> commands;
    std::stop_source cancel;
    bool busy = true;
    RunStatus status;
    std::shared_ptr<const Snapshot> snapshot;
    std::shared_ptr<const Model> model;
    std::vector<MetricRow> metrics;
    std::vector<LogEntry> log;
    std::vector<SettingChange> changes;

private:
    using Clock = std::chrono::steady_clock;

    void serve();
    std::function<void()> nextTask();
    template <class Update>
    void publish(const Update& update);
    void publishModel();
    void publishPreview();
    Context context();
    [[nodiscard]] RunReader reader() const;

    /// A new run that is made only when it trains.
    void announce();
    void load();
    void open();
    /// Takes up what is new in the run's files.
    void takeUp(RunFollower::News news);
    void follow();
    /// Writes to a run that is being trained, or else to its files. One that is not stored yet, is read-only or has
    /// another writer keeps the change until it is next trained here.
    void record(std::function<void(Training&)> live, const std::function<void(RunWriter&)>& stored);
    /// Goes to `state`, or to Finished if the budget is spent, and releases the run in states that do not hold it.
    void enter(RunState state);
    void advance();

    Runner::Source source_;
    std::function<void()> changed_;
    const StudyInfo& study_;
    /// Made to show a new run, and kept to train it.
    std::unique_ptr<Study> untrained_;
    std::optional<Training> training_;
    /// Of a stored run.
    std::optional<RunFollower> follower_;
    /// Up to here a branch only repeats its parent, which is part of loading.
    std::int64_t branchStep_ = 0;
    std::vector<std::function<void(Training&)>> unwritten_;
    /// Its parameters follow the steps only if somebody is watching.
    std::optional<Model> current_;
    Pace pace_ = Pace::Full;
    Clock::time_point nextStepAt_;
    std::deque<Clock::time_point> stepTimes_;
    bool quitting_ = false;
    /// Last, so that it is joined before the rest is destroyed.
    std::jthread thread_;
};

} // namespace kestrel
