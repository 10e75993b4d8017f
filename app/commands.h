#pragma once

#include "core/engine/study.h"

#include <optional>

namespace kestrel {

/// What the subcommands were given; each reads its own part.
struct CommandOptions {
    /// The project, sample or run.
    std::string subject;
    std::string out;
    std::string format;
    std::vector<std::string> data;
    std::vector<std::string> assignments;
    std::optional<std::uint64_t> seed;
    PredictArguments predictArguments;
};

// Each throws InputError for bad input, and Cancelled after Ctrl+C.

Report newCommand(const CommandOptions& options, Studies studies);
Report trainCommand(const CommandOptions& options, Studies studies);
Report resumeCommand(const CommandOptions& options, Studies studies);
Report evalCommand(const CommandOptions& options, Studies studies);
Report predictCommand(const CommandOptions& options, Studies studies);
Report exportCommand(const CommandOptions& options, Studies studies);
Report convertCommand(const CommandOptions& options, Studies studies);

} // namespace kestrel
