#include "core/navigation/khepera/batch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/navigation/khepera/batch.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include "core/navigation/khepera/survey-inl.h"

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace kestrel::navigation::khepera::HWY_NAMESPACE {

using Words = hn::RebindToUnsigned<RealTag>;

/// The lanes of a batch that one vector holds.
class Robots {
public:
    Robots(const Layout& layout, const Conditions& conditions, Batch& batch, std::size_t offset)
        : layout_(layout), conditions_(conditions), batch_(batch), offset_(offset) {}

    HWY_INLINE void look() {
        Survey seen{};
        survey(layout_, {get(batch_.x), get(batch_.y)}, {get(batch_.cosine), get(batch_.sine)}, seen);
        sense(seen);
    }

    HWY_INLINE void step() {
        hn::Store(key() + hn::Set(Words(), channelCount * keyStride), Words(), &batch_.noiseKey[offset_]);
        think();
        move();
        score();
    }

private:
    static constexpr std::uint32_t channelCount = sensorCount + 2;
    static constexpr std::uint32_t keyStride = 0x9E3779B9;

    [[nodiscard]] HWY_INLINE V get(const Lane& lane) const { return hn::Load(RealTag(), &lane[offset_]); }
    HWY_INLINE void set(Lane& lane, V value) const { hn::Store(value, RealTag(), &lane[offset_]); }
    HWY_INLINE void add(Lane& lane, V value) const { set(lane, get(lane) + value); }
    [[nodiscard]] HWY_INLINE hn::Vec<Words> key() const { return hn::Load(Words(), &batch_.noiseKey[offset_]); }

    /// Nearly normal, as the sum of a hash's four bytes, with mean 0.
    [[nodiscard]] HWY_INLINE V noise(std::uint32_t channel, float deviation) const {
        const Words words;
        auto bits = key() + hn::Set(words, channel * keyStride);
        bits = hn::Xor(bits, hn::ShiftRight<16>(bits)) * hn::Set(words, 0x85EBCA6BU);
        bits = hn::Xor(bits, hn::ShiftRight<13>(bits)) * hn::Set(words, 0xC2B2AE35U);
        bits = hn::Xor(bits, hn::ShiftRight<16>(bits));
        const auto sum = hn::SumsOf4(hn::BitCast(hn::Repartition<std::uint8_t, Words>(), bits));
        constexpr float mean = 510;
        constexpr float spread = 147.8F;
        return (hn::ConvertTo(RealTag(), hn::BitCast(WholeTag(), sum)) - real(mean)) *
               hn::Set(RealTag(), deviation / spread);
    }

    HWY_INLINE void think() {
        const std::array<V, 2> before{get(batch_.activations[0]), get(batch_.activations[1])};
        for (std::size_t wheel = 0; wheel < 2; ++wheel) {
            const auto& weights = batch_.weights[wheel];
            V sum = get(weights[input::bias]);
            for (std::size_t other = 0; other < 2; ++other) {
                sum = hn::MulAdd(get(weights[input::feedback + other]), before[other], sum);
            }
            for (std::size_t sensor = 0; sensor < sensorCount; ++sensor) {
                sum = hn::MulAdd(get(weights[sensor]), get(batch_.readings[sensor]), sum);
            }
            const V activation = hn::Clamp(sum, real(-1), real(1));
            const V error = noise(sensorCount + wheel, conditions_.noise.motor);
            set(batch_.activations[wheel], activation);
            set(batch_.speeds[wheel], hn::Clamp(hn::MulAdd(activation, error, activation), real(-1), real(1)));
        }
    }

    /// Along an arc. A robot that would end up in something only turns.
    HWY_INLINE void move() {
        const V left = get(batch_.speeds[0]);
        const V right = get(batch_.speeds[1]);
        // Half of the turn is at most 0.16 rad, so these series are exact to a float.
        const V half = (right - left) * real(topSpeed * period / wheelBase / 2);
        const V squared = half * half;
        const V sinc = real(1) - squared * (real(1. / 6) - squared * real(1. / 120));
        const Pair back{real(1) - squared * (real(0.5) - squared * real(1. / 24)), hn::Neg(half * sinc)};
        const Pair chord = back.sees({get(batch_.cosine), get(batch_.sine)});
        const Pair turned = back.sees(chord);
        const Pair heading = turned * (real(1.5) - real(0.5) * turned.dot(turned));
        const Pair from{get(batch_.x), get(batch_.y)};
        Pair to = from + chord * ((left + right) * sinc * real(topSpeed * period / 2));

        Survey seen;
        survey(layout_, to, heading, seen);
        const Mask blocked = seen.overlap > get(batch_.overlap);
        if (!hn::AllFalse(RealTag(), blocked)) {
            to = {hn::IfThenElse(blocked, from.x, to.x), hn::IfThenElse(blocked, from.y, to.y)};
            survey(layout_, to, heading, seen);
        }
        add(batch_.collisions, hn::IfThenElseZero(blocked, real(1) - get(batch_.touching)));
        set(batch_.touching, hn::IfThenElseZero(blocked, real(1)));
        set(batch_.x, to.x);
        set(batch_.y, to.y);
        set(batch_.cosine, heading.x);
        set(batch_.sine, heading.y);
        sense(seen);
        if (layout_.island) {
            // The bearing jumps by a turn where the robot passes to the left of the island.
            const auto below = [&](V y) HWY_ATTR { return hn::IfThenElseZero(y < real(layout_.island->y), real(1)); };
            add(batch_.winding, hn::IfThenElseZero(to.x < real(layout_.island->x), below(to.y) - below(from.y)));
        }
    }

    /// Never inlined, as `survey`.
    HWY_NOINLINE void sense(const Survey& seen) {
        set(batch_.overlap, seen.overlap);
        for (std::size_t sensor = 0; sensor < sensorCount; ++sensor) {
            const V distance = seen.distances[sensor] * get(batch_.shortSight[sensor]);
            V response = real(1);
            HWY_UNROLL(8)
            for (std::size_t knot = 1; knot < responseCurve.size(); ++knot) {
                const Point from = responseCurve[knot - 1];
                const Point span = responseCurve[knot] - from;
                response = hn::MulAdd(hn::Clamp(distance - real(from.x), real(0), real(span.x)), real(span.y / span.x),
                                      response);
            }
            response = hn::IfThenElseZero(seen.distances[sensor] < real(sensorRange), response);
            set(batch_.distances[sensor], seen.distances[sensor]);
            set(batch_.readings[sensor],
                hn::Clamp(response + noise(sensor, conditions_.noise.sensor), real(0), real(1)));
        }
    }

    HWY_INLINE static V power(V term, float exponent) {
        if (exponent == 1 || exponent == 0) {
            return exponent == 1 ? term : real(1);
        }
        const V logarithm = hn::Log(RealTag(), hn::Max(term, real(1e-30))) * hn::Set(RealTag(), exponent);
        return hn::IfThenElseZero(term > real(0), hn::Exp(RealTag(), hn::Max(logarithm, real(-25))));
    }

    HWY_INLINE void score() {
        const V left = get(batch_.speeds[0]);
        const V right = get(batch_.speeds[1]);
        V highest = real(0);
        for (const Lane& reading : batch_.readings) {
            highest = hn::Max(highest, get(reading));
        }
        const std::array<V, 3> terms{(hn::Abs(left) + hn::Abs(right)) * real(0.5),
                                     real(1) - hn::Sqrt(hn::AbsDiff(left, right) * real(0.5)), real(1) - highest};
        for (std::size_t term = 0; term < terms.size(); ++term) {
            set(batch_.terms[term], terms[term]);
            add(batch_.termSums[term], terms[term]);
        }
        const Terms& exponents = conditions_.exponents;
        const V fitness = power(terms[0], exponents.speed) * power(terms[1], exponents.straightness) *
                          power(terms[2], exponents.clearance);
        set(batch_.fitness, fitness);
        add(batch_.fitnessSum, fitness);
        add(batch_.steps, real(1));

        const Mask unharmed = get(batch_.collisions) == real(0);
        const V velocity = hn::IfThenElseZero(unharmed, (left + right) * real(0.5));
        add(batch_.travel, hn::Abs(velocity));
        add(batch_.forwardTravel, hn::Max(velocity, real(0)));
        add(batch_.cleanSum, hn::IfThenElseZero(unharmed, hn::CopySign(fitness, velocity)));
    }

    const Layout& layout_;
    const Conditions& conditions_;
    Batch& batch_;
    std::size_t offset_;
};

inline void lookLanes(const Layout& layout, const Conditions& conditions, Batch& batch) {
    for (std::size_t offset = 0; offset < laneCount; offset += hn::Lanes(RealTag())) {
        Robots(layout, conditions, batch, offset).look();
    }
}

inline void driveLanes(const Layout& layout, const Conditions& conditions, Batch& batch, int steps) {
    for (int step = 0; step < steps; ++step) {
        for (std::size_t offset = 0; offset < laneCount; offset += hn::Lanes(RealTag())) {
            Robots(layout, conditions, batch, offset).step();
        }
    }
}

} // namespace kestrel::navigation::khepera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kestrel::navigation::khepera {

