#pragma once

#include "core/flight/sim/gusts.h"
#include "core/flight/sim/simulator.h"

#include <functional>

/// The hovering task of the Reinforcement Learning Competition: an XCell Tempest identified by Abbeel, Coates and Ng.
/// Its controls are aileron, elevator, rudder and collective.
namespace kestrel::flight::benchmark {

constexpr double period = 0.1;
constexpr int episodeSteps = 6000;
/// The reward of the step that crashes, and of every later one.
constexpr double crashReward = -1748.78;

/// The competition's helicopter, unless changed.
struct Parameters {
    /// Of u, v and w, in 1/s.
    Eigen::Vector3d drag{0.18, 0.43, 0.49};
    /// Of p, q and r, in 1/s.
    Eigen::Vector3d rateDrag{12.78, 10.12, 8.16};
    /// From each control to p', q', r' and w'.
    Eigen::Vector4d gain{33.04, -33.32, 70.54, -42.15};
    double gustScale = 1;
};

/// The helicopter of the `simulator.*` settings, varied by the project's `seed`.
Parameters parametersOf(const Settings& settings, std::uint64_t seed);

Trim trimOf(const Parameters& parameters);

/// The equations: the state one period later.
State advanced(const Parameters& parameters, State state, const Controls& controls, const Gust& gust);

/// Of the step that ends in `state`, unless it is a crash.
double reward(const State& state);
bool isCrash(const State& state);

/// The competition's baseline controller.
Controls baseline(const State& state);

/// Starts level and at rest. Its sensors are exact.
class Helicopter final : public Simulator {
public:
    Helicopter(const Parameters& parameters, Random noise);

    [[nodiscard]] double period() const override { return benchmark::period; }
    [[nodiscard]] const State& state() const override { return state_; }
    [[nodiscard]] const State& measured() const override { return state_; }
    [[nodiscard]] bool crashed() const override { return crashed_; }
    void step(const Controls& controls) override;
    void push(const Eigen::Vector3d& velocity) override;

    [[nodiscard]] const Gust& lastGust() const { return gusts_.last(); }

private:
    Parameters parameters_;
    Gusts gusts_;
    State state_;
    bool crashed_ = false;
};

/// The baseline controller, about a set point.
class BaselinePilot final : public Pilot {
public:
    Controls steer(const State& measured, const SetPoint& wanted) override;
};

struct Episode {
    /// The return: the sum of the rewards.
    double total = 0;
    bool crashed = false;
};

using Controller = std::function<Controls(const State&)>;

/// The same `noise` gives the same gusts under any controller, and as in makeSimulator.
Episode flyEpisode(const Parameters& parameters, const Controller& controller, Random noise);

/// The practical bound on the return: the linear-quadratic regulator that knows the equations and the last gusts.
class Bound {
public:
    explicit Bound(const Parameters& parameters);

    [[nodiscard]] Controls steer(const State& state, const Gust& lastGust) const;
    [[nodiscard]] Episode flyEpisode(Random noise) const;

private:
    Parameters parameters_;
    Trim trim_;
    Eigen::Matrix<double, 4, 18> gain_;
};

} // namespace kestrel::flight::benchmark
