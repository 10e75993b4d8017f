// What lies around the robots in a vector's lanes. Highway includes this once for each instruction set, which is why
// its guard toggles.
#if defined(KESTREL_KHEPERA_SURVEY) == defined(HWY_TARGET_TOGGLE)
#ifdef KESTREL_KHEPERA_SURVEY
#undef KESTREL_KHEPERA_SURVEY
#else
#define KESTREL_KHEPERA_SURVEY
#endif

#include "core/navigation/arena/lanes-inl.h"
#include "core/navigation/khepera/batch.h"

HWY_BEFORE_NAMESPACE();
namespace kestrel::navigation::khepera::HWY_NAMESPACE {

using namespace navigation::HWY_NAMESPACE;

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
HWY_INLINE Pair atSensor(const Pair& point, const std::array<float, 2>& axis) {
    const Pair turned = Pair::of(axis[0], axis[1]).sees(point);
    return {turned.x - real(radius), turned.y};
}

/// Of the outer rays in a sensor's frame.
HWY_INLINE Pair edge() {
    return {real(std::cos(sensorHalfAngle)), real(std::sin(sensorHalfAngle))};
}

/// From a robot to a wall.
HWY_INLINE V squaredDistance(const Pair& from, const Pair& span, V scale) {
    const Pair nearest = towards(from, span, scale);
    return nearest.dot(nearest);
}

/// Finds which of `count` things are `near` each robot, then calls `visit` with a different one in each lane, so that
/// rays are cast only as often as the most crowded robot needs. `visit` is given the lanes that have a thing, and a
/// function that picks those things' entries from an array.
HWY_INLINE void forEachNear(std::size_t count, const auto& near, const auto& visit) {
    const WholeTag integers;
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
                RealTag(), hn::IfThenElseZero(left, hn::HighestSetBitIndex(hn::And(pending, hn::Neg(pending)))));
            visit(hn::RebindMask(RealTag(), left), [&](const std::vector<float>& values) HWY_ATTR {
                return hn::TableLookupLanes(hn::LoadU(RealTag(), &values[first]), which);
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
    HWY_INLINE void castOnWall(Mask present, const Pair& from, const Pair& to) {
        const auto& axes = sensorAxes();
        for (std::size_t sensor = 0; sensor < sensorCount; ++sensor) {
            const Pair one = atSensor(from, axes[sensor]);
            const Pair other = atSensor(to, axes[sensor]);
            // A ray meets the wall at area / (the difference of the ends' distances to the left of the ray).
            const V area = one.cross(other);
            const auto steepness = [&](V oneLeft, V otherLeft) HWY_ATTR {
                return hn::IfThenElseZero(oneLeft * otherLeft <= real(0),
                                          hn::Xor(otherLeft - oneLeft, hn::And(area, hn::SignBit(RealTag()))));
            };
            const Pair left = edge();
            const Pair right{left.x, hn::Neg(left.y)};
            const V steepest =
                hn::Max(steepness(one.y, other.y), hn::Max(steepness(left.cross(one), left.cross(other)),
                                                           steepness(right.cross(one), right.cross(other))));
            lower(sensor, hn::And(present, steepest > real(0)), hn::Abs(area) / steepest);
            // A wall's end could slip between the rays, so it is seen anywhere in their cone.
            for (const Pair& end : {one, other}) {
                const Pair folded{end.x, hn::Abs(end.y)};
                lower(sensor, hn::And(present, left.cross(folded) < real(0)), hn::Max(end.x, left.dot(folded)));
            }
        }
    }

    HWY_INLINE void castOnObstacle(Mask present, const Pair& center, V size) {
        const auto& axes = sensorAxes();
        for (std::size_t sensor = 0; sensor < sensorCount; ++sensor) {
            const Pair seen = atSensor(center, axes[sensor]);
            // The ray that points most nearly at the centre meets it first.
            const V along = hn::Max(seen.x, edge().dot({seen.x, hn::Abs(seen.y)}));
            const V halfChordSquared = along * along - seen.dot(seen) + size * size;
            lower(sensor, hn::And(present, hn::Min(along, halfChordSquared) > real(0)),
                  hn::Max(along - hn::Sqrt(hn::Abs(halfChordSquared)), real(0)));
            // Nor may a thin post slip between the rays.
            lower(sensor, hn::And(present, edge().cross({seen.x, hn::Abs(seen.y)}) < real(0)),
                  hn::Max(along - size, real(0)));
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
inline HWY_NOINLINE void survey(const Layout& layout, const Pair& position, const Pair& heading, Survey& result) {
    const Pair here = position;
    constexpr double sight = radius + sensorRange;
    Survey found{.overlap = real(0), .distances{}};
    found.distances.fill(real(sensorRange));
    forEachNear(
        layout.wallCount,
        [&](std::size_t wall) HWY_ATTR {
            const Pair span = Pair::of(layout.toX[wall] - layout.fromX[wall], layout.toY[wall] - layout.fromY[wall]);
            return squaredDistance(Pair::of(layout.fromX[wall], layout.fromY[wall]) - here, span,
                                   hn::Set(RealTag(), layout.wallScale[wall])) < real(sight * sight);
        },
        [&](Mask present, const auto& pick) HWY_ATTR {
            const Pair from = Pair{pick(layout.fromX), pick(layout.fromY)} - here;
            const Pair to = Pair{pick(layout.toX), pick(layout.toY)} - here;
            found.touch(present, squaredDistance(from, to - from, pick(layout.wallScale)), real(radius));
            found.castOnWall(present, heading.sees(from), heading.sees(to));
        });
    forEachNear(
        layout.obstacleCount,
        [&](std::size_t obstacle) HWY_ATTR {
            const Pair center = Pair::of(layout.centerX[obstacle], layout.centerY[obstacle]) - here;
            const V within = hn::Set(RealTag(), layout.obstacleRadius[obstacle]) + real(sight);
            return center.dot(center) < within * within;
        },
        [&](Mask present, const auto& pick) HWY_ATTR {
            const Pair center = Pair{pick(layout.centerX), pick(layout.centerY)} - here;
            const V size = pick(layout.obstacleRadius);
            found.touch(present, center.dot(center), size + real(radius));
            found.castOnObstacle(present, heading.sees(center), size);
        });
    result = found;
}

} // namespace kestrel::navigation::khepera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
