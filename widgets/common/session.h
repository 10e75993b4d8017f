#pragma once

#include "core/engine/runner.h"

#include <QObject>
#include <QTimer>

#include <atomic>

namespace kestrel {

/// An open project and the run that is shown of it. Panels watch this, on the GUI thread.
class Session : public QObject {
    Q_OBJECT

public:
    /// Shows `run`, or a new run if that is empty. For a run that was opened without its project, `project` is the
    /// run's own.
    Session(Project project, const std::filesystem::path& run, QObject* parent = nullptr);
    ~Session() override;

    /// What a new run would be made from.
    [[nodiscard]] const Project& project() const { return project_; }
    [[nodiscard]] const StudyInfo& study() const { return *project_.study; }
    /// Replaced by `newRun` and `openRun`; do not keep it.
    [[nodiscard]] Runner& runner() const { return *runner_; }
    /// As of the last `changed`.
    [[nodiscard]] const RunStatus& status() const { return status_; }
    [[nodiscard]] bool atFullSpeed() const { return status_.state == RunState::Running && pace_ == Pace::Full; }
    [[nodiscard]] bool hasProject() const { return hasProject_; }
    /// Whether the project's seed or settings differ from the run's in a way that only a new run can take up. Where a
    /// run started from, `start.*`, does not count.
    [[nodiscard]] bool outdated() const;

    /// Takes up what was edited in the project's file. If that is wrong it emits `failed`, and returns false.
    bool reloadProject();
    /// `own` are settings for this run alone, which the project does not keep. Throws InputError.
    void newRun(const std::map<std::string, SettingValue>& own = {});
    void openRun(const std::filesystem::path& run);
    void setPace(Pace pace);
    /// Stores a setting, or `seed`, in the project, and passes it to the run if that can take it. Throws InputError.
    void change(const std::string& name, const SettingValue& value);

signals:
    /// The status, snapshot, model, metrics or log are newer. Sent at most ten times a second.
    void changed();
    /// The runner is another one; `changed` follows.
    void runReplaced();
    /// Something that the user asked for could not be done.
    void failed(const QString& message);

private:
    void start(Runner::Source source);
    void poll();

    Project project_;
    bool hasProject_;
    Pace pace_ = Pace::Full;
    RunStatus status_;
    QTimer throttle_;
    std::atomic<bool> pending_ = false;
    std::unique_ptr<Runner> runner_;
};

} // namespace kestrel
