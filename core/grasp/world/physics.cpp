#include "core/grasp/world/physics.h"

#include "core/grasp/world/recorder.h"

#include <mujoco/mujoco.h>

#include <algorithm>
#include <numbers>

namespace kestrel::grasp {

namespace {

constexpr double descentSpeed = 0.3;
constexpr double closeSeconds = 0.36;
constexpr double liftHeight = 0.15;
constexpr double liftSeconds = 0.48;
constexpr double holdHeight = 0.10;
constexpr double holdSeconds = 0.4;
/// A block that ends this far above where it lay has been carried along.
constexpr double carriedHeight = 0.05;
/// One that ends farther from the fingertips, beyond its own size, is in flight.
constexpr double heldWithin = 0.25;

Stroke strokeOf(const Scene& scene, const Grasp& grasp) {
    double start = grasp.position.z() + 0.05;
    for (const Block& block : scene.blocks) {
        for (unsigned corner = 0; corner < 8; ++corner) {
            start = std::max(start, block.corner(corner).z() + 0.01);
        }
    }
    return {start, grasp.position.z() + liftHeight};
}

Scene standing(Scene scene, const Simulation& world) {
    for (std::size_t i = 0; i < scene.blocks.size(); ++i) {
        scene.blocks[i].pose = world.pose(i);
    }
    return scene;
}

} // namespace

Scene settle(const Scene& scene, double longestFall, const Context& context) {
    Simulation world(scene);
    const double fastest = std::sqrt(-2 * world.model().opt.gravity[2] * longestFall);
    auto velocities = Eigen::Array<double, 6, Eigen::Dynamic>::Map(world.data().qvel, 6, std::ssize(scene.blocks));
    for (int step = 0, still = 0; step < Simulation::stepsIn(4) && still < Simulation::stepsIn(0.04); ++step) {
        context.throwIfStopped();
        world.step();
        velocities.row(2) = velocities.row(2).max(-fastest);
        const bool resting =
            velocities.topRows<3>().abs().maxCoeff() < 0.003 && velocities.bottomRows<3>().abs().maxCoeff() < 0.06;
        still = resting ? still + 1 : 0;
    }
    return standing(scene, world);
}

bool canReach(const Scene& scene, const Gripper& gripper, const Grasp& grasp) {
    return gripper.plan(grasp, strokeOf(scene, grasp)) != nullptr;
}

Outcome executeGrasp(const Scene& scene, const Gripper& gripper, const Grasp& grasp, const Context& context) {
    const double low = grasp.position.z();
    const auto [start, end] = strokeOf(scene, grasp);
    const auto manoeuvre = gripper.plan(grasp, {start, end});
    if (!manoeuvre) {
        const Simulation still(scene);
        Recorder recorder(scene, still);
        recorder.record();
        return {.tried = false, .end = scene, .motion = std::move(recorder).take()};
    }
    Simulation world(scene, [&](mjSpec& spec) { manoeuvre->addTo(spec); });
    manoeuvre->start(world.model(), world.data());
    mj_kinematics(&world.model(), &world.data());
    Recorder recorder(scene, world);
    const auto advance = [&](GripperCommand command) {
        context.throwIfStopped();
        recorder.record();
        manoeuvre->drive(world.model(), world.data(), command);
        world.step();
    };
    const auto move = [&](GripperCommand from, GripperCommand to, double seconds) {
        for (int step = 1, steps = Simulation::stepsIn(seconds); step <= steps; ++step) {
            const double eased = (1 - std::cos(std::numbers::pi * step / steps)) / 2;
            advance({std::lerp(from.height, to.height, eased), std::lerp(from.closure, to.closure, eased)});
        }
    };
    move({start, 0}, {low, 0}, 0.1 + (start - low) / descentSpeed);
    move({low, 0}, {low, 1}, closeSeconds);
    move({low, 1}, {end, 1}, liftSeconds);

    const auto rise = [&](std::size_t i) {
        return world.pose(i).translation().z() - scene.blocks[i].pose.translation().z();
    };
    std::vector<double> leastRise(scene.blocks.size(), liftHeight);
    for (int step = 0; step < Simulation::stepsIn(holdSeconds); ++step) {
        advance({end, 1});
        for (std::size_t i = 0; i < leastRise.size(); ++i) {
            leastRise[i] = std::min(leastRise[i], rise(i));
        }
    }

    Outcome outcome{.end = standing(scene, world), .motion = std::move(recorder).take()};
    for (std::size_t i = 0; i < scene.blocks.size(); ++i) {
        if (rise(i) > carriedHeight) {
            outcome.carried.push_back(i);
        }
    }
    const auto isHeld = [&, tips = Eigen::Vector3d(grasp.position.x(), grasp.position.y(), end)](std::size_t i) {
        return leastRise[i] >= holdHeight &&
               (world.pose(i).translation() - tips).norm() < heldWithin + scene.blocks[i].size.norm();
    };
    if (outcome.carried.size() == 1 && isHeld(outcome.carried.front())) {
        outcome.lifted = outcome.carried.front();
    }
    return outcome;
}

} // namespace kestrel::grasp
