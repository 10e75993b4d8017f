#pragma once

#include "widgets/common/study_plugin.h"

namespace kestrel::grasp {

StudyPlugin plugin();

} // namespace kestrel::grasp
