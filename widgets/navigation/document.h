#pragma once

#include "core/navigation/gantry/trial.h"
#include "core/navigation/khepera/khepera.h"
#include "core/navigation/study.h"

#include <QTimer>
#include <QUndoStack>

namespace kestrel {
class Session;
}

namespace kestrel::navigation {

/// One thing in an arena.
struct Part {
    enum class Kind : std::uint8_t { Robot, Obstacle, Target, Wall };
    Kind kind = Kind::Robot;
    std::size_t index = 0;
    bool operator==(const Part&) const = default;
};

/// What evolution makes of a drawing.
struct Ground {
    /// Throws InputError if the robot cannot evolve in it.
    Ground(const Arena& drawing, const Settings& settings);

    /// With a fence where the drawing is open, and a start at which the robot fits.
    [[nodiscard]] const Arena& arena() const { return space ? space->arena() : trials->arena(); }

    /// For a Khepera.
    std::optional<FreeSpace> space;
    /// For the gantry robot.
    std::optional<gantry::Trials> trials;
};

/// The arena and the weights set by hand, in the run that is shown. Each edit is one command, and is saved at once to
/// the project and the run.
class Document : public QObject {
    Q_OBJECT

public:
    explicit Document(Session& session);

    [[nodiscard]] Session& session() const { return session_; }
    /// The run's, with the edits that are still on their way to it.
    [[nodiscard]] const Settings& settings() const { return settings_; }
    [[nodiscard]] RobotKind robot() const { return robotOf(settings_); }
    [[nodiscard]] double robotRadius() const;
    [[nodiscard]] QUndoStack& history() { return history_; }

    [[nodiscard]] const Arena& saved() const { return saved_; }
    /// Whether the project has another arena than this run, which an edit would replace.
    [[nodiscard]] bool differsFromProject() const;
    /// Why some edits are not in the project yet; empty if all are. They are tried again until the disk takes them.
    [[nodiscard]] const QString& unsaved() const { return unsaved_; }
    /// With the edit in hand.
    [[nodiscard]] const Arena& arena() const { return draft_ ? *draft_ : saved_; }
    [[nodiscard]] bool drafting() const { return draft_.has_value(); }
    /// Of the saved arena. Null if the settings are unusable, and `problem` then says why.
    [[nodiscard]] const std::shared_ptr<const Ground>& ground() const { return ground_; }
    [[nodiscard]] const QString& problem() const { return problem_; }
    [[nodiscard]] std::span<const Wall> fence() const;
    /// `arena` within its fence.
    [[nodiscard]] Arena drivable() const;

    /// Shows an edit without saving it.
    void draft(Arena arena);
    void dropDraft();
    /// Saves the draft, or drops it with a remark if the robot could not evolve in it.
    bool commit(const QString& text);
    void choosePreset(const std::string& name);

    /// Those of the moment in view.
    [[nodiscard]] std::optional<khepera::Weights> handSetWeights() const;
    /// None gives the evolved ones back. Edits in a row with one `mergeKey`, other than -1, are undone as one.
    void setWeights(const std::optional<khepera::Weights>& weights, int mergeKey = -1);

    /// Always a part of `arena`.
    [[nodiscard]] std::optional<Part> selection() const { return selection_; }
    void select(std::optional<Part> part);

signals:
    void changed();
    /// Follows `changed`.
    void remarked(const QString& text);

private:
    class Command;
    /// An older run may have another than the project, and undoing gives each its own back.
    struct Value {
        std::string name;
        SettingValue inRun;
        SettingValue inProject;
    };

    void followSession();
    void perform(const QString& text, const Settings& wanted, std::span<const std::string_view> names, int mergeKey);
    bool performOnArena(const QString& text, const Settings& wanted);
    [[nodiscard]] const Settings& projectSettings() const;
    /// With the edits that wait.
    [[nodiscard]] const SettingValue& inProject(std::string_view name) const;
    bool store(std::vector<Value> values);
    void save(const Value& value);
    void extendFinishedRun();
    void read();
    void announce();

    Session& session_;
    Settings settings_;
    /// Where the Settings panel's edits show, as it was last seen.
    Settings seen_;
    bool awaitingRun_ = true;
    /// Until the user edits something, `settings_` follows the changes that the run has on record.
    bool edited_ = false;
    bool storing_ = false;
    /// What the disk has refused so far.
    std::vector<Value> waiting_;
    QString unsaved_;
    QTimer retry_;
    QUndoStack history_;

    Arena saved_;
    std::optional<Arena> draft_;
    std::shared_ptr<const Ground> ground_;
    std::optional<khepera::Weights> handSet_;
    QString problem_;
    std::optional<Part> selection_;
};

} // namespace kestrel::navigation
