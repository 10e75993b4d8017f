#include "core/engine/training.h"

#include "core/io/error.h"

#include <bit>

namespace kestrel {

namespace {

/// The most work that a kill can cost.
constexpr std::chrono::seconds checkpointPeriod{15};
/// Large checkpoints come less often, so that they take a small share of the time.
constexpr int workPerSaving = 40;

/// The period doubles whenever the run's length does, so that a long run has hundreds of models and not millions.
bool modelIsDue(std::int64_t step, std::int64_t firstPeriod) {
    constexpr std::int64_t models = 200;
    const auto stretch = std::bit_ceil(static_cast<std::uint64_t>(step / (models * firstPeriod) + 1));
    return step % (firstPeriod * static_cast<std::int64_t>(stretch)) == 0;
}

} // namespace

Model modelOf(const Study& study, const Settings& settings, std::uint64_t seed, std::int64_t step) {
    ArchiveWriter out;
    study.saveModel(out);
    return {settings, seed, step, std::move(out).take()};
}

Training::Training(const RunReader& run, std::unique_ptr<Study> study, const Context& context)
    : project_(run.project()), writer_(run), study_(std::move(study)), changes_(run.changes()) {
    if (!study_) {
        run.checkData(context);
        study_ = project_.study->create(project_.settings, project_.seed, context);
    }
    if (const auto stored = run.checkpoint()) {
        ArchiveReader in(stored->state, run.files().checkpoint);
        study_->loadCheckpoint(in);
        project_.settings = stored->settings;
        steps_ = stored->step;
        savedBytes_ = stored->state.size();
    } else if (run.modelSteps().size() > 1) {
        throw InputError(run.files().checkpoint,
                         "is missing, so the run can be used but not trained further; restore it, or start a new run");
    } else {
        saved_ = false;
        checkpoint();
    }
    writer_.rewind(steps_);
    followRecord();
    const auto rows = run.metrics();
    seconds_ = rows.empty() ? 0 : rows.back().seconds;
}

Training::Step Training::step(const Context& context) {
    const auto start = Clock::now();
    StepResult result = study_->step(steps_, project_.settings, context);
    seconds_ += std::chrono::duration<double>(Clock::now() - start).count();
    ++steps_;
    saved_ = false;

    Step step{{steps_, seconds_, std::move(result.metrics)}, std::move(result.snapshot), {}};
    writer_.append(step.row);
    for (std::string& text : result.log) {
        note(step.log.emplace_back(steps_, std::move(text)));
    }
    step.log.append_range(followRecord());
    if (Clock::now() - savedAt_ > std::max<Clock::duration>(checkpointPeriod, workPerSaving * savingTook_)) {
        checkpoint();
    } else if (modelIsDue(steps_, project_.study->modelPeriod)) {
        writer_.save(model());
    }
    return step;
}

std::vector<LogEntry> Training::followRecord() {
    std::vector<LogEntry> entries;
    const auto due = std::ranges::equal_range(changes_, steps_, {}, &SettingChange::step);
    for (auto change = due.begin(); change != due.end(); ++change) {
        const bool overruled = std::ranges::contains(change + 1, due.end(), change->name, &SettingChange::name);
        if (!overruled && project_.settings.value(change->name) != change->value) {
            project_.settings.set(change->name, change->value);
            saved_ = false;
            note(entries.emplace_back(steps_, describe(*change)));
        }
    }
    return entries;
}

void Training::change(const std::string& name, const SettingValue& value) {
    const SettingChange change{steps_, name, value};
    project_.settings.set(name, value);
    writer_.append(change);
    saved_ = false;
    checkpoint();
    note({steps_, describe(change)});
}

void Training::checkpoint() {
    if (saved_) {
        return;
    }
    const auto start = Clock::now();
    ArchiveWriter out;
    out.reserve(2 * savedBytes_);
    study_->saveCheckpoint(out);
    const Checkpoint made{project_.settings, steps_, std::move(out).take()};
    writer_.save(model());
    writer_.save(made);
    savedBytes_ = made.state.size();
    saved_ = true;
    savedAt_ = Clock::now();
    savingTook_ = savedAt_ - start;
}

} // namespace kestrel
