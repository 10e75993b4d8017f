#include "core/grasp/learning/q_network.h"

#include "core/grasp/learning/compact_inputs.h"
#include "core/grasp/learning/dense_q_network.h"
#include "core/io/error.h"

#include <map>
#include <ranges>

namespace kestrel::grasp {

namespace {

class CompactQNetwork : public QNetwork {
public:
    explicit CompactQNetwork(const PolicySpec& spec)
        : QNetwork(makeCompactNetwork(spec.network.outputs)), inputs_(spec.gripper) {}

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

template <class Kind>
std::shared_ptr<QNetwork> make(const PolicySpec& spec) {
    return std::make_shared<Kind>(spec);
}

std::map<std::string, std::shared_ptr<QNetwork> (*)(const PolicySpec&)> networks() {
    return {{"compact", make<CompactQNetwork>}, {"densenet", make<DenseQNetwork>}};
}

std::span<float> valuesOf(const torch::Tensor& tensor) {
    return {tensor.data_ptr<float>(), static_cast<std::size_t>(tensor.numel())};
}

} // namespace

void QNetwork::initialize(Random& random) {
    network_->initialize([&] { return random.normal(); });
}

torch::Tensor QNetwork::values(const View& view) const {
    useOneTorchThread();
    const c10::InferenceMode noGradients;
    const torch::Tensor logits = act(encode({&view, 1}).to(network_->device()));
    if (!std::isfinite(logits.sum().item<float>())) {
        throw InputError("The network has diverged: its values are not numbers. Take an earlier model, or lower "
                         "learning.rate and train again");
    }
    return logits.sigmoid().cpu().contiguous();
}

std::vector<std::string> networkNames() {
    return networks() | std::views::keys | std::ranges::to<std::vector>();
}

std::shared_ptr<QNetwork> makeNetwork(const PolicySpec& spec) {
    useOneTorchThread();
    auto made = networks().at(spec.network.name)(spec);
    if (!spec.guided) {
        made->network()->ignoreReach();
    }
    return made;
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
