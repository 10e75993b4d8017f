#include "core/navigation/gantry/robot.h"

#include <algorithm>

namespace kestrel::navigation::gantry {

Robot::Robot(Controller controller, const Arena& arena, Trial trial, const Conditions& conditions)
    : controller_(std::move(controller)), trial_(std::move(trial)), conditions_(conditions), room_(arena, conditions),
      scenes_({&trial_, 1}) {
    batch_.start(controller_, room_, scenes_);
}

void Robot::step(int steps) {
    batch_.drive(controller_, room_, scenes_, steps);
}

void Robot::place(const Pose& pose) {
    trial_.start = pose;
    scenes_ = Scenes({&trial_, 1});
    batch_.start(controller_, room_, scenes_);
}

void Robot::setScene(const Arena& arena, Trial trial) {
    trial_ = std::move(trial);
    room_ = Room(arena, conditions_);
    scenes_ = Scenes({&trial_, 1});
    batch_.look(controller_, room_, scenes_);
}

void Robot::setController(Controller controller) {
    controller_ = std::move(controller);
    batch_.activations.resize(inputCount);
    batch_.activations.resize(controller_.nodeCount());
    batch_.look(controller_, room_, scenes_);
}

Pose Robot::pose() const {
    return {{batch_.x[0], batch_.y[0]}, std::atan2(batch_.sine[0], batch_.cosine[0])};
}

Levels Robot::levels() const {
    Levels levels{};
    for (int field = 0; field < fieldCount; ++field) {
        levels[field] = batch_.activations[field][0] * (greyLevels - 1) / fullActivation;
    }
    return levels;
}

Bumpers Robot::bumpers() const {
    Bumpers pressed{};
    for (int side = 0; side < bumperCount; ++side) {
        pressed[side] = batch_.activations[fieldCount + side][0] != 0;
    }
    return pressed;
}

std::vector<float> Robot::activations() const {
    std::vector<float> shares(batch_.activations.size());
    std::ranges::transform(batch_.activations, shares.begin(),
                           [](const Wholes& lanes) { return static_cast<float>(lanes[0]) / fullActivation; });
    return shares;
}

double Robot::bearing(double column) const {
    return std::atan2(imageSize / 2.0 - column, room_.focalLength);
}

} // namespace kestrel::navigation::gantry
