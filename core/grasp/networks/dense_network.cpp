#include "core/grasp/networks/dense_network.h"

#include <cmath>

namespace kestrel::grasp {

namespace {

using torch::Tensor;
using torch::nn::Module;

constexpr std::array layersInBlock{6, 12, 24, 16};
constexpr std::int64_t stemChannels = 64;
constexpr std::int64_t bottleneckChannels = 128;
constexpr std::int64_t growthChannels = 32;

/// The decoder's widths, from coarse to fine.
constexpr std::int64_t joinedChannels = 64;
constexpr std::int64_t middleChannels = 32;
constexpr std::int64_t fineChannels = 16;
constexpr std::int64_t halfChannels = 9;
constexpr std::int64_t gripperChannels = 64;
/// The second convolution spans the open gripper, at half the resolution.
constexpr std::int64_t windowRows = 5;
constexpr std::int64_t windowColumns = DenseNetwork::margin + 1;

Module& child(Module& parent, const std::string& name) {
    return *parent.register_module(name, std::make_shared<Module>());
}

DenseTrunk::Norm addNorm(Module& parent, const std::string& name, std::int64_t channels) {
    Module& norm = child(parent, name);
    return {norm.register_parameter("weight", torch::zeros({channels})),
            norm.register_parameter("bias", torch::zeros({channels})),
            norm.register_buffer("running_mean", torch::zeros({channels})),
            norm.register_buffer("running_var", torch::ones({channels}))};
}

Tensor addKernel(Module& parent, const std::string& name, std::int64_t in, std::int64_t out, std::int64_t side) {
    return child(parent, name).register_parameter("weight", torch::zeros({out, in, side, side}));
}

DenseTrunk::Unit addUnit(Module& parent, const std::string& number, std::int64_t in, std::int64_t out,
                         std::int64_t side) {
    return {addNorm(parent, "norm" + number, in), addKernel(parent, "conv" + number, in, out, side)};
}

Tensor activate(const Tensor& x, const DenseTrunk::Norm& norm) {
    return torch::batch_norm(x, norm.weight, norm.bias, norm.mean, norm.variance, /*training=*/false, 0,
                             DenseTrunk::Norm::epsilon, /*cudnn_enabled=*/true)
        .relu_();
}

Tensor convolve(const Tensor& x, const Tensor& kernel, std::int64_t stride) {
    return torch::conv2d(x, kernel.to(x.scalar_type()), {}, stride, kernel.size(3) / 2);
}

Tensor pass(const Tensor& x, const DenseTrunk::Unit& unit) {
    return convolve(activate(x, unit.norm), unit.kernel, 1);
}

/// Both trunks' maps, each with a mean square of 1 at every pixel. The decoder then meets the same range whether the
/// weights are random or ImageNet's, and whether the view is a crop or whole.
Tensor joined(const std::array<TrunkFeatures, 2>& features, Tensor TrunkFeatures::* level) {
    const auto normalised = [](const Tensor& x) { return x * ((x * x).mean(1, true) + 1e-2).rsqrt(); };
    return torch::cat({normalised(features[0].*level), normalised(features[1].*level)}, 1);
}

/// He's deviation for a kernel of which each output sums `fanIn` inputs.
double deviationFor(std::int64_t fanIn) {
    return std::sqrt(2.0 / static_cast<double>(fanIn));
}

} // namespace

DenseTrunk::DenseTrunk() {
    Module& all = child(*this, "features");
    stem.kernel = addKernel(all, "conv0", 3, stemChannels, 7);
    stem.norm = addNorm(all, "norm0", stemChannels);
    std::int64_t channels = stemChannels;
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        Module& layers = child(all, "denseblock" + std::to_string(block + 1));
        for (int number = 1; number <= layersInBlock[block]; ++number, channels += growthChannels) {
            Module& layer = child(layers, "denselayer" + std::to_string(number));
            blocks[block].push_back({addUnit(layer, "1", channels, bottleneckChannels, 1),
                                     addUnit(layer, "2", bottleneckChannels, growthChannels, 3)});
        }
        if (block < transitions.size()) {
            Module& transition = child(all, "transition" + std::to_string(block + 1));
            transitions[block] = addUnit(transition, "", channels, channels / 2, 1);
            channels /= 2;
        }
    }
    lastNorm = addNorm(all, "norm5", channels);
}

