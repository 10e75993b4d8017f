#include "core/flight/sim/r50_pilot.h"

#include "core/flight/log/attitude.h"

#include <cmath>
#include <utility>

namespace kestrel::flight::r50 {

namespace {

constexpr double lagSeconds = 0.1;
/// White noise ahead of the lag, which leaves 0.6% of a stick's throw.
constexpr double remnant = 0.02;
/// In m/s². A set point that jumps asks for no more than this.
constexpr double hardestAcceleration = 3;
/// In m and m/s together, and about five times what the usual gusts cause.
constexpr double hoverError = 0.6;

/// Takes a vector into the level frame that is turned to the right by `angle`.
Eigen::Matrix3d turnedBy(double angle) {
    return Eigen::AngleAxisd(-angle, Eigen::Vector3d::UnitZ()).toRotationMatrix();
}

} // namespace

// Found by an evolution strategy (CMA-ES) on the true simulator with the usual gusts and sensor noise, and so tied to
// it and to the delays above. Entries that are 0 were not searched. With a radian of heading error counted as a metre,
// the hover gains minimise the RMS position error in hover, and the feedforward minimises it on the default courses
// and one of waypoints. The manoeuvre gains minimise, on test cards, the mean of the squared position error, 10 times
// the squared heading error and 30 times the squared stick movement.
PilotGains tunedGains() {
    PilotGains gains;
    // clang-format off
    gains.hover <<
        //   x       y       z       u       v       w    roll   pitch heading       p       q       r
        -0.041, -0.792,      0,  0.255, -1.251,      0, -2.914, -0.321,      0, -0.192,  0.026,      0,
        -0.764, -0.038,      0, -1.196,  0.051,      0, -0.565,  3.230,      0,  0.041,  0.256,      0,
             0,      0,      0,      0,      0,      0,      0,      0, -0.516,      0,      0, -0.187,
             0,      0,  0.530,      0,      0,  0.408,  0.137,      0,      0,  0.091,      0,      0;
    gains.maneuver <<
        -0.032, -0.339,      0,  0.246, -0.530,      0, -2.392, -0.197,      0, -0.130,  0.018,      0,
        -0.233, -0.026,      0, -0.427,  0.018,      0, -0.563,  2.429,      0,  0.037,  0.135,      0,
             0,      0,      0,      0,      0,      0,      0,      0, -0.343,      0,      0, -0.057,
             0,      0,  0.210,      0,      0,  0.194, -0.095,      0,      0,  0.113,      0,      0;
    gains.feedforward <<
        //   u       v       w      u'      v'      w'       r
        -0.002,  0.019,      0, -0.028,  0.250,      0, -0.006,
        -0.009,  0.006,      0,  0.242,  0.050,      0, -0.061,
             0,      0,      0,      0,      0,      0,  0.385,
             0,      0, -0.038,      0,      0, -0.083,  0.011;
    // clang-format on
    return gains;
}

HumanPilot::HumanPilot(Random noise, PilotGains gains) : gains_(std::move(gains)), noise_(noise) {
    pending_.fill(Controls::Zero());
}

Controls HumanPilot::steer(const State& measured, const SetPoint& wanted) {
    const Eigen::Vector3d angles = eulerOf(measured.attitude);
    // In a turn, an error is answered for the way that the nose will point once the hands have moved.
    const double ahead = wanted.turnRate * (reactionSteps * period + lagSeconds);
    const Eigen::Matrix3d toHeading = turnedBy(angles.z() + ahead);
    const Eigen::Vector3d tilt = turnedBy(ahead) * Eigen::Vector3d(angles.x() - trim_.roll, angles.y(), 0);
    Eigen::Matrix<double, 12, 1> error;
    error << toHeading * (measured.position - wanted.position), toHeading * (measured.velocity - wanted.velocity),
        tilt.head<2>(), wrapped(angles.z() - wanted.heading),
        measured.rates - measured.attitude.conjugate() * Eigen::Vector3d(0, 0, wanted.turnRate);

    const Eigen::Matrix3d toCourse = turnedBy(wanted.heading);
    const Eigen::Vector3d acceleration = (wanted.velocity - std::exchange(lastVelocity_, wanted.velocity)) / period;
    Eigen::Matrix<double, 7, 1> asked;
    asked << toCourse * wanted.velocity,
        (toCourse * acceleration).cwiseMax(-hardestAcceleration).cwiseMin(hardestAcceleration), wanted.turnRate;

    const bool hovering = asked.isZero() && error.head<6>().norm() < hoverError;
    const Controls correction = (hovering ? gains_.hover : gains_.maneuver) * error;
    Controls intent = std::exchange(pending_[oldest_], correction) + gains_.feedforward * asked;
    oldest_ = (oldest_ + 1) % reactionSteps;
    for (double& stick : intent) {
        stick += remnant * noise_.normal();
    }
    hands_ += (1 - std::exp(-period / lagSeconds)) * (intent - hands_);
    return (trim_.controls + hands_).cwiseMax(-1).cwiseMin(1);
}

} // namespace kestrel::flight::r50
