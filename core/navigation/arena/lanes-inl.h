// Plane geometry with one robot in each vector lane. Highway includes this once for each instruction set, which is why
// its guard toggles.
#if defined(KESTREL_NAVIGATION_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef KESTREL_NAVIGATION_LANES
#undef KESTREL_NAVIGATION_LANES
#else
#define KESTREL_NAVIGATION_LANES
#endif

#include "core/navigation/arena/lanes.h"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kestrel::navigation::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using RealTag = hn::CappedTag<float, laneCount>;
using WholeTag = hn::RebindToSigned<RealTag>;
using V = hn::Vec<RealTag>;
using W = hn::Vec<WholeTag>;
using Mask = hn::Mask<RealTag>;

HWY_INLINE V real(double value) {
    return hn::Set(RealTag(), static_cast<float>(value));
}

HWY_INLINE W whole(std::int32_t value) {
    return hn::Set(WholeTag(), value);
}

struct Pair {
    V x;
    V y;

    HWY_INLINE static Pair of(float x, float y) { return {real(x), real(y)}; }
    HWY_INLINE Pair operator+(const Pair& other) const { return {x + other.x, y + other.y}; }
    HWY_INLINE Pair operator-(const Pair& other) const { return {x - other.x, y - other.y}; }
    HWY_INLINE Pair operator*(V factor) const { return {x * factor, y * factor}; }
    [[nodiscard]] HWY_INLINE V dot(const Pair& other) const { return hn::MulAdd(x, other.x, y * other.y); }
    [[nodiscard]] HWY_INLINE V cross(const Pair& other) const { return hn::MulSub(x, other.y, y * other.x); }
    /// Of a unit heading: `other` as (ahead, to the left).
    [[nodiscard]] HWY_INLINE Pair sees(const Pair& other) const { return {dot(other), cross(other)}; }
};

/// From a robot to the nearest point of a segment that starts at `offset` from it. `inverseSquare` is one over the
/// squared length of `along`, or 0.
HWY_INLINE Pair towards(const Pair& offset, const Pair& along, V inverseSquare) {
    return offset + along * hn::Clamp(hn::Neg(offset.dot(along) * inverseSquare), real(0), real(1));
}

} // namespace kestrel::navigation::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
