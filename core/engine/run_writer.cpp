#include "core/engine/run_writer.h"

#include "core/engine/data_record.h"
#include "core/io/error.h"

#include <fcntl.h>
#include <nlohmann/json.hpp>

#include <format>

namespace kestrel {

namespace fs = std::filesystem;

namespace {

/// Models and checkpoints both hold a step, the settings then in force, and the study's bytes.
void writeState(const fs::path& file, Format format, Project project, const Settings& settings, std::int64_t step,
                std::string_view bytes) {
    project.settings = settings;
    ArchiveWriter out;
    out.put(step);
    out.putBytes(formatProject(project));
    out.put<std::uint64_t>(bytes.size());
    writeArchive(file, format, std::move(out).take(), bytes);
}

/// What a kill left of a file that was being replaced. A new one may be that of another program, which stores notes.
void removeLeftovers(const fs::path& folder) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        if (entry.path().extension() == ".partial" &&
            entry.last_write_time(ignored) < fs::file_time_type::clock::now() - std::chrono::seconds(10)) {
            fs::remove(entry, ignored);
        }
    }
}

} // namespace

fs::path makeRun(const Project& project, const fs::path& owner, const fs::path& out,
                 const std::function<void(const RunFiles&)>& fill) {
    const bool existed = fs::exists(out);
    const RunFiles files{out.empty() ? claimNumberedFolder(owner / "runs") : fs::absolute(out).lexically_normal()};
    createEmptyFolder(files.folder);
    try {
        createEmptyFolder(files.models.folder);
        fill(files);
        // Last, since it is what makes the folder a run.
        writeAtomically(files.settings, formatProject(project));
    } catch (...) {
        std::error_code ignored;
        for (const fs::path& part :
             existed ? Paths(std::from_range, fs::directory_iterator(files.folder, ignored)) : Paths{files.folder}) {
            fs::remove_all(part, ignored);
        }
        throw;
    }
    return files.folder;
}

fs::path createRun(const Project& project, const Model& first, const fs::path& out, const Context& context) {
    const std::string data = recordData(project.settings, context);
    std::string columns = "seconds";
    for (const MetricSpec& metric : project.study->metrics) {
        columns += "\t" + metric.name;
    }
    return makeRun(project, project.folder, out, [&](const RunFiles& files) {
        Journal::create(files.metrics, metricsFormat, columns);
        Journal::create(files.log, logFormat, "text");
        writeChanges(files, {});
        if (project.settings.has("data")) {
            writeAtomically(files.data, data);
        }
        writeState(files.models.file(0), modelFormat, project, first.settings, 0, first.parameters);
    });
}

void requireOwnFolder(const fs::path& folder) {
    if (fs::is_symlink(folder)) {
        throw InputError(folder, "is a link, and a run writes only inside its own folder; replace it with a copy");
    }
}

void writeChanges(const RunFiles& files, std::span<const SettingChange> changes) {
    std::string records;
    for (const SettingChange& change : changes) {
        records += std::format("{}\t{}\t{}\n", change.step, change.name, toYaml(change.value));
    }
    Journal::create(files.changes, changesFormat, "setting\tvalue", records);
}

RunWriter::RunWriter(const RunReader& run)
    : run_(run), lock_(run.files().lock, O_WRONLY | O_CREAT), metrics_(run.files().metrics, metricsFormat),
      log_(run.files().log, logFormat) {
    if (!lock_.tryLock()) {
        throw InputError(run.project().folder, "is being trained by another Kestrel; stop that one first");
    }
    requireOwnFolder(run.files().models.folder);
    requireOwnFolder(run.files().checkpoints.folder);
}

void RunWriter::rewind(std::int64_t step) {
    removeLeftovers(run_.files().folder);
    removeLeftovers(run_.files().models.folder);
    metrics_.rewind(step);
    log_.rewind(step);
    run_.files().models.removePast(step);
    run_.files().checkpoints.removePast(step);
}

void RunWriter::append(const MetricRow& row) {
    std::string fields = std::format("{:.4f}", row.seconds);
    for (const double value : row.values) {
        fields += std::format("\t{:.7g}", value);
    }
    metrics_.append(row.step, fields);
}

void RunWriter::append(const LogEntry& entry) {
    log_.append(entry.step, nlohmann::json(entry.text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void RunWriter::append(const SettingChange& change) {
    std::vector<SettingChange> changes = run_.changes();
    changes.push_back(change);
    writeChanges(run_.files(), changes);
}

void RunWriter::save(const Model& model) {
    writeState(run_.files().models.file(model.step), modelFormat, run_.project(), model.settings, model.step,
               model.parameters);
}

void RunWriter::amend(const std::string& name, const SettingValue& value) {
    auto checkpoint = run_.checkpoint();
    Model model = run_.latestModel();
    const SettingChange change{checkpoint ? checkpoint->step : model.step, name, value};
    append(change);
    append(LogEntry{change.step, describe(change)});
    model.settings.set(name, value);
    save(model);
    if (checkpoint) {
        checkpoint->settings.set(name, value);
        save(*checkpoint);
    }
}

void RunWriter::save(const Checkpoint& checkpoint) {
    const RunFiles& files = run_.files();
    metrics_.flushToDisk();
    log_.flushToDisk();
    writeState(files.checkpoint, checkpointFormat, run_.project(), checkpoint.settings, checkpoint.step,
               checkpoint.state);
    if (checkpoint.step > 0) {
        if (!fs::exists(files.checkpoints.folder)) {
            createEmptyFolder(files.checkpoints.folder);
        }
        fs::remove(files.checkpoints.file(checkpoint.step));
        // On a disk without hard links, a branch is worked out from the run's start.
        std::error_code unlinked;
        fs::create_hard_link(files.checkpoint, files.checkpoints.file(checkpoint.step), unlinked);
    }
    files.models.thin(historyBytes, 3);
    files.checkpoints.thin(historyBytes, 0);
}

} // namespace kestrel
