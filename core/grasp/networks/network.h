#pragma once

// This folder needs nothing but LibTorch and the standard library.

#include "core/grasp/networks/device.h"

#include <torch/nn/module.h>

#include <functional>

namespace kestrel::grasp {

/// Whether LibTorch was built with CUDA, and finds a GPU.
bool hasCuda();

/// Keeps LibTorch on the calling thread, so that results do not depend on the number of cores.
void useOneTorchThread();

/// Views of one size, and the pixels whose Q is wanted.
struct Batch {
    /// Views × rows × columns × channels.
    torch::Tensor images;
    /// Each wanted pixel's index among views × rows × columns of the network's output.
    torch::Tensor places;
    /// A row for each wanted pixel, if the network reads such.
    torch::Tensor profiles{};
    /// A deep network calls this between its layers, forwards and backwards. It may throw, to stop them.
    std::function<void()> poll{};

    [[nodiscard]] Batch to(torch::Device device) const;
};

/// Parameters that learn at one share of the learning rate.
struct ParameterGroup {
    std::vector<torch::Tensor> parameters;
    double rateShare = 1;
};

/// Draws from the standard normal distribution. LibTorch's own generator is shared by the process, and so is not used.
using Normal = std::function<double()>;

/// A fully convolutional network from views to Q. A new one has weights of 0, on the processor. Its buffers are state
/// that is stored but not trained.
class Network : public torch::nn::Module {
public:
    /// Wanted pixels × outputs, in fp32. The batch is on the network's device.
    [[nodiscard]] virtual torch::Tensor logits(const Batch& batch) const = 0;
    /// Draws the first weights, which are the same on any device.
    virtual void initialize(const Normal& normal) = 0;
    /// Each parameter is in one of them.
    [[nodiscard]] virtual std::vector<ParameterGroup> groups() const { return {{parameters()}}; }

    /// The parameters, then the buffers.
    [[nodiscard]] std::vector<torch::Tensor> state() const;
    [[nodiscard]] torch::Device device() const { return device_; }
    /// Stays on the processor if there is no CUDA.
    void moveTo(Device device);

    /// For a learner without guidance, which must find out for itself that it cannot lift what it does not reach.
    void ignoreReach() { knowsReach_ = false; }

protected:
    /// Guidance never tries a grasp on the bare table, so output 0 becomes hopeless in the rows that are `outOfReach`.
    [[nodiscard]] torch::Tensor withoutHope(const torch::Tensor& logits, const torch::Tensor& outOfReach) const;

private:
    bool knowsReach_ = true;
    torch::Device device_ = torch::kCPU;
};

void drawWeights(const torch::Tensor& weights, double deviation, const Normal& normal);

} // namespace kestrel::grasp