TrunkFeatures DenseTrunk::features(const Tensor& image, const std::function<void()>& poll) const {
    Tensor x = torch::max_pool2d(activate(convolve(image, stem.kernel, 2), stem.norm), 3, 2, 1);
    std::vector<Tensor> entering;
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        entering.push_back(x);
        for (const Layer& layer : blocks[block]) {
            x = torch::cat({x, pass(pass(x, layer.bottleneck), layer.growth)}, 1);
            if (poll && x.requires_grad()) {
                poll();
                x.register_hook([poll](const Tensor&) { poll(); });
            }
        }
        if (block < transitions.size()) {
            x = torch::avg_pool2d(pass(x, transitions[block]), 2);
        }
    }
    return {entering[0], entering[1], activate(x, lastNorm)};
}

void DenseTrunk::initialize(const Normal& normal) {
    for (const auto& item : named_parameters()) {
        if (item->dim() == 4) {
            drawWeights(*item, deviationFor(item->numel() / item->size(0)), normal);
        } else {
            item->detach().fill_(item.key().ends_with("weight") ? 1 : 0);
        }
    }
}

std::map<std::string, Tensor> DenseTrunk::namedState() const {
    std::map<std::string, Tensor> all;
    for (const auto& items : {named_parameters(), named_buffers()}) {
        for (const auto& item : items) {
            all.insert(item.pair());
        }
    }
    return all;
}

DenseNetwork::DenseNetwork(int outputs, bool bf16)
    : bf16_(bf16 && __builtin_cpu_supports("avx512bf16")),
      trunks_{register_module("color", std::make_shared<DenseTrunk>()),
              register_module("depth", std::make_shared<DenseTrunk>())},
      join_(add("join", {joinedChannels, 2048, 1, 1}, joinedChannels)),
      upToMiddle_(add("up_to_middle", {joinedChannels, middleChannels, 4, 4}, middleChannels)),
      upToFine_(add("up_to_fine", {middleChannels + 2 * 128, fineChannels, 2, 2}, fineChannels)),
      upToHalf_(add("up_to_half", {fineChannels + 2 * stemChannels, halfChannels, 2, 2}, halfChannels)),
      gripper_(add("gripper", {gripperChannels, halfChannels + 3, windowRows, windowColumns}, gripperChannels)),
      upToFull_(add("up_to_full", {gripperChannels, outputs, 2, 2}, outputs)) {}

DenseNetwork::Convolution DenseNetwork::add(const std::string& name, torch::IntArrayRef shape, std::int64_t outputs) {
    Module& layer = child(*this, name);
    return {layer.register_parameter("weight", torch::zeros(shape)),
            layer.register_parameter("bias", torch::zeros({outputs}))};
}

void DenseNetwork::initialize(const Normal& normal) {
    for (const auto& trunk : trunks_) {
        trunk->initialize(normal);
    }
    // Each transposed convolution begins by repeating its pixels, which draws no chequerboard.
    const auto drawRepeating = [&](const Convolution& layer, double gain) {
        const Tensor mix = torch::empty({layer.weight.size(0), layer.weight.size(1), 1, 1});
        drawWeights(mix, gain * deviationFor(mix.size(0)), normal);
        layer.weight.detach().copy_(mix);
    };
    drawWeights(join_.weight, deviationFor(join_.weight.size(1)), normal);
    drawRepeating(upToMiddle_, 1);
    drawRepeating(upToFine_, 1);
    // Faint, so that untrained trunks do not drown the depth image beside them.
    drawRepeating(upToHalf_, 0.05);
    drawWeights(gripper_.weight, deviationFor(gripper_.weight.numel() / gripperChannels), normal);
    drawRepeating(upToFull_, 1);
}

std::vector<ParameterGroup> DenseNetwork::groups() const {
    // Adam moves every weight equally far, so the more of them lie behind an output, the smaller their steps must be.
    ParameterGroup deep{{join_.weight, join_.bias}, 0.01};
    for (const auto& trunk : trunks_) {
        std::ranges::copy(trunk->parameters(), std::back_inserter(deep.parameters));
    }
    return {deep,
            {{upToMiddle_.weight, upToMiddle_.bias, upToFine_.weight, upToFine_.bias, upToHalf_.weight, upToHalf_.bias},
             0.03},
            {{gripper_.weight, gripper_.bias, upToFull_.weight, upToFull_.bias}, 1}};
}

