#pragma once

#include "core/engine/run_store.h"

namespace kestrel {

/// A run's models are thinned to fit this, and its earlier checkpoints likewise.
constexpr std::uintmax_t historyBytes = 512'000'000;

/// Makes a run of `project` in `out`, which must be new or empty, or else under the next number in the `runs/` of
/// `owner`. `fill` stores all but its settings. If anything throws, nothing is left.
std::filesystem::path makeRun(const Project& project, const std::filesystem::path& owner,
                              const std::filesystem::path& out, const std::function<void(const RunFiles&)>& fill);

/// Makes a run that has taken no step, with its first model.
std::filesystem::path createRun(const Project& project, const Model& first, const std::filesystem::path& out = {},
                                const Context& context = {});

/// Throws InputError if `folder` is a link, by which someone else's run could direct a write elsewhere.
void requireOwnFolder(const std::filesystem::path& folder);

/// Replaces a run's record of changes.
void writeChanges(const RunFiles& files, std::span<const SettingChange> changes);

/// The one writer of a run. Throws InputError if there is another.
class RunWriter {
public:
    explicit RunWriter(const RunReader& run);

    /// Discards the metrics, log entries, models and checkpoints that lie past `step`. Changes stay, to be made again.
    void rewind(std::int64_t step);
    void append(const MetricRow& row);
    void append(const LogEntry& entry);
    void append(const SettingChange& change);
    void save(const Model& model);
    void save(const Checkpoint& checkpoint);
    /// Changes a setting in a run that is not being trained, from its checkpoint on, and logs that.
    void amend(const std::string& name, const SettingValue& value);

private:
    RunReader run_;
    FileHandle lock_;
    Journal metrics_;
    Journal log_;
};

} // namespace kestrel
