#pragma once

#include "core/engine/context.h"
#include "core/engine/settings.h"

namespace kestrel {

/// The text of a run's `data.txt`: a line for each file of the hashed settings, with its checksum.
std::string recordData(const Settings& settings, const Context& context = {});

/// Throws InputError, naming a file, unless the data is as `record` has it.
void checkData(const Settings& settings, const std::filesystem::path& record, const Context& context = {});

} // namespace kestrel
