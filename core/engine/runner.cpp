#include "core/engine/runner.h"

#include "core/engine/training.h"
#include "core/io/error.h"

#include <array>
#include <condition_variable>
#include <deque>
#include <format>
#include <mutex>
#include <thread>
#include <utility>

namespace kestrel {

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

template <class T>
std::vector<T> allBut(const std::vector<T>& items, std::size_t skip) {
    return {items.begin() + static_cast<std::ptrdiff_t>(std::min(skip, items.size())), items.end()};
}

} // namespace

class Runner::Worker {
public:
    Worker(Source source, std::function<void()> changed)
        : source_(std::move(source)), changed_(std::move(changed)),
          study_(std::holds_alternative<NewRun>(source_) ? *std::get<NewRun>(source_).project.study
                                                         : *std::get<StoredRun>(source_).study) {
        commands.emplace_back(
            [this] { std::holds_alternative<NewRun>(source_) && !study_.preview ? announce() : load(); });
        thread_ = std::jthread([this] { serve(); });
    }

    [[nodiscard]] const StudyInfo& study() const { return study_; }

    /// Runs `command` on the worker's thread, between steps.
    void post(std::function<void()> command) {
        const std::scoped_lock lock(mutex);
        commands.push_back(std::move(command));
        wake.notify_all();
    }

    void start(RunState state) {
        if (!training_) {
            open();
        }
        nextStepAt_ = Clock::now();
        stepTimes_.assign(1, Clock::now());
        enter(state);
    }

    void pause() {
        if (status.state == RunState::Running) {
            enter(RunState::Paused);
        }
    }

    void stepOnce() {
        start(RunState::Paused);
        if (training_) {
            advance();
        }
    }

    void stop() {
        {
            const std::scoped_lock lock(mutex);
            cancel = {};
        }
        if (status.state != RunState::Failed) {
            enter(RunState::Idle);
        }
    }

    void quit() { quitting_ = true; }

    void setPace(Pace pace) {
        pace_ = pace;
        nextStepAt_ = Clock::now();
        stepTimes_.assign(1, Clock::now());
    }

    void change(const std::string& name, const SettingValue& value) {
        if (!current_) {
            if (auto* fresh = std::get_if<NewRun>(&source_)) {
                fresh->project.settings.set(name, value);
                announce();
            }
            return;
        }
        const LogEntry entry{status.step, std::format("{} set to {}", name, toYaml(value))};
        if (auto* fresh = std::get_if<NewRun>(&source_)) {
            fresh->project.settings.set(name, value);
        } else {
            record([=](Training& training) { training.change(name, value, {training.steps(), entry.text}); },
                   [&](RunWriter& writer) {
                       writer.amend(name, value);
                       writer.append(entry);
                   });
            publish([&] { log.push_back(entry); });
        }
        current_->settings.set(name, value);
        publishModel();
        enter(status.state == RunState::Finished ? RunState::Idle : status.state);
    }

    void perform(const std::function<std::string()>& work) {
        std::string text;
        try {
            text = work();
        } catch (const std::exception& error) {
            text = error.what();
        }
        record([text](Training& training) { training.note({training.steps(), text}); },
               [&](RunWriter& writer) { writer.append(LogEntry{status.step, text}); });
        publish([&] { log.push_back({status.step, text}); });
    }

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

private:
    void serve() {
        while (!quitting_) {
            const std::function<void()> task = nextTask();
            try {
                task();
            } catch (const Cancelled&) {
                // The stop that cancelled it is in the queue.
                publish([&] { status.state = training_ ? RunState::Paused : RunState::Idle; });
            } catch (...) {
                training_.reset();
                publish([&] {
                    status.state = RunState::Failed;
                    status.error = std::current_exception();
                    status.rate = 0;
                });
            }
        }
    }

    std::function<void()> nextTask() {
        std::unique_lock lock(mutex);
        const auto commanded = [&] { return !commands.empty(); };
        if (status.state != RunState::Running) {
            busy = commanded();
            wake.notify_all();
            wake.wait(lock, commanded);
            busy = true;
        } else if (!wake.wait_until(lock, nextStepAt_, commanded)) {
            return [this] { advance(); };
        }
        auto command = std::move(commands.front());
        commands.pop_front();
        return command;
    }

    template <class Update>
    void publish(const Update& update) {
        {
            const std::scoped_lock lock(mutex);
            update();
        }
        if (changed_) {
            changed_();
        }
    }

    void publishModel() {
        auto copy = changed_ ? std::make_shared<const Model>(*current_) : nullptr;
        publish([&] {
            model = std::move(copy);
            status.step = current_->step;
            status.budget = current_->settings.integer("steps");
        });
    }

    void publishHistory(const RunReader& run) {
        auto rows = run.metrics();
        auto entries = run.log();
        publish([&] {
            status.folder = run.project().folder;
            status.seconds = rows.empty() ? 0 : rows.back().seconds;
            metrics = std::move(rows);
            log = std::move(entries);
            ++status.history;
        });
    }

    Context context() {
        const std::scoped_lock lock(mutex);
        return {cancel.get_token(), [this](const Progress& progress) { publish([&] { status.loading = progress; }); }};
    }

    [[nodiscard]] RunReader reader() const { return {std::get<StoredRun>(source_).folder, std::array{&study_}}; }

    /// A new run that is made only when it trains.
    void announce() {
        publish([&] { status.budget = std::get<NewRun>(source_).project.settings.integer("steps"); });
        enter(RunState::Idle);
    }

