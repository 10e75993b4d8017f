#include "core/grasp/world/gripper.h"

#include <format>

namespace kestrel::grasp {

namespace {

constexpr double fingerStiffness = 4000;
/// Coming down on a block, the gripper stalls at this force, as a collaborative arm does.
constexpr double pressForce = 30;

} // namespace

std::string FreeGripper::describe(const Grasp& grasp, double startHeight) const {
    // Parts of the gripper collide with the world and not with each other, and their friction prevails.
    const std::string surface = std::format(R"(type="box" contype="0" priority="1" friction="{}")", spec_.friction);
    const auto finger = [&](std::string_view name, int side) {
        return std::format(R"(
    <body pos="{} 0 {}" gravcomp="1">
      <joint name="{}" type="slide" axis="{} 0 0" range="0 {}" armature="0.3" damping="40"/>
      <geom {} size="{} {} {}" mass="0.1" rgba="0.2 0.22 0.25 1"/>
    </body>)",
                           side * (grasp.width + spec_.fingerThickness) / 2, spec_.fingerLength / 2, name, -side,
                           grasp.width / 2, surface, spec_.fingerThickness / 2, spec_.padWidth / 2,
                           spec_.fingerLength / 2);
    };
    return std::format(R"(
<worldbody>
  <body pos="{0} {1} {2}" euler="0 0 {3}" gravcomp="1">
    <joint name="lift" type="slide" axis="0 0 1" ref="{2}" damping="60"/>
    <geom {4} pos="0 0 {5}" size="{6} {7} 0.012" mass="0.5" rgba="0.72 0.75 0.8 1"/>
    <geom {4} pos="0 0 {8}" size="0.018 {7} 0.03" mass="0.3" rgba="0.45 0.5 0.58 1"/>{9}{10}
  </body>
</worldbody>
<equality><joint joint1="left" joint2="right"/></equality>
<actuator>
  <position joint="lift" kp="4000" forcerange="{11} 150"/>
  <position joint="left" kp="{12}" forcerange="-{13} {13}"/>
  <position joint="right" kp="{12}" forcerange="-{13} {13}"/>
</actuator>)",
                       grasp.position.x(), grasp.position.y(), startHeight, grasp.angle, surface,
                       spec_.fingerLength + 0.012, spec_.opening / 2 + spec_.fingerThickness,
                       spec_.padWidth / 2 + 0.004, spec_.fingerLength + 0.054, finger("left", -1), finger("right", 1),
                       -pressForce, fingerStiffness, spec_.force);
}

std::vector<double> FreeGripper::controls(const Grasp& grasp, GripperCommand command) const {
    const double travel = command.closure * (grasp.width / 2 + spec_.force / fingerStiffness);
    return {command.height, travel, travel};
}

} // namespace kestrel::grasp
