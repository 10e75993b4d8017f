#pragma once

#include "widgets/common/study_plugin.h"

namespace kestrel {

/// Samples are read-only, so the window works in a copy among the user's documents, which it makes the first time.
/// Throws InputError.
std::filesystem::path workingCopy(const std::string& sample);

struct DataProject {
    std::filesystem::path folder;
    /// Whether it is new, and has something to learn from.
    bool train = false;
};

/// The project among the user's documents whose `data` this is, or else a new one like the plugin's sample. Looks
/// through the data, and if that is of no use throws InputError and makes nothing.
DataProject projectForData(const StudyPlugin& plugin, Paths data, const Context& context);

} // namespace kestrel
