#include "core/grasp/libtorch/dense_kernels.h"

#include <algorithm>
#include <cstring>

// The usual targets, and the one with bf16.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (~(HWY_SSE2 | HWY_AVX2 | HWY_AVX3 | HWY_AVX3_ZEN4 | HWY_EMU128 | HWY_SCALAR))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/grasp/libtorch/dense_kernels.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kestrel::grasp::dense::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using V = hn::Vec<Floats>;

constexpr int lanes = hn::MaxLanes(Floats());
/// Pixels that are computed together. It divides every side that a view of 224 has, and 14 sums fit the registers.
constexpr int tile = 7;
constexpr int stemChannels = 64;
constexpr int bottleneckChannels = 128;
constexpr int mostChannels = 1024;

/// Neighbouring channels of one pixel.
struct Pair {
    V low;
    V high;
};

HWY_INLINE Pair load(const float* from) {
    return {hn::LoadU(Floats(), from), hn::LoadU(Floats(), from + lanes)};
}

HWY_INLINE void store(const Pair& pair, float* to) {
    hn::StoreU(pair.low, Floats(), to);
    hn::StoreU(pair.high, Floats(), to + lanes);
}

HWY_INLINE void accumulate(Pair& sum, const float* input, const float* weights) {
    const V x = hn::Set(Floats(), *input);
    sum = {hn::MulAdd(x, hn::Load(Floats(), weights), sum.low),
           hn::MulAdd(x, hn::Load(Floats(), weights + lanes), sum.high)};
}

#if HWY_NATIVE_DOT_BF16
using Halves = hn::Repartition<hwy::bfloat16_t, Floats>;

HWY_INLINE void store(const Pair& pair, hwy::bfloat16_t* to) {
    hn::StoreU(hn::OrderedDemote2To(Halves(), pair.low, pair.high), Halves(), to);
}

/// Of two inputs at once. The native instruction leaves the whole sum in its first accumulator.
HWY_INLINE void accumulate(Pair& sum, const hwy::bfloat16_t* input, const hwy::bfloat16_t* weights) {
    float both = 0;
    std::memcpy(&both, input, sizeof both);
    const auto x = hn::BitCast(Halves(), hn::Set(Floats(), both));
    V unused = hn::Zero(Floats());
    sum = {hn::ReorderWidenMulAccumulate(Floats(), x, hn::Load(Halves(), weights), sum.low, unused),
           hn::ReorderWidenMulAccumulate(Floats(), x, hn::Load(Halves(), weights + 2 * lanes), sum.high, unused)};
}
#endif

/// Batch norm and ReLU.
HWY_INLINE Pair activate(const Pair& x, const Affine& norm, int channel) {
    const Pair scale = load(norm.scale + channel);
    const Pair shift = load(norm.shift + channel);
    return {hn::Max(hn::MulAdd(x.low, scale.low, shift.low), hn::Zero(Floats())),
            hn::Max(hn::MulAdd(x.high, scale.high, shift.high), hn::Zero(Floats()))};
}

/// The inputs of a tile: for each row of the kernel, `length` values at every `stride`. A whole tile must be readable.
template <class T, std::size_t Rows>
struct Window {
    std::array<const T*, Rows> rows;
    int length;
    int stride;
};

/// Convolves a tile, and calls `emit(pixel, channel, pair)` for its first `pixels`.
template <class T, std::size_t Rows, class Emit>
HWY_INLINE void convolve(const Window<T, Rows>& window, const void* kernel, int outputs, int pixels, const Emit& emit) {
    constexpr int step = std::is_same_v<T, float> ? 1 : 2;
    for (int channel = 0; channel < outputs; channel += 2 * lanes) {
        const T* weights =
            static_cast<const T*>(kernel) + channel / panel * panel * Rows * window.length + channel % panel * step;
        std::array<Pair, tile> sums;
        sums.fill({hn::Zero(Floats()), hn::Zero(Floats())});
#pragma GCC unroll 1
        for (const T* row : window.rows) {
            for (const T* input = row; input != row + window.length; input += step, weights += panel * step) {
#pragma GCC unroll 7
                for (int pixel = 0; pixel < tile; ++pixel) {
                    accumulate(sums[pixel], input + pixel * window.stride, weights);
                }
            }
        }
#pragma GCC unroll 7
        for (int pixel = 0; pixel < tile; ++pixel) {
            if (pixel < pixels) {
                emit(pixel, channel, sums[pixel]);
            }
        }
    }
}

