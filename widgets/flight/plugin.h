#pragma once

#include "widgets/common/study_plugin.h"

namespace kestrel::flight {

/// It takes folders of logs that hold no pictures, so list it before a study that takes any folder.
StudyPlugin plugin();

} // namespace kestrel::flight
