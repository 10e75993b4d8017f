#include "core/flight/sim/benchmark.h"

#include "core/flight/log/attitude.h"

#include <Eigen/Cholesky>

#include <cmath>
#include <numbers>

namespace kestrel::flight::benchmark {

namespace {

constexpr double tailPush = 0.54;
constexpr int eulerSteps = 10;

template <class Steer>
Episode fly(const Parameters& parameters, Random noise, const Steer& steer) {
    Helicopter helicopter(parameters, noise);
    double total = 0;
    for (int step = 0; step < episodeSteps; ++step) {
        helicopter.step(steer(helicopter));
        if (helicopter.crashed()) {
            return {.total = total + crashReward * (episodeSteps - step), .crashed = true};
        }
        total += reward(helicopter.state());
    }
    return {.total = total};
}

/// What the regulator sees: the twelve terms of the reward as offsets from trim, then the last gusts.
using Offset = Eigen::Matrix<double, 18, 1>;

Offset offsetOf(const State& state, const Gust& gust, const Trim& trim) {
    Offset offset;
    offset << state.position, state.velocity, state.rates,
        state.attitude.vec() - Eigen::Vector3d(std::sin(trim.roll / 2), 0, 0), gust;
    return offset;
}

/// The expected offset one period later.
Offset expectedAfter(const Parameters& parameters, const Trim& trim, const Offset& offset, const Controls& sticks) {
    State state{.position = offset.head<3>(), .velocity = offset.segment<3>(3), .rates = offset.segment<3>(6)};
    state.attitude.vec() = offset.segment<3>(9) + Eigen::Vector3d(std::sin(trim.roll / 2), 0, 0);
    state.attitude.w() = std::sqrt(1 - state.attitude.vec().squaredNorm());
    const Gust gust = gustPersistence(period) * offset.tail<6>();
    return offsetOf(advanced(parameters, state, trim.controls + sticks, gust), gust, trim);
}

/// The gain of the regulator for x <- a x + b u that minimises the sum of x' cost x, by iterating Riccati's equation.
Eigen::MatrixXd regulatorGain(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b, const Eigen::MatrixXd& cost) {
    Eigen::MatrixXd value = cost;
    Eigen::MatrixXd gain;
    for (int iteration = 0; iteration < 10'000; ++iteration) {
        gain = (b.transpose() * value * b).ldlt().solve(b.transpose() * value * a);
        const Eigen::MatrixXd closedLoop = a - b * gain;
        const Eigen::MatrixXd next = cost + closedLoop.transpose() * value * closedLoop;
        if (next.isApprox(value, 1e-12)) {
            break;
        }
        value = next;
    }
    return gain;
}

} // namespace

Parameters parametersOf(const Settings& settings, std::uint64_t seed) {
    Parameters parameters{.gustScale = settings.real("simulator.gusts")};
    const double variation = settings.real("simulator.variation");
    Random random(seed, "helicopter variation");
    const auto vary = [&](auto& values) {
        for (double& value : values) {
            value *= 1 + random.uniform(-variation, variation);
        }
    };
    vary(parameters.drag);
    vary(parameters.rateDrag);
    vary(parameters.gain);
    return parameters;
}

Trim trimOf(const Parameters& parameters) {
    const double roll = std::asin(tailPush / gravity);
    return {.controls = {0, 0, 0, -gravity * std::cos(roll) / parameters.gain[3]}, .roll = roll};
}

State advanced(const Parameters& parameters, State state, const Controls& controls, const Gust& gust) {
    constexpr double h = period / eulerSteps;
    const Eigen::Vector4d drive = parameters.gain.cwiseProduct(controls.cwiseMax(-1).cwiseMin(1));
    for (int i = 0; i < eulerSteps; ++i) {
        state.position += h * state.velocity;
        const Eigen::Vector3d force = Eigen::Vector3d(0, -tailPush, drive[3]) + gust.head<3>() -
                                      parameters.drag.cwiseProduct(state.attitude.conjugate() * state.velocity);
        state.velocity += h * (state.attitude * force + Eigen::Vector3d(0, 0, gravity));
        state.attitude *= fromRotationVector(h * state.rates);
        state.rates += h * (drive.head<3>() + gust.tail<3>() - parameters.rateDrag.cwiseProduct(state.rates));
    }
    state.attitude.normalize();
    return state;
}

double reward(const State& state) {
    return -(state.position.squaredNorm() + state.velocity.squaredNorm() + state.rates.squaredNorm() +
             state.attitude.vec().squaredNorm());
}

bool isCrash(const State& state) {
    const auto within = [](const Eigen::Vector3d& vector, double limit) {
        return (vector.array().abs() <= limit).all();
    };
    return !(within(state.position, 20) && within(state.velocity, 5) && within(state.rates, 4 * std::numbers::pi) &&
             std::abs(state.attitude.w()) >= std::cos(std::numbers::pi / 12));
}

Controls baseline(const State& state) {
    const Eigen::Vector3d position = state.attitude.conjugate() * state.position;
    const Eigen::Vector3d velocity = state.attitude.conjugate() * state.velocity;
    const Eigen::Vector3d tilt = std::copysign(1.0, state.attitude.w()) * state.attitude.vec();
    return {-0.0196 * position.y() - 0.0367 * velocity.y() - 0.7475 * tilt.x() + 0.02,
            -0.0185 * position.x() - 0.0322 * velocity.x() + 0.7904 * tilt.y(), -0.1969 * tilt.z(),
            0.0513 * position.z() + 0.1348 * velocity.z() + 0.23};
}

Helicopter::Helicopter(const Parameters& parameters, Random noise)
    : parameters_(parameters), gusts_(benchmark::period, parameters.gustScale, noise) {}

void Helicopter::step(const Controls& controls) {
    crashed_ = crashed_ || controls.hasNaN();
    if (!crashed_) {
        state_ = advanced(parameters_, state_, controls, gusts_.next());
        crashed_ = isCrash(state_);
    }
}

void Helicopter::push(const Eigen::Vector3d& velocity) {
    if (!crashed_) {
        state_.velocity += velocity;
    }
}

Controls BaselinePilot::steer(const State& measured, const SetPoint& wanted) {
    const Eigen::Quaterniond toCourse = fromEuler({0, 0, -wanted.heading});
    return baseline({.position = toCourse * (measured.position - wanted.position),
                     .attitude = toCourse * measured.attitude,
                     .velocity = toCourse * (measured.velocity - wanted.velocity)});
}

Episode flyEpisode(const Parameters& parameters, const Controller& controller, Random noise) {
    return fly(parameters, noise, [&](const Helicopter& helicopter) { return controller(helicopter.state()); });
}

Bound::Bound(const Parameters& parameters) : parameters_(parameters), trim_(trimOf(parameters)) {
    constexpr int size = Offset::RowsAtCompileTime;
    constexpr double nudge = 1e-5;
    Eigen::MatrixXd slopes(size, size + 4);
    for (int i = 0; i < slopes.cols(); ++i) {
        const Eigen::VectorXd change = nudge * Eigen::VectorXd::Unit(slopes.cols(), i);
        slopes.col(i) = (expectedAfter(parameters, trim_, change.head<size>(), change.tail<4>()) -
                         expectedAfter(parameters, trim_, -change.head<size>(), -change.tail<4>())) /
                        (2 * nudge);
    }
    Eigen::MatrixXd cost = Eigen::MatrixXd::Zero(size, size);
    cost.diagonal().head<12>().setOnes();
    gain_ = regulatorGain(slopes.leftCols(size), slopes.rightCols(4), cost);
}

Controls Bound::steer(const State& state, const Gust& lastGust) const {
    return trim_.controls - gain_ * offsetOf(state, lastGust, trim_);
}

Episode Bound::flyEpisode(Random noise) const {
    return fly(parameters_, noise,
               [&](const Helicopter& helicopter) { return steer(helicopter.state(), helicopter.lastGust()); });
}

} // namespace kestrel::flight::benchmark
