#pragma once

#include "core/flight/sim/gusts.h"
#include "core/flight/sim/simulator.h"

/// An R-50 class helicopter: the hover derivatives of Mettler, Tischler and Kanade on a nonlinear rigid body. Its
/// sticks are lateral (right), longitudinal (forward), pedal (nose right) and collective (up).
namespace kestrel::flight::r50 {

constexpr double period = 0.02;
/// The tail rotor's push to the left, in m/s², which is that of the hover benchmark.
constexpr double tailPush = 0.54;

Trim trim();

/// Places in a Motion. The attitude is a quaternion's x, y, z, w. Flapping is the rotor's a and b, the bar is the
/// stabiliser's c and d, and the gyro is the yaw damper's feedback.
constexpr int position = 0, attitude = 3, velocity = 7, rates = 10, flapping = 13, bar = 15, gyro = 17;
/// A State and what the sensors do not see.
using Motion = Eigen::Matrix<double, 18, 1>;

/// At rest at the origin, facing north and banked against a tail rotor's `push`.
Motion hovering(double push = tailPush);

/// The equations of motion. `sticks` are offsets from trim.
Motion rateOfChange(const Motion& motion, const Controls& sticks, const Gust& gust, double push = tailPush);

/// Starts at rest in its trim attitude, and has crashed once it tilts by 60° or flies at 20 m/s.
class Helicopter final : public Simulator {
public:
    /// The scales multiply the usual gusts and sensor noise.
    Helicopter(double gustScale, double sensorScale, Random noise);

    [[nodiscard]] double period() const override { return r50::period; }
    [[nodiscard]] const State& state() const override { return state_; }
    [[nodiscard]] const State& measured() const override { return measured_; }
    [[nodiscard]] bool crashed() const override { return crashed_; }
    void step(const Controls& controls) override;
    void push(const Eigen::Vector3d& change) override;

private:
    void sense();

    Motion motion_ = hovering();
    Controls trim_ = trim().controls;
    Gusts gusts_;
    double sensorScale_;
    Random sensorNoise_;
    State state_;
    State measured_;
    bool crashed_ = false;
};

} // namespace kestrel::flight::r50
