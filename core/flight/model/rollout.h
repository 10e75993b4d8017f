#pragma once

#include "core/flight/model/dynamics.h"

namespace kestrel::flight {

/// Rollouts run side by side in batches of this many, whatever the width of the processor's vectors.
constexpr std::size_t laneCount = 16;

/// One number of each rollout in a batch.
struct alignas(laneCount * sizeof(float)) Lane : std::array<float, laneCount> {};

/// The standard log's `x` to `r`.
struct StateLanes : std::array<Lane, 13> {
    void set(std::size_t lane, const State& state);
    [[nodiscard]] State get(std::size_t lane) const;
};

/// A model as the vector kernels read it. It points into the model.
struct Stepper {
    explicit Stepper(const Dynamics& dynamics);

    int width;
    float period;
    bool kinematic;
    std::vector<const float*> cells;
    const float* gate;
    const float* overall;
    /// The promptness times the period.
    std::array<float, 6> prompt{};
    /// Of the hidden variables.
    std::vector<float> paces;
    /// What is left of each part of a disturbance after a step.
    std::array<float, disturbanceCount> lasting{};
};

/// A batch of open-loop predictions on logged controls. Its memory is reused from one batch to the next.
struct Rollout {
    /// Takes up to `laneCount` starts. Past the end of a log its last controls hold.
    void prepare(const Dynamics& dynamics, std::span<const Start* const> starts, std::size_t stepCount);
    /// `noise` is empty, or is added to every lane's accelerations, step by step.
    void run(const Stepper& model, std::span<const Accelerations> noise = {});

    /// The slopes of a loss by a state: by position, velocity, a rotation in the world frame, and rates.
    using StateSlopes = std::array<Lane, 12>;
    using DisturbanceLanes = std::array<std::array<Lane, output::dynamic>, disturbanceCount>;
    /// After `run`, carries slopes by each of `states` back through the steps. Adds the slopes by a change to all cells
    /// to `byCoefficients`, and sets those by the disturbance. Local models are taken to have the slopes of their mean.
    void differentiate(const Stepper& model, std::span<const StateSlopes> byStates, Coefficients& byCoefficients,
                       DisturbanceLanes& byDisturbance);

    std::size_t steps = 0;
    /// From the start on. Positions are relative to the start's. NaN from where a rollout diverges.
    std::vector<StateLanes> states;
    /// Of each step in turn. The controls are inputs, and so are the first step's hidden variables.
    std::vector<Lane> features;
    DisturbanceLanes disturbance{};
    std::vector<std::array<Lane, output::count>> byOutputs;
};

} // namespace kestrel::flight
