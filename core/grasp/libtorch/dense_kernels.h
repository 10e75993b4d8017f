#pragma once

#include <array>
#include <vector>

/// A DenseNet-121 trunk for acting on the processor, in vector code that is chosen at run time.
namespace kestrel::grasp::dense {

/// Outputs are computed this many at a time, and it is also how many maps a dense layer adds.
constexpr int panel = 32;
/// A row of the stem's kernel is 7 pixels of 3 channels, and a 0 that makes whole pairs of them.
constexpr int stemRow = 22;

/// A batch norm, folded.
struct Affine {
    const float* scale = nullptr;
    const float* shift = nullptr;
};

struct Unit {
    Affine norm;
    /// With the inputs in the order row, column, channel: panels × inputs × `panel` floats or, in bf16, panels × pairs
    /// of inputs × `panel` × 2. Aligned to 64 bytes.
    const void* kernel = nullptr;
};

struct Layer {
    Unit bottleneck;
    Unit growth;
};

/// Views of weights that are owned elsewhere, as DenseTrunk has them.
struct Trunk {
    /// Only if hasBf16. Sums and feature maps are fp32 either way.
    bool bf16 = false;
    Unit stem;
    std::array<std::vector<Layer>, 4> blocks;
    std::array<Unit, 3> transitions;
    Affine lastNorm;
};

/// Three channels of an image whose sides are multiples of 32.
struct Image {
    const float* values = nullptr;
    int rows = 0;
    int columns = 0;
    /// Floats from one pixel to the next.
    int pixelStride = 3;
};

/// Where TrunkFeatures are written, as rows × columns × channels.
struct Outputs {
    float* fine = nullptr;
    float* middle = nullptr;
    float* coarse = nullptr;
};

/// Whether the processor multiplies bf16 faster than fp32, as AMD's do from Zen 4 on.
bool hasBf16();

void run(const Trunk& trunk, const Image& image, const Outputs& outputs);

} // namespace kestrel::grasp::dense
