#pragma once

#include "core/engine/context.h"
#include "core/grasp/world/gripper.h"
#include "core/grasp/world/outcome.h"

namespace kestrel::grasp {

// Each call builds a MuJoCo world of its own, so any thread may make one. Unstable physics throws std::runtime_error,
// and a stop throws Cancelled.

/// Higher than any block is dropped from, in metres.
constexpr double freeFall = 10;

/// Lets the blocks fall until they rest. None gets faster than it would in a fall of `longestFall` metres, so that a
/// column of them lands as if each were let go that far above the last.
Scene settle(const Scene& scene, double longestFall = freeFall, const Context& context = {});

bool canReach(const Scene& scene, const Gripper& gripper, const Grasp& grasp);

/// Comes down, closes, lifts and holds. A block counts as lifted if it is the only one off the table, and stays 10 cm
/// above where it lay for 0.4 s, and was not flung there. A grasp out of reach is not tried.
Outcome executeGrasp(const Scene& scene, const Gripper& gripper, const Grasp& grasp, const Context& context = {});

} // namespace kestrel::grasp
