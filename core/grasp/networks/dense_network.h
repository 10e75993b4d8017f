#pragma once

#include "core/grasp/networks/network.h"

#include <array>
#include <map>

namespace kestrel::grasp {

/// What the decoder takes from a trunk, each as views × channels × rows × columns.
struct TrunkFeatures {
    /// 64 maps at a quarter of the resolution, from before the first dense block.
    torch::Tensor fine;
    /// 128 maps at an eighth, from the first transition.
    torch::Tensor middle;
    /// The 1,024 maps at a thirty-second, after the last norm and ReLU.
    torch::Tensor coarse;
};

/// DenseNet-121 (Huang, Liu, van der Maaten and Weinberger) without its classifier, under torchvision's names.
class DenseTrunk : public torch::nn::Module {
public:
    /// A batch norm that always uses its stored statistics, and so is the same in learning as in acting.
    struct Norm {
        static constexpr double epsilon = 1e-5;
        torch::Tensor weight;
        torch::Tensor bias;
        torch::Tensor mean;
        torch::Tensor variance;
    };
    /// Norm, ReLU, convolution; in the stem the convolution comes first.
    struct Unit {
        Norm norm;
        torch::Tensor kernel;
    };
    struct Layer {
        Unit bottleneck;
        Unit growth;
    };

    DenseTrunk();

    /// `image` is views × 3 × rows × columns, and its type is that of the arithmetic.
    [[nodiscard]] TrunkFeatures features(const torch::Tensor& image, const std::function<void()>& poll = {}) const;
    void initialize(const Normal& normal);
    /// Parameters and buffers by name, such as `features.denseblock1.denselayer1.norm1.running_mean`.
    [[nodiscard]] std::map<std::string, torch::Tensor> namedState() const;

    Unit stem;
    std::array<std::vector<Layer>, 4> blocks;
    std::array<Unit, 3> transitions;
    Norm lastNorm;
};

/// PGDQN's network: a trunk for colour and one for depth, whose joined maps two convolutions and four transposed ones
/// turn into Q at the resolution of the view. A view's sides are multiples of `stride`.
class DenseNetwork : public Network {
public:
    /// Red, green and blue, normalised as for ImageNet; then the heights of all but the target, those of the target
    /// (above 0 all over it), and what is unmeasured.
    static constexpr int channels = 6;
    static constexpr int targetChannel = 4;
    static constexpr int stride = 32;
    /// How far the second convolution sees along a row, in pixels. Wanted pixels lie at least this far from the edge.
    static constexpr int margin = 16;

    /// With `bf16`, the trunks use that type on a processor that has it.
    DenseNetwork(int outputs, bool bf16);

    [[nodiscard]] torch::Tensor logits(const Batch& batch) const override;
    void initialize(const Normal& normal) override;
    [[nodiscard]] std::vector<ParameterGroup> groups() const override;

    /// Colour, then depth.
    [[nodiscard]] const std::array<std::shared_ptr<DenseTrunk>, 2>& trunks() const { return trunks_; }
    /// As `logits`, from the trunks' features in fp32. The last two layers are evaluated only at the wanted pixels.
    [[nodiscard]] torch::Tensor decode(const std::array<TrunkFeatures, 2>& features, const Batch& batch) const;
    /// The network as it is defined, with nothing left out: from views × channels × rows × columns, of the weights'
    /// type, to views × outputs × rows × columns of logits.
    [[nodiscard]] torch::Tensor maps(const torch::Tensor& images) const;

private:
    struct Convolution {
        torch::Tensor weight;
        torch::Tensor bias;
    };
    Convolution add(const std::string& name, torch::IntArrayRef shape, std::int64_t outputs);
    [[nodiscard]] std::array<TrunkFeatures, 2> featuresOf(const torch::Tensor& images,
                                                          const std::function<void()>& poll = {}) const;
    /// What the second convolution reads, at half the resolution.
    [[nodiscard]] torch::Tensor upsample(const std::array<TrunkFeatures, 2>& features,
                                         const torch::Tensor& images) const;

    bool bf16_;
    std::array<std::shared_ptr<DenseTrunk>, 2> trunks_;
    Convolution join_;
    Convolution upToMiddle_;
    Convolution upToFine_;
    Convolution upToHalf_;
    Convolution gripper_;
    Convolution upToFull_;
};

} // namespace kestrel::grasp
