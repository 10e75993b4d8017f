#pragma once

#include "core/engine/study.h"

namespace kestrel {

/// What a run is made from: the contents of `project.yaml`, or of a run's `run.yaml`.
struct Project {
    const StudyInfo* study = nullptr;
    std::uint64_t seed = 0;
    Settings settings;
    /// Absolute.
    std::filesystem::path folder;
};

bool isProject(const std::filesystem::path& folder);

/// Throws InputError with file, line and cause.
Project loadProject(const std::filesystem::path& folder, Studies studies);

/// Changes one setting, or `seed`, in `project.yaml`, and leaves the rest of the file as its author wrote it. Returns
/// the project as now stored. Throws InputError, and then changes nothing.
Project saveSetting(const Project& project, const std::string& name, const SettingValue& value);

/// Parses the text of `file`, a project's or a run's.
Project parseProject(const std::string& text, const std::filesystem::path& file, Studies studies);

/// Every setting, with absolute paths.
std::string formatProject(const Project& project);

} // namespace kestrel
