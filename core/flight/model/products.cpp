#include "core/flight/model/products.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/flight/model/products.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kestrel::flight::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// In tiles of four columns by two vectors, whose sums stay in registers.
inline void outerProducts(const double* rows, std::size_t width, std::size_t columns, std::span<const double> weights,
                          double* sums) {
    const hn::CappedTag<double, blockPadding / 2> tag;
    const std::size_t lanes = hn::Lanes(tag);
    for (std::size_t one = 0; one < columns; one += 4) {
        for (std::size_t other = 0; other < one + 4; other += 2 * lanes) {
            const auto place = [&](std::size_t index) {
                return sums + (one + index / 2) * width + other + index % 2 * lanes;
            };
            std::array<hn::Vec<decltype(tag)>, 8> tile;
            HWY_UNROLL(8)
            for (std::size_t index = 0; index < 8; ++index) {
                tile[index] = hn::LoadU(tag, place(index));
            }
            const double* row = rows;
            for (const double weight : weights) {
                const auto left = hn::Mul(hn::Set(tag, weight), hn::LoadU(tag, row + other));
                const auto right = hn::Mul(hn::Set(tag, weight), hn::LoadU(tag, row + other + lanes));
                HWY_UNROLL(8)
                for (std::size_t index = 0; index < 8; ++index) {
                    tile[index] =
                        hn::MulAdd(hn::Set(tag, row[one + index / 2]), index % 2 == 0 ? left : right, tile[index]);
                }
                row += width;
            }
            HWY_UNROLL(8)
            for (std::size_t index = 0; index < 8; ++index) {
                hn::StoreU(tile[index], tag, place(index));
            }
        }
    }
}

/// Takes `Count` vectors of results at a time from `first` on, for as long as they fit. Returns where it stopped.
template <std::size_t Count, class Tag, class T>
std::size_t correlateTiles(Tag tag, std::size_t first, std::span<const T> weights, const T* input, std::size_t stride,
                           std::span<T> results) {
    const std::size_t lanes = hn::Lanes(tag);
    for (; first + Count * lanes <= results.size(); first += Count * lanes) {
        std::array<hn::Vec<Tag>, Count> tile;
        HWY_UNROLL(8)
        for (std::size_t index = 0; index < Count; ++index) {
            tile[index] = hn::LoadU(tag, &results[first + index * lanes]);
        }
        for (std::size_t k = 0; k < weights.size(); ++k) {
            HWY_UNROLL(8)
            for (std::size_t index = 0; index < Count; ++index) {
                tile[index] = hn::MulAdd(hn::Set(tag, weights[k]),
                                         hn::LoadU(tag, input + first + k * stride + index * lanes), tile[index]);
            }
        }
        HWY_UNROLL(8)
        for (std::size_t index = 0; index < Count; ++index) {
            hn::StoreU(tile[index], tag, &results[first + index * lanes]);
        }
    }
    return first;
}

template <class T>
void correlate(std::span<const T> weights, const T* input, std::size_t stride, std::span<T> results) {
    std::size_t done = correlateTiles<8>(hn::ScalableTag<T>(), 0, weights, input, stride, results);
    done = correlateTiles<2>(hn::ScalableTag<T>(), done, weights, input, stride, results);
    correlateTiles<1>(hn::CappedTag<T, 1>(), done, weights, input, stride, results);
}

} // namespace kestrel::flight::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kestrel::flight {

HWY_EXPORT(outerProducts);

void addOuterProducts(const RowBlock& rows, Eigen::Index columns, std::span<const double> weights,
                      Eigen::MatrixXd& sums) {
    HWY_DYNAMIC_DISPATCH(outerProducts)(rows.data(), rows.cols(), columns, weights, sums.data());
}

void addCorrelation(std::span<const float> weights, const float* input, std::size_t stride, std::span<float> results) {
    HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(correlate<float>)(weights, input, stride, results);
}

void addCorrelation(std::span<const double> weights, const double* input, std::size_t stride,
                    std::span<double> results) {
    HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(correlate<double>)(weights, input, stride, results);
}

} // namespace kestrel::flight
#endif
