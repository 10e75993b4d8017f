#pragma once

#include "core/engine/settings.h"

namespace kestrel::flight {

struct LogFile {
    std::filesystem::path path;
    /// As Flight::name.
    std::string name;
};

/// The files among `paths` and the logs in the folders among them, in order and each once. Throws InputError if a path
/// is missing or a folder has no logs.
std::vector<LogFile> findLogs(const Paths& paths);

} // namespace kestrel::flight
