#include "core/grasp/libtorch/dense_q_network.h"

#include "core/grasp/learning/safetensors.h"
#include "core/grasp/libtorch/dense_kernels.h"
#include "core/io/error.h"

#include <format>
#include <numbers>

namespace kestrel::grasp {

namespace {

/// Of red, green and blue over ImageNet, as torchvision's weights expect.
constexpr std::array colorMean{0.485F, 0.456F, 0.406F};
constexpr std::array colorDeviation{0.229F, 0.224F, 0.225F};

/// Writes DenseNetwork::channels numbers. What lies off the map is black and unmeasured.
void encodeCell(const HeightMap& map, cv::Point cell, float* out) {
    const bool measured = cell.inside({{}, map.height.size()}) && !std::isnan(map.height(cell));
    const cv::Vec3b color = measured ? map.color(cell) : cv::Vec3b();
    for (int channel = 0; channel < 3; ++channel) {
        out[channel] = (static_cast<float>(color[channel]) / 255 - colorMean[channel]) / colorDeviation[channel];
    }
    // A block is about 1 high, and the tallest objects level off.
    const float above = measured ? std::max(0.0F, map.height(cell) - lowestObject / 2) : 0;
    const float height = above / (0.02F + 0.3F * above);
    const bool target = measured && map.target(cell) != 0;
    out[3] = target ? 0 : height;
    out[DenseNetwork::targetChannel] = target ? 0.5F + 0.5F * height : 0;
    out[5] = measured ? 0 : 0.5F;
}

/// The published checkpoint writes `norm.1` for `norm1`, which torchvision renames as it loads it.
std::string currentName(std::string name) {
    for (const char* old : {".norm.1.", ".norm.2.", ".conv.1.", ".conv.2."}) {
        if (const std::size_t place = name.find(old); place != std::string::npos) {
            name.erase(place + 5, 1);
        }
    }
    return name;
}

void loadTrunks(const DenseNetwork& network, const std::filesystem::path& path) {
    const SafetensorsFile file(path);
    const auto color = network.trunks()[0]->namedState();
    const auto depth = network.trunks()[1]->namedState();
    std::map<std::string, std::string> storedNames;
    for (const std::string& stored : file.names()) {
        if (stored.starts_with("classifier.") || stored.ends_with(".num_batches_tracked")) {
            continue;
        }
        if (!color.contains(currentName(stored))) {
            throw InputError(path, std::format("has a tensor '{:.100}', which torchvision's DenseNet-121 has not; its "
                                               "names are like features.conv0.weight",
                                               stored));
        }
        if (!storedNames.emplace(currentName(stored), stored).second) {
            throw InputError(path, std::format("has the tensor '{}' under two names; keep one", currentName(stored)));
        }
    }
    for (const auto& [name, tensor] : color) {
        if (!storedNames.contains(name)) {
            throw InputError(path, std::format("has no tensor '{}'; it must hold a whole DenseNet-121", name));
        }
        FloatTensor stored = file.read(storedNames[name]);
        if (stored.shape != tensor.sizes()) {
            throw InputError(path, std::format("the tensor '{}' has the shape {}, where DenseNet-121 has {}", name,
                                               stored.shape, tensor.sizes().vec()));
        }
        const torch::Tensor values = torch::from_blob(stored.values.data(), stored.shape);
        if (name.ends_with("running_var") && values.min().item<float>() < 0) {
            throw InputError(path, std::format("the tensor '{}' holds a negative variance", name));
        }
        tensor.detach().copy_(values);
        depth.at(name).detach().copy_(values);
    }
}

/// LibTorch counts the changes to a tensor, and the weights only ever change all together.
std::int64_t versionOf(const DenseNetwork& network) {
    return network.trunks()[0]->stem.kernel._version();
}

} // namespace

/// The trunks' weights as the kernels read them.
class DenseQNetwork::Packed {
public:
    Packed(const DenseNetwork& network, bool bf16) : version(versionOf(network)), bf16_(bf16) {
        for (std::size_t i = 0; i < trunks.size(); ++i) {
            const DenseTrunk& from = *network.trunks()[i];
            dense::Trunk& trunk = trunks[i];
            trunk.bf16 = bf16;
            const torch::Tensor stemRows = from.stem.kernel.permute({0, 2, 3, 1}).flatten(2);
            trunk.stem = {fold(from.stem.norm),
                          pack(torch::constant_pad_nd(stemRows, {0, dense::stemRow - stemRows.size(2)}))};
            for (std::size_t block = 0; block < from.blocks.size(); ++block) {
                for (const DenseTrunk::Layer& layer : from.blocks[block]) {
                    trunk.blocks[block].push_back({pack(layer.bottleneck), pack(layer.growth)});
                }
            }
            std::ranges::transform(from.transitions, trunk.transitions.begin(),
                                   [&](const DenseTrunk::Unit& unit) { return pack(unit); });
            trunk.lastNorm = fold(from.lastNorm);
        }
    }

