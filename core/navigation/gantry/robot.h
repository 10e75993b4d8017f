#pragma once

#include "core/navigation/gantry/batch.h"

namespace kestrel::navigation::gantry {

/// One robot in one trial, to drive step by step; it does exactly what it would in evolution. A step takes under a
/// microsecond, and a copy a few. Any arena will do, with or without targets.
class Robot {
public:
    /// `trialAsDrawn` and `Trials::draw` give trials.
    Robot(Controller controller, const Arena& arena, Trial trial, const Conditions& conditions = {});

    /// Each lasts `period`. Once the trial has an outcome, the robot stands still until it is placed again.
    void step(int steps = 1);

    /// Puts it down at rest, and starts the trial afresh from there.
    void place(const Pose& pose);
    /// It drives on from where it is, among the trial's papers and in its light. If it now overlaps something, it may
    /// only move away from that.
    void setScene(const Arena& arena, Trial trial);
    /// It drives on from where it is, with the units at rest.
    void setController(Controller controller);

    [[nodiscard]] const Controller& controller() const { return controller_; }
    /// With the targets that it sees, which in the first two stages are not the arena's.
    [[nodiscard]] const Trial& trial() const { return trial_; }
    [[nodiscard]] Pose pose() const;
    /// Rendered on each call, in microseconds.
    [[nodiscard]] Image image() const { return batch_.image(room_, scenes_); }
    /// What the fields and bumpers read here, which the next step acts on.
    [[nodiscard]] Levels levels() const;
    [[nodiscard]] Bumpers bumpers() const;
    /// From 0 to 1, for each node as Controller numbers them.
    [[nodiscard]] std::vector<float> activations() const;
    /// Left and right, in m/s, with the motors' noise.
    [[nodiscard]] std::array<float, 2> wheelSpeeds() const { return {batch_.wheels[0][0], batch_.wheels[1][0]}; }
    [[nodiscard]] Result result() const { return batch_.result(0, room_); }
    [[nodiscard]] Outcome outcome() const { return result().outcome; }
    /// The angle to the left of the heading of a place in the image, from 0 at its left edge to `imageSize`.
    [[nodiscard]] double bearing(double column) const;

private:
    Controller controller_;
    Trial trial_;
    Conditions conditions_;
    Room room_;
    Scenes scenes_;
    Batch batch_;
};

} // namespace kestrel::navigation::gantry