std::array<TrunkFeatures, 2> DenseNetwork::featuresOf(const Tensor& images, const std::function<void()>& poll) const {
    const auto image = [&](int first) { return images.narrow(1, first, 3).contiguous(images.suggest_memory_format()); };
    return {trunks_[0]->features(image(0), poll), trunks_[1]->features(image(3), poll)};
}

Tensor DenseNetwork::upsample(const std::array<TrunkFeatures, 2>& features, const Tensor& images) const {
    const auto up = [](const Tensor& x, const Convolution& layer) {
        return torch::conv_transpose2d(x, layer.weight, layer.bias, layer.weight.size(3));
    };
    Tensor x = torch::conv2d(joined(features, &TrunkFeatures::coarse), join_.weight, join_.bias).relu_();
    x = torch::cat({up(x, upToMiddle_).relu_(), joined(features, &TrunkFeatures::middle)}, 1);
    x = torch::cat({up(x, upToFine_).relu_(), joined(features, &TrunkFeatures::fine)}, 1);
    return torch::cat({up(x, upToHalf_), torch::avg_pool2d(images, 2).narrow(1, 3, 3)}, 1);
}

Tensor DenseNetwork::maps(const Tensor& images) const {
    constexpr std::array<std::int64_t, 2> padding{windowRows / 2, windowColumns / 2};
    const Tensor half = upsample(featuresOf(images), images);
    const Tensor hidden = torch::conv2d(half, gripper_.weight, gripper_.bias, 1, padding).relu_();
    const Tensor all = torch::conv_transpose2d(hidden, upToFull_.weight, upToFull_.bias, 2).permute({0, 2, 3, 1});
    const Tensor target =
        torch::max_pool2d(half.narrow(1, halfChannels + targetChannel - 3, 1), {windowRows, windowColumns}, 1, padding);
    const Tensor outOfReach = (target == 0).repeat_interleave(2, 2).repeat_interleave(2, 3);
    return withoutHope(all.flatten(0, 2), outOfReach.flatten()).view(all.sizes()).permute({0, 3, 1, 2});
}

Tensor DenseNetwork::decode(const std::array<TrunkFeatures, 2>& features, const Batch& batch) const {
    const Tensor half = upsample(features, batch.images.permute({0, 3, 1, 2})).permute({0, 2, 3, 1}).contiguous();
    const std::int64_t columns = half.size(2);
    // Rows are counted through all views.
    const Tensor row = batch.places.floor_divide(2 * columns);
    const Tensor column = batch.places.remainder(2 * columns);
    const auto [centers, which] = torch::_unique(row.floor_divide(2) * columns + column.floor_divide(2),
                                                 /*sorted=*/true, /*return_inverse=*/true);
    const auto around = [&](std::int64_t count) { return torch::arange(count, centers.options()) - count / 2; };
    const Tensor taps = (around(windowRows).unsqueeze(1) * columns + around(windowColumns)).flatten();
    const Tensor windows = half.flatten(0, 2)
                               .index_select(0, (centers.unsqueeze(1) + taps).flatten())
                               .view({centers.size(0), taps.size(0), half.size(3)});

    const Tensor hidden =
        torch::linear(windows.flatten(1), gripper_.weight.permute({0, 2, 3, 1}).flatten(1), gripper_.bias).relu_();
    const Tensor quads = hidden.matmul(upToFull_.weight.permute({0, 2, 3, 1}).flatten(1));
    const Tensor place = which * 4 + row.remainder(2) * 2 + column.remainder(2);
    const Tensor outOfReach = windows.select(2, halfChannels + targetChannel - 3).sum(1) == 0;
    return withoutHope(quads.view({-1, upToFull_.bias.size(0)}).index_select(0, place) + upToFull_.bias,
                       outOfReach.index_select(0, which));
}

Tensor DenseNetwork::logits(const Batch& batch) const {
    const auto type = bf16_ && device().is_cpu() ? torch::kBFloat16 : torch::kFloat32;
    std::array<TrunkFeatures, 2> features = featuresOf(batch.images.to(type).permute({0, 3, 1, 2}), batch.poll);
    for (TrunkFeatures& each : features) {
        each = {each.fine.to(torch::kFloat32), each.middle.to(torch::kFloat32), each.coarse.to(torch::kFloat32)};
    }
    return decode(features, batch);
}

} // namespace kestrel::grasp
