#pragma once

#include "core/engine/context.h"
#include "core/flight/control/closed_loop.h"

namespace kestrel::flight {

struct ScenarioOptions {
    /// Rounded up to whole batches.
    std::size_t count = 256;
    /// Some scenarios have up to this many seconds of extra delay.
    double delay = 0.02;
};

/// Mean costs of a step, over the scenarios.
struct Estimate {
    std::array<double, termCount> terms{};
    /// The share of the steps outside the envelope.
    double outside = 0;

    [[nodiscard]] double cost() const;
};

/// The cost, its gradient by the weights, and the Gauss-Newton approximation of its second derivatives.
struct LocalShape {
    double cost = 0;
    Eigen::VectorXd gradient;
    Eigen::MatrixXd curvature;
};

/// Ng and Jordan's PEGASUS: starts and noise are drawn once, which makes the cost in the causal model a deterministic
/// function of a policy's weights. Its results are the same on any number of threads and ranks.
class Pegasus {
public:
    /// `policy` gives all but the weights. It and `fit` must outlive this.
    Pegasus(const Policy& policy, const Fit& fit, const Reward& reward, const ScenarioOptions& options,
            std::uint64_t seed, const Context& context = {});

    /// Trials fly side by side for this many steps at a time, and the curvature is sampled at the end of each stretch.
    static constexpr std::size_t stretch = 10;

    /// The length of a scenario.
    [[nodiscard]] std::size_t steps() const { return batches_.front().steps.size(); }
    [[nodiscard]] double period() const { return dynamics_->basis.period; }

    /// Over the first `steps` of every scenario.
    [[nodiscard]] std::vector<Estimate> estimate(std::span<const std::vector<float>> candidates, std::size_t steps,
                                                 const Context& context, Width width = Width::Full) const;
    /// By finite differences. `steps` is a multiple of `stretch`.
    [[nodiscard]] LocalShape shapeAt(const std::vector<float>& weights, std::size_t steps,
                                     const Context& context) const;

private:
    void differentiate(const Scenarios& batch, const std::vector<float>& weights, std::size_t steps,
                       std::span<double> results) const;

    const Dynamics* dynamics_;
    Loop loop_;
    std::vector<Scenarios> batches_;
};

} // namespace kestrel::flight
