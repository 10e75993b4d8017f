#pragma once

#include "core/engine/journal.h"
#include "core/engine/project.h"

#include <optional>

namespace kestrel {

bool isRun(const std::filesystem::path& folder);

/// The runs in a project's `runs/`, oldest first.
std::vector<std::filesystem::path> listRuns(const std::filesystem::path& projectFolder);

struct Checkpoint {
    Settings settings;
    std::int64_t step = 0;
    /// What Study::saveCheckpoint wrote.
    std::string state;
};

/// Reads a run, also while another process writes it. Throws InputError for what is missing, damaged or too new.
class RunReader {
public:
    RunReader(const std::filesystem::path& folder, Studies studies);

    /// As the run began; its folder is the run's.
    [[nodiscard]] const Project& project() const { return project_; }
    [[nodiscard]] std::vector<MetricRow> metrics() const;
    [[nodiscard]] std::vector<LogEntry> log() const;
    /// The steps at which models were stored, ascending.
    [[nodiscard]] std::vector<std::int64_t> modelSteps() const;
    [[nodiscard]] Model model(std::int64_t step) const;
    [[nodiscard]] Model latestModel() const;
    [[nodiscard]] std::optional<Checkpoint> checkpoint() const;
    [[nodiscard]] std::filesystem::path checkpointFile() const;
    /// Throws InputError if the files named by `data` differ from those that the run began with.
    void checkData() const;

private:
    Project project_;
};

/// Claims a folder for a new run of `project` and stores its resolved settings and first model there. The folder is
/// `out`, which must be new or empty, or else the next number in the project's `runs/`.
std::filesystem::path createRun(const Project& project, const Model& first, const std::filesystem::path& out = {});

/// The one writer of a run. Throws InputError if there is another.
class RunWriter {
public:
    explicit RunWriter(const RunReader& run);

    /// Discards the metrics, log entries and models that lie past `step`.
    void rewind(std::int64_t step);
    void append(const MetricRow& row);
    void append(const LogEntry& entry);
    void save(const Model& model);
    void save(const Checkpoint& checkpoint);
    /// Changes a setting in the checkpoint and the newest model of a run that is not being trained.
    void amend(const std::string& name, const SettingValue& value);

private:
    RunReader run_;
    FileHandle lock_;
    Journal metrics_;
    Journal log_;
};

} // namespace kestrel
