#pragma once

#include "core/navigation/arena/arena.h"

/// Questions about a drawing that the grid behind FreeSpace answers. Each takes milliseconds.
namespace kestrel::navigation {

/// The arena's start if that lies in the largest region that its walls enclose, or if they enclose none; otherwise a
/// roomy place in that region.
Point enclosedStart(const Arena& arena);

/// The first target at whose place a robot from the start cannot bring its rim within `margin` of a base `width` wide.
/// Throws InputError if the robot has no room.
std::optional<Target> unreachableTarget(const Arena& arena, double robotRadius, double width, double margin);

} // namespace kestrel::navigation
