#pragma once

#include "widgets/common/study_plugin.h"

namespace kestrel {

/// Does what the arguments ask and returns the exit status: 0, 2 for bad input or usage, and 1 otherwise.
int runCommandLine(int argc, const char* const* argv, Plugins plugins);

} // namespace kestrel
