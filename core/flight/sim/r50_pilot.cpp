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

} // namespace

PilotGains tunedGains() {
    PilotGains gains;
    // clang-format off
    gains.feedback <<
        //   x       y       z       u       v       w    roll   pitch heading       p       q       r
        -0.015, -0.657,      0,  0.140, -1.253,      0, -2.791, -0.348,      0, -0.207,  0.069,      0,
        -0.613, -0.007,      0, -1.094,  0.048,      0, -0.507,  3.071,      0,  0.036,  0.250,      0,
             0,      0,      0,      0,      0,      0,      0,      0, -0.854,      0,      0, -0.191,
             0,      0,  0.519,      0,      0,  0.401,  0.161,      0,      0,  0.099,      0,      0;
    gains.feedforward <<
        //   u       v       w      u'      v'      w'       r
        -0.005,  0.025,      0, -0.016,  0.261,      0, -0.051,
        -0.008,  0.003,      0,  0.293,  0.061,      0, -0.054,
             0,      0,      0,      0,      0,      0,  0.408,
             0,      0, -0.040,      0,      0, -0.088,  0.013;
    // clang-format on
    return gains;
}

HumanPilot::HumanPilot(Random noise, PilotGains gains) : gains_(std::move(gains)), noise_(noise) {
    pending_.fill(Controls::Zero());
}

Controls HumanPilot::steer(const State& measured, const SetPoint& wanted) {
    const Eigen::Vector3d angles = eulerOf(measured.attitude);
    const Eigen::Matrix3d toHeading = Eigen::AngleAxisd(-angles.z(), Eigen::Vector3d::UnitZ()).toRotationMatrix();
    Eigen::Matrix<double, 12, 1> error;
    error << toHeading * (measured.position - wanted.position), toHeading * (measured.velocity - wanted.velocity),
        angles.x() - trim_.roll, angles.y(), wrapped(angles.z() - wanted.heading),
        measured.rates - measured.attitude.conjugate() * Eigen::Vector3d(0, 0, wanted.turnRate);

    const Eigen::Matrix3d toCourse = Eigen::AngleAxisd(-wanted.heading, Eigen::Vector3d::UnitZ()).toRotationMatrix();
    const Eigen::Vector3d acceleration = (wanted.velocity - std::exchange(lastVelocity_, wanted.velocity)) / period;
    Eigen::Matrix<double, 7, 1> asked;
    asked << toCourse * wanted.velocity,
        (toCourse * acceleration).cwiseMax(-hardestAcceleration).cwiseMin(hardestAcceleration), wanted.turnRate;

    Controls intent = std::exchange(pending_[oldest_], gains_.feedback * error) + gains_.feedforward * asked;
    oldest_ = (oldest_ + 1) % reactionSteps;
    for (double& stick : intent) {
        stick += remnant * noise_.normal();
    }
    hands_ += (1 - std::exp(-period / lagSeconds)) * (intent - hands_);
    return (trim_.controls + hands_).cwiseMax(-1).cwiseMin(1);
}

} // namespace kestrel::flight::r50
