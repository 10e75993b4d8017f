#include "core/grasp/world/physics.h"

#include <mujoco/mujoco.h>

#include <algorithm>
#include <array>
#include <format>
#include <memory>
#include <mutex>
#include <numbers>

namespace kestrel::grasp {

namespace {

constexpr double timeStep = 0.004;
/// Of wood, in kg/m³.
constexpr double density = 600;

constexpr double descentSpeed = 0.3;
constexpr double closeSeconds = 0.36;
constexpr double liftHeight = 0.15;
constexpr double liftSeconds = 0.48;
constexpr double holdHeight = 0.10;
constexpr double holdSeconds = 0.4;
/// A block that ends this far above where it lay has been carried along.
constexpr double carriedHeight = 0.05;

std::string describe(const Scene& scene, std::string_view gripper) {
    std::string blocks;
    for (const Block& block : scene.blocks) {
        const Eigen::Vector3d p = block.pose.translation();
        const Eigen::Quaterniond q(block.pose.linear());
        const Eigen::Vector3d half = block.size / 2;
        blocks += std::format(
            R"(<body pos="{} {} {}" quat="{} {} {} {}"><freejoint/><geom type="box" size="{} {} {}"/></body>)", p.x(),
            p.y(), p.z(), q.w(), q.x(), q.y(), q.z(), half.x(), half.y(), half.z());
    }
    // Elliptic cones with a high impedance ratio keep a gripped block from creeping out of the fingers.
    return std::format(R"(<mujoco>
<compiler angle="radian" usethread="false"/>
<size memory="{}M"/>
<option timestep="{}" integrator="implicitfast" cone="elliptic" impratio="10" tolerance="1e-6"/>
<default><geom density="{}" friction="{}" solref="0.01 1" solimp="0.95 0.99 0.001"/></default>
<worldbody><geom type="plane" size="1 1 0.1"/>{}</worldbody>{}
</mujoco>)",
                       2 + scene.blocks.size(), timeStep, density, scene.friction, blocks, gripper);
}

/// Geom 0 is the table; the blocks and then the gripper's parts follow.
class World {
public:
    World(const Scene& scene, std::string_view gripper) {
        // MuJoCo's own handler writes a file in the current folder, and ends the process on an error.
        static std::once_flag quiet;
        std::call_once(quiet, mju_setLogHandler, [](const mjLogMessage* message) {
            if (message->level == mjLOG_ERROR) {
                throw std::runtime_error(std::format("MuJoCo failed: {}", message->subject));
            }
        });
        std::array<char, 500> error{};
        const std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)> spec(
            mj_parseXMLString(describe(scene, gripper).c_str(), nullptr, error.data(), error.size()), mj_deleteSpec);
        model_.reset(spec ? mj_compile(spec.get(), nullptr) : nullptr);
        if (!model_) {
            throw std::runtime_error(
                std::format("MuJoCo refused the scene: {}", spec ? mjs_getError(spec.get()) : error.data()));
        }
        data_.reset(mj_makeData(model_.get()));
        mj_kinematics(model_.get(), data_.get());
    }

    void step(std::span<const double> controls = {}) {
        std::ranges::copy(controls, data_->ctrl);
        mj_step(model_.get(), data_.get());
        for (const int warning : {mjWARN_BADQPOS, mjWARN_BADQVEL, mjWARN_BADQACC}) {
            if (data_->warning[warning].number > 0) {
                throw std::runtime_error("The physics became unstable; check the scene and gripper settings");
            }
        }
    }

    [[nodiscard]] std::size_t bodyCount() const { return static_cast<std::size_t>(model_->ngeom) - 1; }

    [[nodiscard]] Eigen::Isometry3d pose(std::size_t body) const {
        Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
        pose.linear() =
            Eigen::Map<const Eigen::Matrix<double, 3, 3, Eigen::RowMajor>>(data_->geom_xmat + 9 * (body + 1));
        pose.translation() = Eigen::Map<const Eigen::Vector3d>(data_->geom_xpos + 3 * (body + 1));
        return pose;
    }

    [[nodiscard]] Block body(std::size_t body) const {
        const float* rgba = model_->geom_rgba + 4 * (body + 1);
        const auto channel = [&](int i) { return static_cast<std::uint8_t>(255 * rgba[i]); };
        return {2 * Eigen::Map<const Eigen::Vector3d>(model_->geom_size + 3 * (body + 1)),
                {channel(0), channel(1), channel(2)},
                pose(body)};
    }

