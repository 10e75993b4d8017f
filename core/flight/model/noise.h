#pragma once

#include "core/engine/random.h"
#include "core/flight/model/dynamics.h"

namespace kestrel::flight {

/// What one output's residuals are made of. Sizes are standard deviations in the output's unit.
struct Noise {
    /// Of the logged state: it enters one step's residual and leaves with the next.
    double sensor = 0;
    double white = 0;
    double gust = 0;
    /// Seconds over which a gust stays alike.
    double gustSpan = 0.5;
    /// Like a gust, over `driftSpan`: wind, a battery, or a trim that differs between flights.
    double drift = 0;

    static constexpr double driftSpan = 10;

    /// From lag 0, in periods.
    [[nodiscard]] Eigen::VectorXd autocovariance(double period, Eigen::Index lags) const;
};
using NoiseModel = std::array<Noise, output::count>;

/// Of one column of residuals, about zero. No product reaches from one run into another.
Eigen::VectorXd autocovarianceOf(const Eigen::VectorXf& residuals, std::span<const Transitions::Run> runs,
                                 Eigen::Index lags);

/// Fits each output's noise to the spectrum of its residuals.
NoiseModel fitNoise(const Eigen::MatrixXf& residuals, const Transitions& transitions);

/// Draws what a noise model describes, step by step.
class NoiseSource {
public:
    NoiseSource(const NoiseModel& model, double period, Random random);

    /// What disturbs the next step.
    Accelerations disturbance();
    /// The errors of a logged state, in the order of the outputs: of the velocity, rates, position and attitude, in the
    /// body frame.
    Outputs sensorError();

private:
    NoiseModel model_;
    double period_;
    Random random_;
    /// In units of their standard deviations.
    std::array<double, output::dynamic> gusts_{};
    std::array<double, output::dynamic> drifts_{};
};

/// The state as sensors with those errors give it.
State misread(const State& state, const Outputs& error);

} // namespace kestrel::flight
