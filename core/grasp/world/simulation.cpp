#include "core/grasp/world/simulation.h"

#include "core/grasp/world/object_model.h"

#include <mujoco/mujoco.h>

#include <array>
#include <format>
#include <mutex>

namespace kestrel::grasp {

namespace {

OwnedSpec parse(std::string_view sections, double friction) {
    takeOverMujocoErrors();
    // Elliptic cones with a high impedance ratio keep a gripped block from creeping out of the fingers. Blocks at
    // rest sleep until they are touched, which makes a heap a third cheaper.
    const std::string text = std::format(R"(<mujoco>
<compiler angle="radian" usethread="false"/>
<option timestep="{}" integrator="implicitfast" cone="elliptic" impratio="10" tolerance="1e-6"
        sleep_tolerance="0.001"><flag sleep="enable"/></option>
<default><geom density="{}" friction="{}" solref="0.01 1" solimp="0.95 0.99 0.001"/></default>
{}</mujoco>)",
                                         Simulation::timeStep, objectDensity, friction, sections);
    std::array<char, 500> error{};
    OwnedSpec spec(mj_parseXMLString(text.c_str(), nullptr, error.data(), error.size()), mj_deleteSpec);
    if (!spec) {
        throw std::runtime_error(std::format("MuJoCo refused the scene: {}", error.data()));
    }
    return spec;
}

Eigen::Isometry3d poseAt(const double* positions, const double* rotations, std::size_t index) {
    Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
    pose.linear() = Eigen::Matrix3d::Map(rotations + 9 * index).transpose();
    pose.translation() = Eigen::Vector3d::Map(positions + 3 * index);
    return pose;
}

} // namespace

void takeOverMujocoErrors() {
    static std::once_flag once;
    std::call_once(once, mju_setLogHandler, [](const mjLogMessage* message) {
        if (message->level == mjLOG_ERROR) {
            throw std::runtime_error(std::format("MuJoCo failed: {}", message->subject));
        }
    });
}

void attach(mjSpec& world, std::string_view sections, const std::string& prefix) {
    const OwnedSpec part = parse(sections, 1);
    const mjsFrame* frame = mjs_addFrame(mjs_findBody(&world, "world"), nullptr);
    if (mjs_attach(frame->element, part->element, prefix.c_str(), "") == nullptr) {
        throw std::runtime_error(std::format("MuJoCo refused the scene: {}", mjs_getError(&world)));
    }
}

Simulation::Simulation(const Scene& scene, const std::function<void(mjSpec&)>& addRobot)
    : model_(nullptr, mj_deleteModel), data_(nullptr, mj_deleteData) {
    const OwnedSpec spec = parse(std::format(R"(<size memory="{}M"/>
<worldbody><geom type="plane" size="1 1 0.1"/></worldbody>{})",
                                             16 + 4 * scene.blocks.size(), describeObjects(scene)),
                                 scene.friction);
    if (addRobot) {
        addRobot(*spec);
    }
    model_.reset(mj_compile(spec.get(), nullptr));
    if (!model_) {
        throw std::runtime_error(std::format("MuJoCo refused the scene: {}", mjs_getError(spec.get())));
    }
    data_.reset(mj_makeData(model_.get()));
    mj_kinematics(model_.get(), data_.get());
}

void Simulation::step() {
    mj_step(model_.get(), data_.get());
    // After each of these MuJoCo would go on, from the start again or without some contacts or controls.
    static constexpr std::array<std::pair<mjtWarning, std::string_view>, 6> faults{
        {{mjWARN_BADQPOS, "a position is out of bounds"},
         {mjWARN_BADQVEL, "a velocity is out of bounds"},
         {mjWARN_BADQACC, "an acceleration is out of bounds"},
         {mjWARN_BADCTRL, "a motor's command is out of bounds"},
         {mjWARN_CONTACTFULL, "there are too many contacts"},
         {mjWARN_CNSTRFULL, "there are too many constraints"}}};
    for (const auto& [warning, cause] : faults) {
        if (data_->warning[warning].number > 0) {
            throw std::runtime_error(
                std::format("The physics became unstable: {}. Check the scene, gripper and arm settings", cause));
        }
    }
}

Eigen::Isometry3d Simulation::pose(std::size_t block) const {
    return poseAt(data_->xpos, data_->xmat, block + 1);
}

Eigen::Isometry3d Simulation::geomPose(int geom) const {
    return poseAt(data_->geom_xpos, data_->geom_xmat, geom);
}

} // namespace kestrel::grasp
