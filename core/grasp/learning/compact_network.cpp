#include "core/grasp/learning/compact_inputs.h"
#include "core/grasp/learning/q_network.h"

namespace kestrel::grasp {

namespace {

struct Layer {
    torch::Tensor weight;
    torch::Tensor bias;
    /// How many inputs each output sums.
    std::int64_t fanIn = 1;
};

/// A small U-Net on the context, upsampled to full resolution, where each pixel's profile joins it by a skip
/// connection. No convolution pads, so a crop around one cell gives that cell the same Q as the whole map does.
class CompactNetwork : public QNetwork {
public:
    explicit CompactNetwork(const GripperSpec& gripper) : inputs_(gripper) {}

    [[nodiscard]] ViewGeometry geometry() const override { return inputs_.geometry(); }
    [[nodiscard]] bool readsColor() const override { return false; }

    [[nodiscard]] torch::Tensor logits(std::span<const View> views) const override {
        constexpr int margin = CompactInputs::margin;
        const cv::Size size = views.front().size;
        const cv::Size inner = size - cv::Size(2 * margin, 2 * margin);
        std::vector<std::int64_t> places;
        for (std::int64_t i = 0; i < std::ssize(views); ++i) {
            for (const cv::Point pixel : views[i].pixels) {
                places.push_back((i * inner.height + pixel.y - margin) * inner.width + pixel.x - margin);
            }
        }
        const torch::Tensor context =
            torch::empty({std::ssize(views), size.height / CompactInputs::pooling, size.width / CompactInputs::pooling,
                          CompactInputs::contextChannels});
        const torch::Tensor profiles = torch::empty({std::ssize(places), CompactInputs::profileSize});
        auto* nextContext = context.data_ptr<float>();
        auto* nextProfile = profiles.data_ptr<float>();
        for (const View& view : views) {
            inputs_.encode(view, nextContext, nextProfile);
            nextContext += context.stride(0);
            nextProfile += view.pixels.size() * CompactInputs::profileSize;
        }

        // The last layers are 1×1 convolutions, and so need evaluating only at the wanted pixels.
        const torch::Tensor shape = surroundings(context.permute({0, 3, 1, 2}))
                                        .permute({0, 2, 3, 1})
                                        .reshape({-1, shapeChannels})
                                        .index_select(0, torch::tensor(places));
        const torch::Tensor joined = (linear(profiles, profile_) + linear(shape, shape_)).relu_();
        // No grasp is ever tried on the bare table, so the network is told that it cannot lift what it does not reach.
        constexpr double hopeless = -6;
        const torch::Tensor outOfReach =
            profiles.slice(1, CompactInputs::targetShareChannel, {}, CompactInputs::tapChannels).sum(1) == 0;
        return linear(linear(joined, hidden_).relu_(), output_).squeeze(1).masked_fill(outOfReach, hopeless);
    }

    void initialize(Random& random) override {
        for (const Layer& layer : layers_) {
            const double deviation = std::sqrt(1.0 / static_cast<double>(layer.fanIn));
            std::generate_n(layer.weight.data_ptr<float>(), layer.weight.numel(),
                            [&] { return deviation * random.normal(); });
        }
    }

private:
    static constexpr std::int64_t fineChannels = 8;
    static constexpr std::int64_t coarseChannels = 16;
    static constexpr std::int64_t shapeChannels = 8;
    static constexpr std::int64_t headChannels = 64;

    static torch::Tensor linear(const torch::Tensor& x, const Layer& layer) {
        return torch::linear(x, layer.weight, layer.bias);
    }

    /// For k coarse pixels of output the context is 2k + 14 pixels wide.
    [[nodiscard]] torch::Tensor surroundings(const torch::Tensor& context) const {
        const auto down = [](const torch::Tensor& x, const Layer& layer, std::int64_t stride) {
            return torch::conv2d(x, layer.weight, layer.bias, stride).relu_();
        };
        const auto up = [](const torch::Tensor& x, const Layer& layer, std::int64_t stride, std::int64_t trim) {
            return torch::conv_transpose2d(x, layer.weight, layer.bias, stride, trim).relu_();
        };
        const torch::Tensor fine = down(context, fine_, 1);                                    // 2k + 12
        const torch::Tensor coarse = down(down(down(fine, reduce_, 2), coarse_, 1), wide_, 1); // k + 5, k + 3, k + 1
        const torch::Tensor skipped = fine.slice(2, 6, -6).slice(3, 6, -6);                    // 2k
        return up(torch::cat({up(coarse, upToFine_, 2, 2), skipped}, 1), upToFull_, 4, 0);     // 8k
    }

    Layer add(const std::string& name, torch::IntArrayRef shape, std::int64_t outputs, std::int64_t fanIn) {
        const torch::Tensor weight = register_parameter(name + "_weight", torch::zeros(shape));
        const torch::Tensor bias = register_parameter(name + "_bias", torch::zeros({outputs}));
        return layers_.emplace_back(weight, bias, fanIn);
    }
    Layer convolution(const std::string& name, std::int64_t in, std::int64_t out, std::int64_t kernel) {
        return add(name, {out, in, kernel, kernel}, out, in * kernel * kernel);
    }
    Layer transposed(const std::string& name, std::int64_t in, std::int64_t out, std::int64_t overlap) {
        return add(name, {in, out, 4, 4}, out, in * overlap);
    }
    Layer pointwise(const std::string& name, std::int64_t in, std::int64_t out) {
        return add(name, {out, in}, out, in);
    }

    CompactInputs inputs_;
    std::vector<Layer> layers_;
    Layer fine_ = convolution("fine", CompactInputs::contextChannels, fineChannels, 3);
    Layer reduce_ = convolution("reduce", fineChannels, coarseChannels, 4);
    Layer coarse_ = convolution("coarse", coarseChannels, coarseChannels, 3);
    Layer wide_ = convolution("wide", coarseChannels, coarseChannels, 3);
    Layer upToFine_ = transposed("up_to_fine", coarseChannels, fineChannels, 4);
    Layer upToFull_ = transposed("up_to_full", 2 * fineChannels, shapeChannels, 1);
    Layer shape_ = pointwise("shape", shapeChannels, headChannels);
    Layer profile_ = pointwise("profile", CompactInputs::profileSize, headChannels);
    Layer hidden_ = pointwise("hidden", headChannels, headChannels / 2);
    Layer output_ = pointwise("output", headChannels / 2, 1);
};

} // namespace

std::shared_ptr<QNetwork> makeCompactNetwork(const GripperSpec& gripper) {
    return std::make_shared<CompactNetwork>(gripper);
}

} // namespace kestrel::grasp
