#include "core/grasp/libtorch/torch_network.h"

#include "core/grasp/learning/compact_inputs.h"
#include "core/grasp/libtorch/dense_q_network.h"
#include "core/io/error.h"

namespace kestrel::grasp {

namespace {

class CompactQNetwork : public TorchNetwork {
public:
    explicit CompactQNetwork(const PolicySpec& spec)
        : TorchNetwork(makeCompactNetwork(spec.network.outputs)), inputs_(spec.gripper) {}

    [[nodiscard]] ViewGeometry geometry() const override { return inputs_.geometry(); }
    [[nodiscard]] bool readsColor() const override { return false; }

    [[nodiscard]] Batch encode(std::span<const View> views) const override {
        const cv::Size size = views.front().size / CompactInputs::pooling;
        const std::vector<std::int64_t> places = placesOf(views, CompactInputs::margin);
        Batch batch{torch::empty({std::ssize(views), size.height, size.width, CompactInputs::contextChannels}),
                    torch::tensor(places), torch::empty({std::ssize(places), CompactInputs::profileSize})};
        auto* context = batch.images.data_ptr<float>();
        auto* profiles = batch.profiles.data_ptr<float>();
        for (const View& view : views) {
            inputs_.encode(view, context, profiles);
            context += batch.images.stride(0);
            profiles += view.pixels.size() * CompactInputs::profileSize;
        }
        return batch;
    }

private:
    CompactInputs inputs_;
};

std::span<float> valuesOf(const torch::Tensor& tensor) {
    return {tensor.data_ptr<float>(), static_cast<std::size_t>(tensor.numel())};
}

} // namespace

void TorchNetwork::initialize(Random& random) {
    network_->initialize([&] { return random.normal(); });
}

std::vector<float> TorchNetwork::values(const View& view) const {
    useOneTorchThread();
    const c10::InferenceMode noGradients;
    const torch::Tensor logits = act(encode({&view, 1}).to(network_->device()));
    if (!std::isfinite(logits.sum().item<float>())) {
        throw InputError("The network has diverged: its values are not numbers. Take an earlier model, or lower "
                         "learning.rate and train again");
    }
    return floatsOf(logits.sigmoid());
}

std::map<std::string, FloatTensor> TorchNetwork::weights() const {
    useOneTorchThread();
    std::map<std::string, FloatTensor> tensors;
    for (const auto& items : {network_->named_parameters(), network_->named_buffers()}) {
        for (const auto& item : items) {
            std::string name = item.key();
            // The compact network's layers are no modules, and LibTorch allows no dot in a parameter's own name.
            if (!name.contains('.')) {
                name.at(name.rfind('_')) = '.';
            }
            tensors[name] = {item.value().sizes().vec(), floatsOf(item.value())};
        }
    }
    return tensors;
}

void TorchNetwork::save(ArchiveWriter& out) const {
    saveTensors(network_->state(), out);
}

void TorchNetwork::load(ArchiveReader& in, Device device) {
    loadTensors(network_->state(), in);
    network_->moveTo(device);
}

std::shared_ptr<TorchNetwork> makeTorchNetwork(const PolicySpec& spec) {
    useOneTorchThread();
    std::shared_ptr<TorchNetwork> made;
    if (spec.network.name == "densenet") {
        made = std::make_shared<DenseQNetwork>(spec);
    } else if (spec.network.name == "compact") {
        made = std::make_shared<CompactQNetwork>(spec);
    } else {
        throw std::invalid_argument("There is no network " + spec.network.name);
    }
    if (!spec.guided) {
        made->network()->ignoreReach();
    }
    return made;
}

std::vector<float> floatsOf(const torch::Tensor& tensor) {
    return {std::from_range, valuesOf(tensor.detach().cpu().contiguous())};
}

void saveTensors(const std::vector<torch::Tensor>& tensors, ArchiveWriter& out) {
    useOneTorchThread();
    for (const torch::Tensor& tensor : tensors) {
        out.putArray<float>(valuesOf(tensor.detach().cpu().contiguous()));
    }
}

void loadTensors(const std::vector<torch::Tensor>& tensors, ArchiveReader& in) {
    useOneTorchThread();
    for (const torch::Tensor& tensor : tensors) {
        const torch::Tensor stored = torch::empty(tensor.sizes());
        in.getArray(valuesOf(stored));
        tensor.detach().copy_(stored);
    }
}

} // namespace kestrel::grasp