    void load() {
        if (const auto* fresh = std::get_if<NewRun>(&source_)) {
            const Project& project = fresh->project;
            untrained_ = study_.create(project.settings, project.seed, context());
            current_ = modelOf(*untrained_, project.settings, project.seed, 0);
        } else {
            const RunReader run = reader();
            current_ = run.latestModel();
            publishHistory(run);
        }
        publishModel();
        if (changed_ && study_.preview) {
            auto preview = study_.preview(*current_);
            publish([&] { snapshot = std::move(preview); });
        }
        enter(RunState::Idle);
    }

    void open() {
        publish([&] {
            status.state = RunState::Loading;
            status.error = nullptr;
        });
        if (!current_) {
            load();
        }
        if (const auto* fresh = std::get_if<NewRun>(&source_)) {
            source_ = StoredRun{&study_, createRun(fresh->project, *current_, fresh->out)};
        }
        const RunReader run = reader();
        training_.emplace(run, std::move(untrained_), context());
        for (const auto& write : std::exchange(unwritten_, {})) {
            write(*training_);
        }
        current_ = training_->model();
        publishModel();
        publishHistory(run);
    }

    /// Writes to a run that is being trained, or else to its files. One that is not stored yet, is read-only or has
    /// another writer keeps the change until it is next trained here.
    void record(std::function<void(Training&)> live, const std::function<void(RunWriter&)>& stored) {
        if (training_) {
            live(*training_);
            return;
        }
        try {
            RunWriter writer(reader());
            writer.rewind(std::numeric_limits<std::int64_t>::max());
            stored(writer);
        } catch (const std::exception&) {
            unwritten_.push_back(std::move(live));
        }
    }

    /// Goes to `state`, or to Finished if the budget is spent, and releases the run in states that do not hold it.
    void enter(RunState state) {
        if (current_ && status.step >= status.budget && state != RunState::Failed) {
            state = RunState::Finished;
        }
        if (training_ && state != RunState::Running && state != RunState::Paused) {
            training_->checkpoint();
            training_.reset();
        }
        publish([&] {
            status.state = state;
            status.rate = state == RunState::Running ? status.rate : 0;
        });
    }

    void advance() {
        Training::Step step = training_->step(context());
        const auto now = Clock::now();
        const bool watching = pace_ == Pace::Watching && step.snapshot;
        nextStepAt_ =
            now + std::chrono::duration_cast<Clock::duration>(Seconds(watching ? step.snapshot->playSeconds : 0));
        stepTimes_.push_back(now);
        while (stepTimes_.size() > 2 && now - stepTimes_.front() > Seconds(5)) {
            stepTimes_.pop_front();
        }
        if (changed_) {
            current_ = training_->model();
        }
        current_->step = step.row.step;
        publishModel();
        publish([&] {
            status.seconds = step.row.seconds;
            status.rate = static_cast<double>(stepTimes_.size() - 1) / Seconds(now - stepTimes_.front()).count();
            metrics.push_back(std::move(step.row));
            log.insert(log.end(), step.log.begin(), step.log.end());
            if (changed_ && step.snapshot) {
                std::swap(snapshot, step.snapshot);
            }
        });
        enter(status.state);
    }

    Source source_;
    std::function<void()> changed_;
    const StudyInfo& study_;
    /// Made to show a new run, and kept to train it.
    std::unique_ptr<Study> untrained_;
    std::optional<Training> training_;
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

Runner::Runner(Source source, std::function<void()> changed)
    : worker_(std::make_unique<Worker>(std::move(source), std::move(changed))) {}

Runner::~Runner() {
    stop();
    worker_->post([&worker = *worker_] { worker.quit(); });
}

void Runner::train() {
    worker_->post([&worker = *worker_] { worker.start(RunState::Running); });
}

void Runner::pause() {
    worker_->post([&worker = *worker_] { worker.pause(); });
}

void Runner::step() {
    worker_->post([&worker = *worker_] { worker.stepOnce(); });
}

void Runner::stop() {
    {
        const std::scoped_lock lock(worker_->mutex);
        worker_->cancel.request_stop();
    }
    worker_->post([&worker = *worker_] { worker.stop(); });
}

void Runner::setPace(Pace pace) {
    worker_->post([&worker = *worker_, pace] { worker.setPace(pace); });
}

void Runner::change(const std::string& name, const SettingValue& value) {
    Settings trial(worker_->study().settings);
    trial.set(name, value);
    if (!trial.spec(name).live) {
        throw InputError(name + " cannot change during a run; start a new run with it");
    }
    worker_->post([&worker = *worker_, name, value] { worker.change(name, value); });
}

void Runner::request(std::function<std::string()> work) {
    worker_->post([&worker = *worker_, work = std::move(work)] { worker.perform(work); });
}

bool Runner::wait(double seconds) {
    std::unique_lock lock(worker_->mutex);
    return worker_->wake.wait_for(lock, Seconds(seconds), [&] { return !worker_->busy && worker_->commands.empty(); });
}

RunStatus Runner::status() const {
    const std::scoped_lock lock(worker_->mutex);
    return worker_->status;
}

std::shared_ptr<const Snapshot> Runner::snapshot() const {
    const std::scoped_lock lock(worker_->mutex);
    return worker_->snapshot;
}

std::shared_ptr<const Model> Runner::model() const {
    const std::scoped_lock lock(worker_->mutex);
    return worker_->model;
}

std::vector<MetricRow> Runner::metrics(std::size_t skip) const {
    const std::scoped_lock lock(worker_->mutex);
    return allBut(worker_->metrics, skip);
}

std::vector<LogEntry> Runner::log(std::size_t skip) const {
    const std::scoped_lock lock(worker_->mutex);
    return allBut(worker_->log, skip);
}

} // namespace kestrel