HWY_EXPORT(lookLanes);
HWY_EXPORT(driveLanes);

Layout::Layout(const Arena& arena, std::optional<Point> around)
    : wallCount(arena.walls.size()), obstacleCount(arena.obstacles.size()), island(around) {
    for (const auto& [from, to] : arena.walls) {
        const double squared = (to - from).dot(to - from);
        fromX.push_back(static_cast<float>(from.x));
        fromY.push_back(static_cast<float>(from.y));
        toX.push_back(static_cast<float>(to.x));
        toY.push_back(static_cast<float>(to.y));
        wallScale.push_back(squared > 1e-12 ? static_cast<float>(1 / squared) : 0);
    }
    for (const auto& [center, size] : arena.obstacles) {
        centerX.push_back(static_cast<float>(center.x));
        centerY.push_back(static_cast<float>(center.y));
        obstacleRadius.push_back(static_cast<float>(size));
    }
    for (auto* values : {&fromX, &fromY, &toX, &toY, &wallScale, &centerX, &centerY, &obstacleRadius}) {
        values->resize(values->size() + laneCount);
    }
}

void look(const Layout& layout, const Conditions& conditions, Batch& batch) {
    HWY_DYNAMIC_DISPATCH(lookLanes)(layout, conditions, batch);
}

void drive(const Layout& layout, const Conditions& conditions, Batch& batch, int steps) {
    HWY_DYNAMIC_DISPATCH(driveLanes)(layout, conditions, batch, steps);
}

} // namespace kestrel::navigation::khepera
#endif
