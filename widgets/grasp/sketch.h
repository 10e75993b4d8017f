#pragma once

#include "core/grasp/state/q_maps.h"

#include <QColor>

namespace kestrel::grasp {

using Polyline = std::vector<Eigen::Vector3d>;

/// What marks a chosen grasp in every panel; viridis has nothing like it.
constexpr QColor graspColor{255, 60, 190};

/// The open gripper at a grasp, in the workspace's frame.
std::vector<Polyline> sketchGripper(const Grasp& grasp, const GripperSpec& gripper);

/// The camera as a small pyramid, repeated down its line of sight near enough to be in a view of the workspace.
std::vector<Polyline> sketchCamera(const Observation& observation);

Polyline sketchWorkspace();

} // namespace kestrel::grasp
