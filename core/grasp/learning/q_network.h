#pragma once

// The one header that brings in LibTorch: include it only from this folder's sources.

#include "core/engine/random.h"
#include "core/grasp/learning/policy.h"
#include "core/grasp/learning/view.h"

#include <torch/nn/module.h>

namespace kestrel::grasp {

/// A fully convolutional network from views of the height map to Q. To add one, derive it and list it in q_network.cpp.
class QNetwork : public torch::nn::Module {
public:
    [[nodiscard]] virtual ViewGeometry geometry() const = 0;
    [[nodiscard]] virtual bool readsColor() const = 0;
    /// The logit of Q, in fp32, at the wanted pixels of each view in turn.
    [[nodiscard]] virtual torch::Tensor logits(std::span<const View> views) const = 0;
    /// Draws the first weights. LibTorch's own generator is shared by the process, and so is not used.
    virtual void initialize(Random& random) = 0;
};

/// Its weights are all 0.
std::shared_ptr<QNetwork> makeNetwork(const PolicySpec& spec);

std::shared_ptr<QNetwork> makeCompactNetwork(const GripperSpec& gripper);

/// Keeps LibTorch on the calling thread, as setThreadBudget requires.
void useOneTorchThread();

/// As raw floats: LibTorch's own archives can hold code.
void saveTensors(const std::vector<torch::Tensor>& tensors, ArchiveWriter& out);
void loadTensors(const std::vector<torch::Tensor>& tensors, ArchiveReader& in);

} // namespace kestrel::grasp
