// What lies around the robots in a vector's lanes. Highway includes this once for each instruction set, which is why
// its guard toggles.
#if defined(KESTREL_KHEPERA_SURVEY) == defined(HWY_TARGET_TOGGLE)
#ifdef KESTREL_KHEPERA_SURVEY
#undef KESTREL_KHEPERA_SURVEY
#else
#define KESTREL_KHEPERA_SURVEY
#endif

#include "core/navigation/khepera/batch.h"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kestrel::navigation::khepera::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, laneCount>;
using Integers = hn::RebindToSigned<Floats>;
using V = hn::Vec<Floats>;
using Mask = hn::Mask<Floats>;

HWY_INLINE V all(double value) {
    return hn::Set(Floats(), static_cast<float>(value));
}

struct Vector {
    V x;
    V y;

    HWY_INLINE static Vector of(float x, float y) { return {hn::Set(Floats(), x), hn::Set(Floats(), y)}; }
    HWY_INLINE Vector operator+(const Vector& other) const { return {x + other.x, y + other.y}; }
    HWY_INLINE Vector operator-(const Vector& other) const { return {x - other.x, y - other.y}; }
    HWY_INLINE Vector operator*(V factor) const { return {x * factor, y * factor}; }
    [[nodiscard]] HWY_INLINE V dot(const Vector& other) const { return hn::MulAdd(x, other.x, y * other.y); }
    [[nodiscard]] HWY_INLINE V cross(const Vector& other) const { return hn::MulSub(x, other.y, y * other.x); }
    /// In the frame whose x axis is the unit vector `axis`.
    [[nodiscard]] HWY_INLINE Vector seenFrom(const Vector& axis) const { return {axis.dot(*this), axis.cross(*this)}; }
};

/// Each sensor's axis in the robot's frame.
inline const std::array<std::array<float, 2>, sensorCount>& sensorAxes() {
    static const auto axes = [] {
        std::array<std::array<float, 2>, sensorCount> all{};
        for (std::size_t sensor = 0; sensor < sensorCount; ++sensor) {
            const Point axis = direction(sensorAngles[sensor]);
            all[sensor] = {static_cast<float>(axis.x), static_cast<float>(axis.y)};
        }
        return all;
    }();
    return axes;
}

/// A point of the robot's frame in that of a sensor.
HWY_INLINE Vector atSensor(const Vector& point, const std::array<float, 2>& axis) {
    const Vector turned = point.seenFrom(Vector::of(axis[0], axis[1]));
    return {turned.x - all(radius), turned.y};
}

/// Of the outer rays in a sensor's frame.
HWY_INLINE Vector edge() {
    return {all(std::cos(sensorHalfAngle)), all(std::sin(sensorHalfAngle))};
}

/// From a robot to a wall.
HWY_INLINE V squaredDistance(const Vector& from, const Vector& span, V scale) {
    const V share = hn::Clamp(hn::Neg(from.dot(span)) * scale, all(0), all(1));
    const Vector nearest = from + span * share;
    return nearest.dot(nearest);
}

/// Finds which of `count` things are `near` each robot, then calls `visit` with a different one in each lane, so that
/// rays are cast only as often as the most crowded robot needs. `visit` is given the lanes that have a thing, and a
/// function that picks those things' entries from an array.
HWY_INLINE void forEachNear(std::size_t count, const auto& near, const auto& visit) {
    const Integers integers;
    const std::size_t width = hn::Lanes(integers);
    for (std::size_t first = 0; first < count; first += width) {
        auto pending = hn::Zero(integers);
        for (std::size_t index = first; index < std::min(count, first + width); ++index) {
            pending = hn::Or(pending, hn::IfThenElseZero(hn::RebindMask(integers, near(index)),
                                                         hn::Set(integers, 1 << (index - first))));
        }
        for (auto left = pending != hn::Zero(integers); !hn::AllFalse(integers, left);
             left = pending != hn::Zero(integers)) {
            const auto which = hn::IndicesFromVec(
                Floats(), hn::IfThenElseZero(left, hn::HighestSetBitIndex(hn::And(pending, hn::Neg(pending)))));
            visit(hn::RebindMask(Floats(), left), [&](const std::vector<float>& values) HWY_ATTR {
                return hn::TableLookupLanes(hn::LoadU(Floats(), &values[first]), which);
            });
            pending = hn::And(pending, pending - hn::Set(integers, 1));
        }
    }
}

struct Survey {
    /// As in Batch.
    V overlap;
    std::array<V, sensorCount> distances;

