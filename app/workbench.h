#pragma once

#include "widgets/common/study_plugin.h"

namespace kestrel {

struct WorkbenchOptions {
    /// A project's folder, a run's folder or a sample's name; empty for the start page.
    std::string open;
    bool train = false;
    /// If not empty, the window is saved there after `afterSeconds`, and then closes.
    std::string screenshot;
    double afterSeconds = 2;
};

/// Shows the window until it is closed, and returns the exit status. Throws InputError if there is no display, or
/// `open` cannot be opened.
int runWorkbench(const WorkbenchOptions& options, Plugins plugins);

} // namespace kestrel
