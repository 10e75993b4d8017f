#pragma once

#include "widgets/common/study_plugin.h"

namespace kestrel::navigation {

/// It opens no files: arenas are drawn in the window.
StudyPlugin plugin();

} // namespace kestrel::navigation
