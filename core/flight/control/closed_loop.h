#pragma once

#include "core/flight/control/policy.h"
#include "core/flight/control/reward.h"

/// The vector kernels that steer with a policy, and that fly it in a model.
namespace kestrel::flight {

/// What a policy remembers from one step to the next.
struct PolicyMemory {
    /// In knots of the route, and where it ends.
    Lane progress{};
    Lane end{};
    /// 0 before the first step, and then 1.
    Lane started{};
    std::array<Lane, signal::errorCount> errors{};
    /// Scaled.
    std::array<Lane, 4> controls{};
};

/// At trim, and at the start of a leg of the route.
PolicyMemory freshMemory(const Policy& policy, std::size_t leg);

/// What flights are judged by.
struct Judging {
    Judging(const Reward& reward, const Fit& fit, const Route& route);

    /// The square roots of the weights, but for that of the progress.
    Reward roots;
    /// The envelope, and what scales a feature's distance from it. All but the last share of gravity count.
    std::array<float, 8> low{};
    std::array<float, 8> high{};
    std::array<float, 8> scale{};
    /// How far beyond it the route itself leads. That much counts as outside, but costs nothing.
    std::array<float, 8> needed{};
};

/// Sums over steps.
struct Costs {
    std::array<Lane, termCount> terms{};
    /// Steps outside the envelope.
    Lane outside{};
};

/// Starts and noise for a batch of rollouts, drawn once.
struct Scenarios {
    StateLanes start{};
    Lane progress{};
    Lane end{};
    /// The share of the previous step's controls that still acts in a step.
    Lane lateness{};
    /// What the controls' distances from trim are multiplied by.
    Lane gain{};
    /// How much each counts.
    Lane weight{};
    struct Step {
        std::array<Lane, output::dynamic> disturbance{};
        /// Added to the errors that the policy sees.
        std::array<Lane, signal::errorCount> sensorError{};
    };
    std::vector<Step> steps;
};

/// A batch of flights in a model, part of the way through its scenarios.
struct ModelFlights {
    ModelFlights(const Policy& policy, const Dynamics& dynamics, const Scenarios& scenarios);

    std::size_t step = 0;
    StateLanes state;
    std::array<Lane, feature::most> features{};
    PolicyMemory memory;
    /// Of the steps of the last call.
    Costs costs;
    /// Of the last step: what is squared to give its cost.
    std::array<Lane, residualCount> residuals{};
};

/// What stays the same while a search tries weights.
struct Loop {
    const Policy* policy = nullptr;
    Stepper model;
    Judging judging;
};

enum class Width : std::uint8_t {
    Full,
    /// The same code, a rollout at a time. It shows what the vector lanes are worth.
    OneLane,
};

/// Flies `count` steps further.
void flyInModel(const Loop& loop, std::span<const float> weights, const Scenarios& scenarios, ModelFlights& flights,
                std::size_t count, Width width = Width::Full);

/// One step of the policy in the first lane. Its scaled controls are left in `memory`.
void steerOnce(const Policy& policy, const StateLanes& measured, PolicyMemory& memory);

/// The cost of a true state and of scaled controls, in the first lane. `memory` follows the flight as a policy's would.
Costs judgeOnce(const Policy& policy, const Judging& judging, const StateLanes& state, const Eigen::Vector4f& controls,
                PolicyMemory& memory);

/// Adds the products of every pair of rows of residuals to `sums`, which lists the lower triangle by rows.
void addProducts(std::span<const std::array<Lane, residualCount>> rows, std::span<Lane> sums);

} // namespace kestrel::flight
