#pragma once

#include "core/grasp/learning/backend.h"
#include "core/grasp/networks/network.h"

namespace kestrel::grasp {

/// To add one, derive it, list it in `makeTorchNetwork`, and offer its name in the setting `network`.
class TorchNetwork : public QNetwork {
public:
    explicit TorchNetwork(std::shared_ptr<Network> network) : network_(std::move(network)) {}

    [[nodiscard]] const std::shared_ptr<Network>& network() const { return network_; }
    /// The wanted pixels of each view in turn.
    [[nodiscard]] virtual Batch encode(std::span<const View> views) const = 0;
    /// Draws or reads the first weights. Throws InputError.
    virtual void initialize(Random& random);

    [[nodiscard]] std::vector<float> values(const View& view) const override;
    [[nodiscard]] std::map<std::string, FloatTensor> weights() const override;
    void save(ArchiveWriter& out) const override;
    void load(ArchiveReader& in, Device device) override;

protected:
    /// As Network::logits, for one view and where no gradient is needed.
    [[nodiscard]] virtual torch::Tensor act(const Batch& batch) const { return network_->logits(batch); }

private:
    std::shared_ptr<Network> network_;
};

/// As Backend::makeNetwork.
std::shared_ptr<TorchNetwork> makeTorchNetwork(const PolicySpec& spec);

/// In row-major order, from any device.
std::vector<float> floatsOf(const torch::Tensor& tensor);

/// As raw floats: LibTorch's own archives can hold code.
void saveTensors(const std::vector<torch::Tensor>& tensors, ArchiveWriter& out);
void loadTensors(const std::vector<torch::Tensor>& tensors, ArchiveReader& in);

} // namespace kestrel::grasp
