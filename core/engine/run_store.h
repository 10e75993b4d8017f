#pragma once

#include "core/engine/journal.h"
#include "core/engine/project.h"
#include "core/engine/step_files.h"

#include <optional>

namespace kestrel {

constexpr Format metricsFormat{"metrics"};
constexpr Format logFormat{"log"};
constexpr Format changesFormat{"changes"};
constexpr Format modelFormat{"model"};
constexpr Format checkpointFormat{"checkpoint"};

/// Where a run keeps what.
struct RunFiles {
    std::filesystem::path folder;
    std::filesystem::path settings = folder / "run.yaml";
    std::filesystem::path data = folder / "data.txt";
    std::filesystem::path metrics = folder / "metrics.tsv";
    std::filesystem::path log = folder / "log.tsv";
    std::filesystem::path changes = folder / "changes.tsv";
    std::filesystem::path checkpoint = folder / "checkpoint.bin";
    std::filesystem::path lock = folder / "lock";
    StepFiles models{folder / "models", ".model"};
    /// Earlier ones, from which a branch starts.
    StepFiles checkpoints{folder / "checkpoints", ".bin"};
};

bool isRun(const std::filesystem::path& folder);

/// The runs in a project's or a sweep's `runs/`, oldest first.
std::vector<std::filesystem::path> listRuns(const std::filesystem::path& projectFolder);

/// Makes the next numbered folder in `parent`, which no other process then gets.
std::filesystem::path claimNumberedFolder(const std::filesystem::path& parent);

struct Checkpoint {
    Settings settings;
    std::int64_t step = 0;
    /// What Study::saveCheckpoint wrote.
    std::string state;
};

/// As the log and the plots say it.
std::string describe(const SettingChange& change);

/// `settings` with the changes up to and at `step`.
Settings settingsAt(Settings settings, std::span<const SettingChange> changes, std::int64_t step);

/// Reads a run, also while another process writes it. Throws InputError for what is missing, damaged or too new.
class RunReader {
public:
    RunReader(const std::filesystem::path& folder, Studies studies);

    /// As the run began; its folder is the run's.
    [[nodiscard]] const Project& project() const { return project_; }
    [[nodiscard]] const RunFiles& files() const { return files_; }
    /// With a `position`, which starts at 0, only those that were added since it was last given.
    [[nodiscard]] std::vector<MetricRow> metrics(std::size_t* position = nullptr) const;
    [[nodiscard]] std::vector<LogEntry> log(std::size_t* position = nullptr) const;
    /// By step. Those of a branch or a repeat may lie ahead of it.
    [[nodiscard]] std::vector<SettingChange> changes() const;
    /// The steps at which models were stored, ascending.
    [[nodiscard]] std::vector<std::int64_t> modelSteps() const { return files_.models.steps(); }
    /// The stored model that is nearest to `step`.
    [[nodiscard]] Model model(std::int64_t step) const;
    [[nodiscard]] Model latestModel() const { return model(std::numeric_limits<std::int64_t>::max()); }
    [[nodiscard]] std::optional<Checkpoint> checkpoint() const;
    /// Whether some process is training it now.
    [[nodiscard]] bool beingWritten() const { return isLocked(files_.lock); }
    /// Throws InputError if the files named by `data` differ from those that the run began with.
    void checkData(const Context& context = {}) const;

private:
    Project project_;
    RunFiles files_;
};

} // namespace kestrel
