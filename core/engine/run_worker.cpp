#include "core/engine/run_worker.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

namespace kestrel {

namespace {

using Seconds = std::chrono::duration<double>;
using NewRun = Runner::NewRun;
using StoredRun = Runner::StoredRun;

const StudyInfo& studyOf(const Runner::Source& source) {
    if (const auto* fresh = std::get_if<NewRun>(&source)) {
        return *fresh->project.study;
    }
    return std::holds_alternative<Branch>(source) ? *std::get<Branch>(source).study
                                                  : *std::get<StoredRun>(source).study;
}

/// Of the last few seconds of training.
double rateOf(const std::vector<MetricRow>& rows) {
    if (rows.empty()) {
        return 0;
    }
    const MetricRow& first = *std::ranges::lower_bound(rows, rows.back().seconds - 5, {}, &MetricRow::seconds);
    const double seconds = rows.back().seconds - first.seconds;
    return seconds > 0 ? static_cast<double>(rows.back().step - first.step) / seconds : 0;
}

} // namespace

template <class Update>
void RunWorker::publish(const Update& update) {
    {
        const std::scoped_lock lock(mutex);
        update();
    }
    if (changed_) {
        changed_();
    }
}

RunWorker::RunWorker(Runner::Source source, std::function<void()> changed)
    : source_(std::move(source)), changed_(std::move(changed)), study_(studyOf(source_)) {
    commands.emplace_back([this] { std::holds_alternative<NewRun>(source_) && !study_.preview ? announce() : load(); });
    thread_ = std::jthread([this] { serve(); });
}

void RunWorker::post(std::function<void()> command) {
    const std::scoped_lock lock(mutex);
    commands.push_back(std::move(command));
    wake.notify_all();
}

void RunWorker::start(RunState state) {
    if (!training_) {
        open();
    }
    nextStepAt_ = Clock::now();
    stepTimes_.assign(1, Clock::now());
    enter(state);
}

void RunWorker::pause() {
    {
        const std::scoped_lock lock(mutex);
        cancel = {};
    }
    if (status.state == RunState::Running) {
        enter(RunState::Paused);
    }
}

void RunWorker::stepOnce() {
    start(RunState::Paused);
    if (training_) {
        advance();
    }
}

void RunWorker::stop() {
    // It shows as halted while a large checkpoint is written.
    pause();
    if (status.state != RunState::Failed && status.state != RunState::Following) {
        enter(RunState::Idle);
    }
}

void RunWorker::setPace(Pace pace) {
    pace_ = pace;
    nextStepAt_ = Clock::now();
    stepTimes_.assign(1, Clock::now());
}

void RunWorker::change(const std::string& name, const SettingValue& value) {
    auto* fresh = std::get_if<NewRun>(&source_);
    if (fresh != nullptr) {
        fresh->project.settings.set(name, value);
    }
    if (!current_) {
        if (fresh != nullptr) {
            announce();
        }
        return;
    }
    if (fresh == nullptr) {
        record([=](Training& training) { training.change(name, value); },
               [&](RunWriter& writer) { writer.amend(name, value); });
        const SettingChange made{status.step, name, value};
        publish([&] {
            log.push_back({made.step, describe(made)});
            changes.insert(std::ranges::upper_bound(changes, made.step, {}, &SettingChange::step), made);
        });
    }
    current_->settings.set(name, value);
    publishModel();
    enter(status.state == RunState::Finished ? RunState::Idle : status.state);
}

void RunWorker::perform(const std::function<std::string()>& work) {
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

void RunWorker::serve() {
    while (!quitting_) {
        const std::function<void()> task = nextTask();
        try {
            task();
        } catch (const Cancelled&) {
            // The pause or stop that cancelled it is in the queue.
            publish([&] {
                status.state = training_ ? RunState::Paused : RunState::Idle;
                status.rate = 0;
            });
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

std::function<void()> RunWorker::nextTask() {
    std::unique_lock lock(mutex);
    const auto commanded = [&] { return !commands.empty(); };
    if (status.state != RunState::Running) {
        busy = commanded();
        wake.notify_all();
        if (!changed_ || !follower_ || training_ || status.state == RunState::Failed) {
            wake.wait(lock, commanded);
        } else if (!wake.wait_for(lock, Seconds(status.state == RunState::Following ? 0.3 : 1), commanded)) {
            return [this] { follow(); };
        }
        busy = true;
    } else if (!wake.wait_until(lock, nextStepAt_, commanded)) {
        return [this] { advance(); };
    }
    auto command = std::move(commands.front());
    commands.pop_front();
    return command;
}

void RunWorker::publishModel() {
    auto copy = changed_ ? std::make_shared<const Model>(*current_) : nullptr;
    publish([&] {
        model = std::move(copy);
        status.step = std::max(current_->step, status.state == RunState::Following ? status.step : 0);
        status.budget = current_->settings.integer("steps");
    });
}

void RunWorker::publishPreview() {
    if (changed_ && study_.preview) {
        try {
            auto preview = study_.preview(*current_, {context().stop});
            publish([&] { snapshot = std::move(preview); });
        } catch (const Cancelled&) {
            // The run is loaded all the same, and its next step brings a picture.
            return;
        }
    }
}

Context RunWorker::context() {
    const std::scoped_lock lock(mutex);
    return {cancel.get_token(), [this](const Progress& progress) { publish([&] { status.loading = progress; }); }};
}

RunReader RunWorker::reader() const {
    return {std::get<StoredRun>(source_).folder, std::array{&study_}};
}

void RunWorker::announce() {
    publish([&] { status.budget = std::get<NewRun>(source_).project.settings.integer("steps"); });
    enter(RunState::Idle);
}

void RunWorker::load() {
    if (const auto* fresh = std::get_if<NewRun>(&source_)) {
        const Project& project = fresh->project;
        untrained_ = study_.create(project.settings, project.seed, context());
        current_ = modelOf(*untrained_, project.settings, project.seed, 0);
        publishModel();
        publishPreview();
        enter(RunState::Idle);
        return;
    }
    if (const auto* branch = std::get_if<Branch>(&source_)) {
        branchStep_ = branch->step.value_or(0);
        source_ = StoredRun{&study_, createBranch(*branch, context())};
    }
    takeUp(follower_.emplace(reader()).poll());
}

void RunWorker::takeUp(RunFollower::News news) {
    const RunReader run = reader();
    auto recorded = run.changes();
    publish([&] {
        status.folder = run.project().folder;
        if (news.whole) {
            metrics.clear();
            log.clear();
            ++status.history;
        }
        metrics.append_range(std::views::as_rvalue(news.rows));
        log.append_range(std::views::as_rvalue(news.log));
        changes = std::move(recorded);
        status.seconds = metrics.empty() ? 0 : metrics.back().seconds;
    });
    if (training_) {
        return;
    }
    const bool followed = news.beingWritten && changed_;
    if (news.model) {
        current_ = std::move(news.model);
        publishModel();
        publishPreview();
    }
    publish([&] {
        status.step = followed && !metrics.empty() ? metrics.back().step : current_->step;
        status.rate = followed ? rateOf(metrics) : 0;
    });
    enter(followed ? RunState::Following : RunState::Idle);
}

void RunWorker::follow() {
    try {
        if (RunFollower::News news = follower_->poll(); !news.empty()) {
            takeUp(std::move(news));
        }
    } catch (const std::exception&) {
        // Files on a shared disk come and go. What was read stays in view, and the next look starts afresh.
        follower_->forget();
    }
}

void RunWorker::open() {
    publish([&] {
        status.state = RunState::Loading;
        status.error = nullptr;
    });
    if (!current_) {
        load();
        publish([&] { status.state = RunState::Loading; });
    }
    if (const auto* fresh = std::get_if<NewRun>(&source_)) {
        try {
            source_ = StoredRun{&study_, createRun(fresh->project, *current_, fresh->out, context())};
        } catch (...) {
            // The data may have changed by the next try.
            if (!study_.preview) {
                current_.reset();
                untrained_.reset();
            }
            throw;
        }
    }
    const RunReader run = reader();
    const Context loading = context();
    training_.emplace(run, std::move(untrained_), loading);
    const auto show = [&] {
        current_ = training_->model();
        publishModel();
        takeUp(follower_.emplace(run).poll());
    };
    try {
        for (const std::int64_t first = training_->steps(); training_->steps() < branchStep_;) {
            loading.throwIfStopped();
            loading.report({"returning to the branch point", training_->steps() - first, branchStep_ - first});
            training_->step({loading.stop});
        }
    } catch (const Cancelled&) {
        show();
        throw;
    }
    for (const auto& write : std::exchange(unwritten_, {})) {
        write(*training_);
    }
    show();
}

void RunWorker::record(std::function<void(Training&)> live, const std::function<void(RunWriter&)>& stored) {
    if (training_) {
        live(*training_);
        return;
    }
    try {
        RunWriter writer(reader());
        writer.rewind(std::numeric_limits<std::int64_t>::max());
        stored(writer);
        follower_.value().skip(status.step);
    } catch (const std::exception&) {
        unwritten_.push_back(std::move(live));
    }
}

void RunWorker::enter(RunState state) {
    if (current_ && status.step >= status.budget && state != RunState::Failed && state != RunState::Following) {
        state = RunState::Finished;
    }
    if (training_ && state != RunState::Running && state != RunState::Paused) {
        training_->checkpoint();
        follower_->skip(training_->steps());
        training_.reset();
    }
    publish([&] {
        status.state = state;
        status.rate = state == RunState::Running || state == RunState::Following ? status.rate : 0;
    });
}

void RunWorker::advance() {
    Training::Step step = training_->step(context());
    const auto now = Clock::now();
    const bool watching = pace_ == Pace::Watching && step.snapshot;
    nextStepAt_ = now + std::chrono::duration_cast<Clock::duration>(Seconds(watching ? step.snapshot->playSeconds : 0));
    stepTimes_.push_back(now);
    while (stepTimes_.size() > 2 && now - stepTimes_.front() > Seconds(5)) {
        stepTimes_.pop_front();
    }
    if (changed_) {
        current_ = training_->model();
    } else {
        current_->step = step.row.step;
        current_->settings = training_->settings();
    }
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

} // namespace kestrel