    std::int64_t version;
    std::array<dense::Trunk, 2> trunks;

private:
    dense::Affine fold(const DenseTrunk::Norm& norm) {
        const torch::Tensor scale = norm.weight * (norm.variance + DenseTrunk::Norm::epsilon).rsqrt();
        return {owned_.emplace_back(scale).data_ptr<float>(),
                owned_.emplace_back(norm.bias - norm.mean * scale).data_ptr<float>()};
    }

    /// From outputs × inputs, the inputs in any number of dimensions. A pair of bf16 is moved as one float.
    const void* pack(const torch::Tensor& kernel) {
        const torch::Tensor rows = kernel.to(bf16_ ? torch::kBFloat16 : torch::kFloat32).flatten(1).contiguous();
        const torch::Tensor panels = rows.view(torch::kFloat32).unflatten(0, {-1, dense::panel});
        return owned_.emplace_back(panels.transpose(1, 2).contiguous()).data_ptr();
    }

    dense::Unit pack(const DenseTrunk::Unit& unit) {
        return {fold(unit.norm), pack(unit.kernel.permute({0, 2, 3, 1}))};
    }

    bool bf16_;
    std::vector<torch::Tensor> owned_;
};

DenseQNetwork::DenseQNetwork(const PolicySpec& spec)
    : TorchNetwork(std::make_shared<DenseNetwork>(spec.network.outputs, spec.network.dense.bf16)),
      spec_(spec.network.dense),
      // Any gripper spans just under two margins. With the default one, a view holds the workspace at any angle.
      scale_(1.67 * (spec.gripper.opening + 2 * spec.gripper.fingerThickness) / 0.105) {}

ViewGeometry DenseQNetwork::geometry() const {
    const int inner = side - 2 * DenseNetwork::margin - 2;
    return {.scale = scale_,
            .margin = DenseNetwork::margin,
            .stride = DenseNetwork::stride,
            .side = side,
            .tileCells = cvFloor(inner * scale_ / std::numbers::sqrt2) + 1,
            .crop = spec_.crop,
            .reach = std::min(mapCells, cvCeil(0.6 * spec_.crop * scale_))};
}

Batch DenseQNetwork::encode(std::span<const View> views) const {
    const cv::Size size = views.front().size;
    Batch batch{torch::empty({std::ssize(views), size.height, size.width, DenseNetwork::channels}),
                torch::tensor(placesOf(views, 0))};
    auto* out = batch.images.data_ptr<float>();
    for (const View& view : views) {
        for (int row = 0; row < size.height; ++row) {
            for (int column = 0; column < size.width; ++column, out += DenseNetwork::channels) {
                encodeCell(view.map, cv::Point2f(view.pixelToCell * cv::Vec3f(column, row, 1)), out);
            }
        }
    }
    return batch;
}

void DenseQNetwork::initialize(Random& random) {
    TorchNetwork::initialize(random);
    if (!spec_.weights.empty()) {
        loadTrunks(dense(), spec_.weights);
    }
}

std::shared_ptr<const DenseQNetwork::Packed> DenseQNetwork::packed() const {
    const std::scoped_lock lock(packing_);
    if (!packed_ || packed_->version != versionOf(dense())) {
        packed_.reset();
        packed_ = std::make_shared<const Packed>(dense(), spec_.bf16 && dense::hasBf16());
    }
    return packed_;
}

torch::Tensor DenseQNetwork::act(const Batch& batch) const {
    // LibTorch has kernels for Intel's matrix unit, which vector code cannot match.
    if (!dense().device().is_cpu() || (spec_.bf16 && __builtin_cpu_supports("amx-tile"))) {
        return TorchNetwork::act(batch);
    }
    const auto weights = packed();
    const auto rows = static_cast<int>(batch.images.size(1));
    const auto columns = static_cast<int>(batch.images.size(2));
    const auto maps = [&](int channels, int shrink) {
        return torch::empty({1, rows / shrink, columns / shrink, channels}).permute({0, 3, 1, 2});
    };
    std::array<TrunkFeatures, 2> features;
    for (std::size_t i = 0; i < features.size(); ++i) {
        features[i] = {maps(64, 4), maps(128, 8), maps(1024, 32)};
        const auto& [fine, middle, coarse] = features[i];
        dense::run(weights->trunks[i], {batch.images.data_ptr<float>() + 3 * i, rows, columns, DenseNetwork::channels},
                   {fine.data_ptr<float>(), middle.data_ptr<float>(), coarse.data_ptr<float>()});
    }
    return dense().decode(features, batch);
}

} // namespace kestrel::grasp
