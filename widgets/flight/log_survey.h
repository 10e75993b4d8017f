#pragma once

#include "core/flight/log/log_files.h"
#include "core/flight/log/logbook.h"

#include <memory>

namespace kestrel::flight {

/// A project's logs, as far as they could be read.
struct LogSurvey {
    /// Empty if the logs are simulated.
    std::vector<LogFile> files;
    /// A flight for each file, or none if there is a problem.
    Logbook logbook;
    bool simulated = false;
    /// What kept the logs from being read.
    std::string problem;
};

/// Reads the logs, or records them if there is no `data`. Throws only Cancelled.
std::shared_ptr<const LogSurvey> surveyProject(const Settings& settings, std::uint64_t seed, const Context& context);

/// Whether both give the same logs.
bool haveSameLogs(const Settings& one, const Settings& other);

} // namespace kestrel::flight