    [[nodiscard]] bool atRest(std::size_t blocks) const {
        const Eigen::Map<const Eigen::Array<double, 6, Eigen::Dynamic>> velocities(data_->qvel, 6,
                                                                                   static_cast<Eigen::Index>(blocks));
        return velocities.topRows<3>().abs().maxCoeff() < 0.003 && velocities.bottomRows<3>().abs().maxCoeff() < 0.06;
    }

private:
    std::unique_ptr<mjModel, decltype(&mj_deleteModel)> model_{nullptr, mj_deleteModel};
    std::unique_ptr<mjData, decltype(&mj_deleteData)> data_{nullptr, mj_deleteData};
};

int stepsIn(double seconds) {
    return static_cast<int>(std::lround(seconds / timeStep));
}

} // namespace

Scene settle(const Scene& scene) {
    World world(scene, "");
    for (int step = 0, still = 0; step < stepsIn(4) && still < stepsIn(0.04); ++step) {
        world.step();
        still = world.atRest(scene.blocks.size()) ? still + 1 : 0;
    }
    Scene settled = scene;
    for (std::size_t i = 0; i < scene.blocks.size(); ++i) {
        settled.blocks[i].pose = world.pose(i);
    }
    return settled;
}

Outcome executeGrasp(const Scene& scene, const Gripper& gripper, const Grasp& grasp) {
    const double low = grasp.position.z();
    double start = low + 0.05;
    for (const Block& block : scene.blocks) {
        for (unsigned corner = 0; corner < 8; ++corner) {
            start = std::max(start, block.corner(corner).z() + 0.01);
        }
    }
    World world(scene, gripper.describe(grasp, start));
    Outcome outcome;
    outcome.motion.bodies = scene.blocks;
    for (std::size_t part = scene.blocks.size(); part < world.bodyCount(); ++part) {
        outcome.motion.bodies.push_back(world.body(part));
    }

    int clock = 0;
    const auto advance = [&](GripperCommand command) {
        if (clock++ % stepsIn(Motion::frameSeconds) == 0) {
            auto& frame = outcome.motion.frames.emplace_back();
            for (std::size_t body = 0; body < world.bodyCount(); ++body) {
                frame.push_back(world.pose(body).cast<float>());
            }
        }
        world.step(gripper.controls(grasp, command));
    };
    const auto move = [&](GripperCommand from, GripperCommand to, double seconds) {
        for (int step = 1, steps = stepsIn(seconds); step <= steps; ++step) {
            const double eased = (1 - std::cos(std::numbers::pi * step / steps)) / 2;
            advance({std::lerp(from.height, to.height, eased), std::lerp(from.closure, to.closure, eased)});
        }
    };
    move({start, 0}, {low, 0}, 0.1 + (start - low) / descentSpeed);
    move({low, 0}, {low, 1}, closeSeconds);
    move({low, 1}, {low + liftHeight, 1}, liftSeconds);

    const auto rise = [&](std::size_t i) {
        return world.pose(i).translation().z() - scene.blocks[i].pose.translation().z();
    };
    std::vector<double> leastRise(scene.blocks.size(), liftHeight);
    for (int step = 0; step < stepsIn(holdSeconds); ++step) {
        advance({low + liftHeight, 1});
        for (std::size_t i = 0; i < leastRise.size(); ++i) {
            leastRise[i] = std::min(leastRise[i], rise(i));
        }
    }

    std::vector<std::size_t> carried;
    Scene after{{}, scene.tableColor, scene.friction};
    for (std::size_t i = 0; i < scene.blocks.size(); ++i) {
        if (rise(i) > carriedHeight) {
            carried.push_back(i);
        } else {
            after.blocks.push_back({scene.blocks[i].size, scene.blocks[i].color, world.pose(i)});
        }
    }
    outcome.several = carried.size() > 1;
    if (carried.size() == 1 && leastRise[carried.front()] >= holdHeight) {
        outcome.lifted = carried.front();
    }
    if (carried.empty() || carried.front() != 0) {
        outcome.after = std::move(after);
    }
    return outcome;
}

} // namespace kestrel::grasp
