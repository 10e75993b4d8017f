#pragma once

#include "core/engine/study.h"

namespace kestrel::navigation {

/// Evolves controllers for the robot that the setting `robot` names.
const StudyInfo& study();

enum class RobotKind : std::uint8_t { Khepera, Gantry };

RobotKind robotOf(const Settings& settings);

} // namespace kestrel::navigation
