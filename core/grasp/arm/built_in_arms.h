#pragma once

#include "core/grasp/arm/arm.h"
#include "core/grasp/state/grasp.h"

namespace kestrel::grasp {

/// A UR5e class arm with the built-in gripper. Its joint angles, base frame and flange are those of the controller:
/// Base, which is half a turn from ROS's base_link, and tool0. `toolToFlange` mounts the gripper so that the tool's
/// frame lies there; by default it sits straight on the flange and closes along the flange's x axis.
Arm ur5eArm(const GripperSpec& gripper, const std::optional<Eigen::Isometry3d>& toolToFlange = {});

} // namespace kestrel::grasp
