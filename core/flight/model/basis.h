#pragma once

#include "core/flight/log/flight.h"

#include <span>

namespace kestrel::flight {

/// Where each input of a model lies among its features. All are in the body frame.
namespace feature {
constexpr int velocity = 0;
constexpr int rates = 3;
/// The unit vector along gravity.
constexpr int down = 6;
constexpr int controls = 9;
constexpr int one = 13;
/// Each hidden variable is a delayed copy of the four controls and then the three rates.
constexpr int hidden = 14;
constexpr int perHidden = 7;
constexpr int mostHidden = 6;
constexpr int most = hidden + perHidden * mostHidden;
} // namespace feature

/// Where each of a model's outputs lies. They are one-step differences over the period, in the body frame of the
/// step's start.
namespace output {
constexpr int acceleration = 0;
constexpr int angularAcceleration = 3;
/// The outputs before this one are forces and torques; those from it on move the pose.
constexpr int dynamic = 6;
constexpr int displacement = 6;
constexpr int rotation = 9;
constexpr int count = 12;
} // namespace output

using Features = Eigen::Matrix<float, Eigen::Dynamic, 1, Eigen::ColMajor, feature::most, 1>;
using Outputs = Eigen::Matrix<float, output::count, 1>;
using Accelerations = Eigen::Matrix<float, output::dynamic, 1>;

/// How states and controls become a model's features and outputs.
struct Basis {
    double period = 0.02;
    /// Features hold each control less its mean, over its spread.
    Controls controlMean = Controls::Zero();
    Controls controlSpread = Controls::Ones();
    /// Of the hidden variables, in seconds.
    std::vector<double> timeConstants{};
    /// The share of a step's change of velocity and rates that already shows in that step's change of pose: a half for
    /// a constant acceleration.
    Accelerations promptness = Accelerations::Zero();

    [[nodiscard]] int width() const {
        return feature::hidden + feature::perHidden * static_cast<int>(timeConstants.size());
    }
    /// The share of the way to its input that a lag with this time constant goes in a step.
    [[nodiscard]] float pace(double timeConstant) const;
    /// The nearest whole number of steps, and at least one.
    [[nodiscard]] std::size_t stepsIn(double seconds) const;

    [[nodiscard]] Eigen::Vector4f scaled(const Controls& controls) const;
    /// Sets all but the hidden variables.
    void observe(const State& state, const Controls& controls, Features& features) const;
    /// The features after a long time with these rates and controls.
    [[nodiscard]] Features settled(const State& state, const Controls& controls) const;
    /// Takes the hidden variables one step on.
    void delay(Features& features) const;

    [[nodiscard]] Outputs outputsBetween(const State& from, const State& to) const;
    /// The inverse of `outputsBetween`.
    [[nodiscard]] State advanced(const State& from, const Outputs& outputs) const;
};

/// Scales the controls, and fits the promptness, to the usable rows.
Basis basisOf(std::span<const Flight> flights);

} // namespace kestrel::flight
