#include "core/grasp/networks/network.h"

#include <ATen/Parallel.h>
#include <torch/cuda.h>

namespace kestrel::grasp {

bool hasCuda() {
    return torch::cuda::is_available();
}

void useOneTorchThread() {
    [[maybe_unused]] thread_local const bool done = (at::set_num_threads(1), true);
}

Batch Batch::to(torch::Device device) const {
    return {images.to(device), places.to(device), profiles.defined() ? profiles.to(device) : profiles, poll};
}

std::vector<torch::Tensor> Network::state() const {
    std::vector<torch::Tensor> all = parameters();
    std::ranges::copy(buffers(), std::back_inserter(all));
    return all;
}

void Network::moveTo(Device device) {
    const torch::Device wanted = device != Device::Cpu && hasCuda() ? torch::kCUDA : torch::kCPU;
    if (wanted == device_) {
        return;
    }
    if (wanted.is_cuda()) {
        // A resumed run must equal an unbroken one.
        at::globalContext().setDeterministicCuDNN(true);
    }
    zero_grad();
    to(wanted);
    device_ = wanted;
}

void drawWeights(const torch::Tensor& weights, double deviation, const Normal& normal) {
    const torch::Tensor drawn = torch::empty(weights.sizes());
    std::generate_n(drawn.data_ptr<float>(), drawn.numel(), [&] { return deviation * normal(); });
    weights.detach().copy_(drawn);
}

torch::Tensor Network::withoutHope(const torch::Tensor& logits, const torch::Tensor& outOfReach) const {
    if (!knowsReach_) {
        return logits;
    }
    constexpr double hopeless = -6;
    const torch::Tensor mask = torch::zeros(logits.sizes(), outOfReach.options());
    mask.select(1, 0).copy_(outOfReach);
    return logits.masked_fill(mask, hopeless);
}

} // namespace kestrel::grasp
