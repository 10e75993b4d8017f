#pragma once

#include "widgets/common/study_plugin.h"

namespace kestrel::vision {

StudyPlugin plugin();

} // namespace kestrel::vision
