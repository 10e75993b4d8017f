#pragma once

#include "core/engine/study.h"

namespace kestrel::flight {

const StudyInfo& study();

} // namespace kestrel::flight