    /// The ends are in the robot's frame.
    HWY_INLINE void castOnWall(Mask present, const Vector& from, const Vector& to) {
        const auto& axes = sensorAxes();
        for (std::size_t sensor = 0; sensor < sensorCount; ++sensor) {
            const Vector one = atSensor(from, axes[sensor]);
            const Vector other = atSensor(to, axes[sensor]);
            // A ray meets the wall at area / (the difference of the ends' distances to the left of the ray).
            const V area = one.cross(other);
            const auto steepness = [&](V oneLeft, V otherLeft) HWY_ATTR {
                return hn::IfThenElseZero(oneLeft * otherLeft <= all(0),
                                          hn::Xor(otherLeft - oneLeft, hn::And(area, hn::SignBit(Floats()))));
            };
            const Vector left = edge();
            const Vector right{left.x, hn::Neg(left.y)};
            const V steepest =
                hn::Max(steepness(one.y, other.y), hn::Max(steepness(left.cross(one), left.cross(other)),
                                                           steepness(right.cross(one), right.cross(other))));
            lower(sensor, hn::And(present, steepest > all(0)), hn::Abs(area) / steepest);
            // A wall's end could slip between the rays, so it is seen anywhere in their cone.
            for (const Vector& end : {one, other}) {
                const Vector folded{end.x, hn::Abs(end.y)};
                lower(sensor, hn::And(present, left.cross(folded) < all(0)), hn::Max(end.x, left.dot(folded)));
            }
        }
    }

    HWY_INLINE void castOnObstacle(Mask present, const Vector& center, V size) {
        const auto& axes = sensorAxes();
        for (std::size_t sensor = 0; sensor < sensorCount; ++sensor) {
            const Vector seen = atSensor(center, axes[sensor]);
            // The ray that points most nearly at the centre meets it first.
            const V along = hn::Max(seen.x, edge().dot({seen.x, hn::Abs(seen.y)}));
            const V halfChordSquared = along * along - seen.dot(seen) + size * size;
            lower(sensor, hn::And(present, hn::Min(along, halfChordSquared) > all(0)),
                  hn::Max(along - hn::Sqrt(hn::Abs(halfChordSquared)), all(0)));
            // Nor may a thin post slip between the rays.
            lower(sensor, hn::And(present, edge().cross({seen.x, hn::Abs(seen.y)}) < all(0)),
                  hn::Max(along - size, all(0)));
        }
    }

    HWY_INLINE void lower(std::size_t sensor, Mask hit, V distance) {
        distances[sensor] = hn::IfThenElse(hit, hn::Min(distances[sensor], distance), distances[sensor]);
    }

    HWY_INLINE void touch(Mask present, V squared, V least) {
        overlap = hn::Max(overlap, hn::IfThenElseZero(present, least * least - squared));
    }
};

/// Never inlined, so that one pose gives one result whoever asks.
inline HWY_NOINLINE void survey(const Layout& layout, const Vector& position, const Vector& heading, Survey& result) {
    const Vector here = position;
    constexpr double sight = radius + sensorRange;
    Survey found{.overlap = all(0), .distances{}};
    found.distances.fill(all(sensorRange));
    forEachNear(
        layout.wallCount,
        [&](std::size_t wall) HWY_ATTR {
            const Vector span =
                Vector::of(layout.toX[wall] - layout.fromX[wall], layout.toY[wall] - layout.fromY[wall]);
            return squaredDistance(Vector::of(layout.fromX[wall], layout.fromY[wall]) - here, span,
                                   hn::Set(Floats(), layout.wallScale[wall])) < all(sight * sight);
        },
        [&](Mask present, const auto& pick) HWY_ATTR {
            const Vector from = Vector{pick(layout.fromX), pick(layout.fromY)} - here;
            const Vector to = Vector{pick(layout.toX), pick(layout.toY)} - here;
            found.touch(present, squaredDistance(from, to - from, pick(layout.wallScale)), all(radius));
            found.castOnWall(present, from.seenFrom(heading), to.seenFrom(heading));
        });
    forEachNear(
        layout.obstacleCount,
        [&](std::size_t obstacle) HWY_ATTR {
            const Vector center = Vector::of(layout.centerX[obstacle], layout.centerY[obstacle]) - here;
            const V within = hn::Set(Floats(), layout.obstacleRadius[obstacle]) + all(sight);
            return center.dot(center) < within * within;
        },
        [&](Mask present, const auto& pick) HWY_ATTR {
            const Vector center = Vector{pick(layout.centerX), pick(layout.centerY)} - here;
            const V size = pick(layout.obstacleRadius);
            found.touch(present, center.dot(center), size + all(radius));
            found.castOnObstacle(present, center.seenFrom(heading), size);
        });
    result = found;
}

} // namespace kestrel::navigation::khepera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
