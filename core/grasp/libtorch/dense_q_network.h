#pragma once

#include "core/grasp/libtorch/torch_network.h"
#include "core/grasp/networks/dense_network.h"

#include <mutex>

namespace kestrel::grasp {

/// The DenseNet on views of 224×224. On the processor it acts through dense_kernels.h.
class DenseQNetwork : public TorchNetwork {
public:
    static constexpr int side = 224;

    explicit DenseQNetwork(const PolicySpec& spec);

    [[nodiscard]] DenseNetwork& dense() const { return static_cast<DenseNetwork&>(*network()); }
    [[nodiscard]] ViewGeometry geometry() const override;
    [[nodiscard]] bool readsColor() const override { return true; }
    [[nodiscard]] Batch encode(std::span<const View> views) const override;
    /// Both trunks start from DenseSpec::weights, if it names a file.
    void initialize(Random& random) override;

protected:
    [[nodiscard]] torch::Tensor act(const Batch& batch) const override;

private:
    class Packed;
    /// Of the weights as they now are.
    [[nodiscard]] std::shared_ptr<const Packed> packed() const;

    DenseSpec spec_;
    double scale_;
    mutable std::mutex packing_;
    mutable std::shared_ptr<const Packed> packed_;
};

} // namespace kestrel::grasp
