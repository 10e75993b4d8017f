#pragma once

#include "core/grasp/networks/network.h"

namespace torch::optim {
class AdamW;
struct AdamWParamState;
} // namespace torch::optim

namespace kestrel::grasp {

struct StepSize {
    double learningRate = 0.002;
    double weightDecay = 0;
};

/// What the online network made of a batch before it learnt from it.
struct Fit {
    /// The mean weighted cross-entropy, over all pixels and outputs.
    double loss = 0;
    /// Wanted pixels × outputs, from 0 to 1, on the processor.
    torch::Tensor predictions;
};

/// AdamW moves an online network; a running average of it acts, and a frozen copy of that average is the target.
class Trainer {
public:
    /// Three networks of one kind, on the processor.
    Trainer(std::shared_ptr<Network> online, std::shared_ptr<Network> averaged, std::shared_ptr<Network> target);
    Trainer(const Trainer&) = delete;
    Trainer& operator=(const Trainer&) = delete;
    ~Trainer();

    /// Copies the online network, once it has its first weights, to the other two.
    void start();
    /// As Network::moveTo.
    void moveTo(Device device);

    /// One gradient step on the binary cross-entropy. `targets` and `weights` are wanted pixels × outputs, and a weight
    /// of 0 masks an output. Changes only the online network. Throws std::runtime_error on divergence. `poll` is
    /// called between its stages, and may throw.
    Fit fit(
        const Batch& batch, const torch::Tensor& targets, const torch::Tensor& weights, StepSize step,
        const std::function<void()>& poll = [] {});
    /// What `fit` changes, beside `updates`.
    [[nodiscard]] std::vector<torch::Tensor> fitted() const;
    /// Moves the averaged network this share of the way to the online one. Throws as `fit` does.
    void average(double share);
    void refreshTarget();

    /// With `updates`, all that a checkpoint needs. To load one, write into them.
    [[nodiscard]] std::vector<torch::Tensor> tensors() const;
    [[nodiscard]] std::int64_t updates() const;
    void setUpdates(std::int64_t updates);

private:
    std::shared_ptr<Network> online_;
    std::shared_ptr<Network> averaged_;
    std::shared_ptr<Network> target_;
    std::unique_ptr<torch::optim::AdamW> optimizer_;
    std::vector<double> rateShares_;
    /// The optimiser's, in the order of the parameters.
    std::vector<torch::optim::AdamWParamState*> moments_;
};

} // namespace kestrel::grasp