/// A dense block's maps, in planes of `panel` channels, so that a layer appends its own and nothing is concatenated.
struct Maps {
    float* values;
    int rows;
    int columns;
    int channels;

    [[nodiscard]] HWY_INLINE float* at(int row, int column, int channel) const {
        return values + ((channel / panel * rows + row) * columns + column) * panel + channel % panel;
    }
};

/// One evaluation, whose convolutions read numbers of type T.
template <class T>
class Pass {
public:
    Pass(const Trunk& trunk, const Image& image, const Outputs& outputs) {
        // Blocks alternate between two buffers. The first, of 256 channels at a sixteenth of the pixels, is the
        // largest.
        thread_local hwy::AlignedVector<float> memory;
        const std::size_t largest = 16 * static_cast<std::size_t>(image.rows) * image.columns;
        memory.resize(largest + largest / 2);
        Maps maps{memory.data(), image.rows / 4, image.columns / 4, stemChannels};
        stem(trunk.stem, image, maps);
        copy(maps, outputs.fine, nullptr);
        for (std::size_t block = 0; block < trunk.blocks.size(); ++block) {
            ring_.assign(4 * ringRow(maps), T{});
            for (const Layer& layer : trunk.blocks[block]) {
                grow(layer, maps);
                maps.channels += panel;
            }
            if (block < trunk.transitions.size()) {
                const Maps next{memory.data() + (block % 2 == 0 ? largest : 0), maps.rows / 2, maps.columns / 2,
                                maps.channels / 2};
                transition(trunk.transitions[block], maps, next);
                maps = next;
            }
            if (block == 0) {
                copy(maps, outputs.middle, nullptr);
            }
        }
        copy(maps, outputs.coarse, &trunk.lastNorm);
    }

private:
    /// Not a power of two, so that a tile's pixels fall in different sets of the cache.
    static constexpr int tileStride = mostChannels + panel;

    static int ringRow(const Maps& maps) { return (maps.columns + 2 + tile) * bottleneckChannels; }

    static void copy(const Maps& maps, float* to, const Affine* norm) {
        for (int pixel = 0; pixel < maps.rows * maps.columns; ++pixel) {
            for (int channel = 0; channel < maps.channels; channel += 2 * lanes, to += 2 * lanes) {
                const Pair x = load(maps.at(0, pixel, channel));
                store(norm != nullptr ? activate(x, *norm, channel) : x, to);
            }
        }
    }

    /// The 7×7 convolution, whose rows are pooled as they are made.
    static HWY_NOINLINE void stem(const Unit& unit, const Image& image, const Maps& maps) {
        const int width = 3 * (image.columns + 6 + 2 * tile);
        std::vector<T> padded(static_cast<std::size_t>(width) * (image.rows + 6), T{});
        const float* from = image.values;
        for (int row = 0; row < image.rows; ++row) {
            T* to = &padded[(row + 3) * width + 9];
            for (int column = 0; column < image.columns; ++column, from += image.pixelStride) {
                to = std::transform(from, from + 3, to, [](float value) { return hwy::ConvertScalarTo<T>(value); });
            }
        }
        // Nothing is negative after the ReLU, so 0 serves as the pooling's padding.
        const int columns = image.columns / 2;
        std::vector<float> lines(3 * static_cast<std::size_t>(columns + 1) * stemChannels);
        const auto line = [&](int row, int column) {
            return &lines[((row + 3) % 3 * (columns + 1) + column + 1) * stemChannels];
        };
        for (int row = 0; row < image.rows / 2; ++row) {
            for (int column = 0; column < columns; column += tile) {
                Window<T, 7> window{{}, stemRow, 6};
                for (int below = 0; below < 7; ++below) {
                    window.rows[below] = &padded[(2 * row + below) * width + 6 * column];
                }
                convolve(window, unit.kernel, stemChannels, columns - column,
                         [&](int pixel, int channel, const Pair& sum) HWY_ATTR {
                             store(activate(sum, unit.norm, channel), line(row, column + pixel) + channel);
                         });
            }
            for (int column = 0; row % 2 == 1 && column < maps.columns; ++column) {
                for (int channel = 0; channel < stemChannels; channel += lanes) {
                    V most = hn::Zero(Floats());
                    for (int tap = 0; tap < 9; ++tap) {
                        most = hn::Max(most, hn::LoadU(Floats(), line(tap / 3, 2 * column - 1 + tap % 3) + channel));
                    }
                    hn::Store(most, Floats(), maps.at(row / 2, column, channel));
                }
            }
        }
    }

