#pragma once

#include "core/flight/sim/r50.h"

#include <array>

namespace kestrel::flight::r50 {

/// How far a pilot moves each stick. Forward, right and down are level, and turn with the heading.
struct PilotGains {
    /// For what is seen, less what is wanted: position, velocity, roll, pitch and heading, and body rates.
    using Feedback = Eigen::Matrix<double, 4, 12>;

    /// Close to a set point that stands still.
    Feedback hover;
    /// Otherwise. The hover gains are so high that a large error or a pirouette can set the pilot oscillating.
    Feedback maneuver;
    /// For what the course asks: velocity, acceleration and turn rate.
    Eigen::Matrix<double, 4, 7> feedforward;
};

PilotGains tunedGains();

/// A person at the sticks, who answers an error after a reaction time of 0.16 s and a neuromuscular lag of 0.1 s, with
/// a slightly unsteady hand. Moves that the course asks for are foreseen, and so have only the lag.
class HumanPilot final : public Pilot {
public:
    explicit HumanPilot(Random noise, PilotGains gains = tunedGains());

    Controls steer(const State& measured, const SetPoint& wanted) override;

private:
    static constexpr std::size_t reactionSteps = 8;

    PilotGains gains_;
    Trim trim_ = trim();
    Random noise_;
    /// A ring of corrections that are yet to reach the hands.
    std::array<Controls, reactionSteps> pending_;
    std::size_t oldest_ = 0;
    Eigen::Vector3d lastVelocity_ = Eigen::Vector3d::Zero();
    /// As an offset from trim.
    Controls hands_ = Controls::Zero();
};

} // namespace kestrel::flight::r50
