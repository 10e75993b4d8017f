#include "core/engine/branch.h"

#include "core/engine/run_notes.h"
#include "core/engine/run_writer.h"
#include "core/io/error.h"

#include <algorithm>
#include <array>
#include <format>

namespace kestrel {

namespace fs = std::filesystem;

namespace {

std::vector<SettingChange> changesOf(const Branch& branch, const RunReader& parent) {
    std::vector<SettingChange> changes = parent.changes();
    if (!branch.step) {
        return changes;
    }
    const std::int64_t step = *branch.step;
    const auto rows = parent.metrics();
    if (const std::int64_t last = rows.empty() ? 0 : rows.back().step; step < 0 || step > last) {
        throw InputError(branch.parent, std::format("can be branched at 0 to {} {}, and not at {}", last,
                                                    branch.study->stepName, step));
    }
    std::erase_if(changes, [&](const SettingChange& change) { return change.step > step; });
    Settings settings = settingsAt(parent.project().settings, changes, step);
    for (const auto& [name, value] : branch.settings) {
        if (settings.value(name) != value) {
            requireLive(settings.spec(name));
            settings.set(name, value);
            changes.push_back({step, name, value});
        }
    }
    return changes;
}

/// Unlike a plain copy, it can be written even if the original cannot.
void duplicate(const fs::path& from, const fs::path& to) {
    fs::copy_file(from, to);
    fs::permissions(to, fs::perms::owner_write, fs::perm_options::add);
}

void copyHistory(const RunFiles& parent, const RunFiles& child, std::int64_t step) {
    duplicate(parent.metrics, child.metrics);
    duplicate(parent.log, child.log);
    Journal(child.metrics, metricsFormat).rewind(step);
    Journal(child.log, logFormat).rewind(step > 0 ? step : -1);
    for (const std::int64_t stored : parent.models.steps()) {
        if (stored <= step) {
            duplicate(parent.models.file(stored), child.models.file(stored));
        }
    }
    if (step > 0) {
        duplicate(parent.checkpoints.file(step), child.checkpoint);
    }
    if (fs::exists(parent.data)) {
        duplicate(parent.data, child.data);
    }
}

} // namespace

fs::path createBranch(const Branch& branch, const Context& context) {
    const RunReader parent(branch.parent, std::array{branch.study});
    const RunFiles& from = parent.files();
    const std::vector<SettingChange> changes = changesOf(branch, parent);
    const RunNotes notes{.parent = runTitle(from.folder, loadNotes(from.folder)),
                         .branchStep = branch.step.value_or(0)};
    parent.checkData(context);
    std::int64_t start = 0;
    for (const std::int64_t stored : from.checkpoints.steps()) {
        start = stored <= notes.branchStep ? stored : start;
    }

    const fs::path beside = from.folder.parent_path();
    const fs::path owner = beside.filename() == "runs" ? beside.parent_path() : beside;
    return makeRun(parent.project(), owner, branch.out, [&](const RunFiles& files) {
        copyHistory(from, files, start);
        writeChanges(files, changes);
        saveNotes(files.folder, notes);
    });
}

} // namespace kestrel