    /// A dense layer. Its bottleneck lives in a ring of three rows and a row of zeros, and so never leaves the cache.
    HWY_NOINLINE void grow(const Layer& layer, const Maps& maps) {
        const auto line = [&](int row, int column) {
            return &ring_[(row < 0 || row == maps.rows ? 3 : row % 3) * ringRow(maps) +
                          (column + 1) * bottleneckChannels];
        };
        for (int row = 0; row <= maps.rows; ++row) {
            for (int column = 0; row < maps.rows && column < maps.columns; column += tile) {
                const int pixels = std::min(tile, maps.columns - column);
                for (int channel = 0; channel < maps.channels; channel += 2 * lanes) {
                    const float* from = maps.at(row, column, channel);
                    for (int pixel = 0; pixel < pixels; ++pixel) {
                        store(activate(load(from + pixel * panel), layer.bottleneck.norm, channel),
                              &tile_[pixel * tileStride + channel]);
                    }
                }
                T* const to = line(row, column);
                convolve(Window<T, 1>{{tile_.data()}, maps.channels, tileStride}, layer.bottleneck.kernel,
                         bottleneckChannels, pixels, [&](int pixel, int channel, const Pair& sum) HWY_ATTR {
                             store(activate(sum, layer.growth.norm, channel),
                                   to + pixel * bottleneckChannels + channel);
                         });
            }
            for (int column = 0; row > 0 && column < maps.columns; column += tile) {
                float* const to = maps.at(row - 1, column, maps.channels);
                convolve(Window<T, 3>{{line(row - 2, column - 1), line(row - 1, column - 1), line(row, column - 1)},
                                      3 * bottleneckChannels,
                                      bottleneckChannels},
                         layer.growth.kernel, panel, maps.columns - column,
                         [&](int pixel, int channel, const Pair& sum)
                             HWY_ATTR { store(sum, to + pixel * panel + channel); });
            }
        }
    }

    /// Pools before the 1×1 convolution, which gives the same for a quarter of the work.
    HWY_NOINLINE void transition(const Unit& unit, const Maps& from, const Maps& to) {
        const V quarter = hn::Set(Floats(), 0.25F);
        for (int row = 0; row < to.rows; ++row) {
            for (int column = 0; column < to.columns; column += tile) {
                const int pixels = std::min(tile, to.columns - column);
                for (int channel = 0; channel < from.channels; channel += 2 * lanes) {
                    for (int pixel = 0; pixel < pixels; ++pixel) {
                        Pair mean{hn::Zero(Floats()), hn::Zero(Floats())};
                        for (int tap = 0; tap < 4; ++tap) {
                            const float* source = from.at(2 * row + tap / 2, 2 * (column + pixel) + tap % 2, channel);
                            const Pair x = activate(load(source), unit.norm, channel);
                            mean = {hn::MulAdd(x.low, quarter, mean.low), hn::MulAdd(x.high, quarter, mean.high)};
                        }
                        store(mean, &tile_[pixel * tileStride + channel]);
                    }
                }
                convolve(Window<T, 1>{{tile_.data()}, from.channels, tileStride}, unit.kernel, to.channels, pixels,
                         [&](int pixel, int channel, const Pair& sum)
                             HWY_ATTR { store(sum, to.at(row, column + pixel, channel)); });
            }
        }
    }

    hwy::AlignedVector<T> tile_ = hwy::AlignedVector<T>(tile * tileStride, T{});
    hwy::AlignedVector<T> ring_;
};

bool multipliesBf16() {
    return HWY_NATIVE_DOT_BF16 != 0;
}

void runTrunk(const Trunk& trunk, const Image& image, const Outputs& outputs) {
#if HWY_NATIVE_DOT_BF16
    if (trunk.bf16) {
        const Pass<hwy::bfloat16_t> pass(trunk, image, outputs);
        return;
    }
#endif
    const Pass<float> pass(trunk, image, outputs);
}

} // namespace kestrel::grasp::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kestrel::grasp::dense {

HWY_EXPORT(multipliesBf16);
HWY_EXPORT(runTrunk);

bool hasBf16() {
    return HWY_DYNAMIC_DISPATCH(multipliesBf16)();
}

void run(const Trunk& trunk, const Image& image, const Outputs& outputs) {
    HWY_DYNAMIC_DISPATCH(runTrunk)(trunk, image, outputs);
}

} // namespace kestrel::grasp::dense
#endif
