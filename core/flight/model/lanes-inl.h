// Rigid bodies and model steps, with one rollout in each vector lane. Highway includes this once for each instruction
// set, which is why its guard toggles.
#if defined(KESTREL_FLIGHT_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef KESTREL_FLIGHT_LANES
#undef KESTREL_FLIGHT_LANES
#else
#define KESTREL_FLIGHT_LANES
#endif

#include "core/flight/model/rollout.h"

#include <hwy/highway.h>
// After highway.h.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace kestrel::flight::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class V>
HWY_INLINE V all(float value) {
    return hn::Set(hn::DFromV<V>(), value);
}

/// The part of a Lane from `offset` on.
template <class V>
HWY_INLINE V load(const Lane& lane, std::size_t offset) {
    return hn::Load(hn::DFromV<V>(), lane.data() + offset);
}

template <class V>
HWY_INLINE void store(V value, Lane& lane, std::size_t offset) {
    hn::Store(value, hn::DFromV<V>(), lane.data() + offset);
}

template <class V, std::size_t Size>
HWY_INLINE std::array<V, Size> loadAll(const std::array<Lane, Size>& lanes, std::size_t offset) {
    std::array<V, Size> values;
    for (std::size_t index = 0; index < Size; ++index) {
        values[index] = load<V>(lanes[index], offset);
    }
    return values;
}

template <class V, std::size_t Size>
HWY_INLINE void storeAll(const std::array<V, Size>& values, std::array<Lane, Size>& lanes, std::size_t offset) {
    for (std::size_t index = 0; index < Size; ++index) {
        store(values[index], lanes[index], offset);
    }
}

template <class V>
HWY_INLINE V limited(V value, float limit) {
    return hn::Min(hn::Max(value, all<V>(-limit)), all<V>(limit));
}

template <class V>
struct Triple {
    V x;
    V y;
    V z;

    HWY_INLINE static Triple zero() { return {all<V>(0), all<V>(0), all<V>(0)}; }
    HWY_INLINE static Triple from(const V* values) { return {values[0], values[1], values[2]}; }
    HWY_INLINE static Triple from(const Lane* lanes, std::size_t offset) {
        return {load<V>(lanes[0], offset), load<V>(lanes[1], offset), load<V>(lanes[2], offset)};
    }
    HWY_INLINE void to(V* values) const {
        values[0] = x;
        values[1] = y;
        values[2] = z;
    }
    HWY_INLINE void to(Lane* lanes, std::size_t offset) const {
        store(x, lanes[0], offset);
        store(y, lanes[1], offset);
        store(z, lanes[2], offset);
    }

    HWY_INLINE Triple operator+(const Triple& other) const { return {x + other.x, y + other.y, z + other.z}; }
    HWY_INLINE Triple operator-(const Triple& other) const { return {x - other.x, y - other.y, z - other.z}; }
    HWY_INLINE Triple operator*(V factor) const { return {x * factor, y * factor, z * factor}; }
    [[nodiscard]] HWY_INLINE V dot(const Triple& other) const { return x * other.x + y * other.y + z * other.z; }
    [[nodiscard]] HWY_INLINE Triple cross(const Triple& other) const {
        return {y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x};
    }
    [[nodiscard]] HWY_INLINE Triple within(float limit) const {
        return {limited(x, limit), limited(y, limit), limited(z, limit)};
    }
};

/// A unit quaternion from body to world.
template <class V>
struct Attitude {
    V w;
    Triple<V> v;

    [[nodiscard]] HWY_INLINE Triple<V> toWorld(const Triple<V>& body) const {
        const Triple<V> twice = (v + v).cross(body);
        return body + twice * w + v.cross(twice);
    }
    [[nodiscard]] HWY_INLINE Triple<V> toBody(const Triple<V>& world) const {
        const Triple<V> twice = (v + v).cross(world);
        return world - twice * w + v.cross(twice);
    }
    /// The direction of gravity in the body frame.
    [[nodiscard]] HWY_INLINE Triple<V> down() const {
        const Triple<V> twice = v + v;
        return {twice.x * v.z - twice.y * w, twice.y * v.z + twice.x * w, all<V>(1) - twice.x * v.x - twice.y * v.y};
    }
    /// After a small rotation about the body's axes.
    [[nodiscard]] HWY_INLINE Attitude turned(const Triple<V>& rotation) const {
        const Triple<V> tangent = rotation * (all<V>(0.5F) + all<V>(1.F / 24) * rotation.dot(rotation));
        const V real = w - v.dot(tangent);
        const Triple<V> imaginary = v + tangent * w + v.cross(tangent);
        const V scale = all<V>(1) / hn::Sqrt(real * real + imaginary.dot(imaginary));
        return {real * scale, imaginary * scale};
    }
};

/// A State in each lane.
template <class V>
struct Body {
    Triple<V> position;
    Attitude<V> attitude;
    Triple<V> velocity;
    Triple<V> rates;

    HWY_INLINE static Body from(const StateLanes& state, std::size_t offset) {
        return {Triple<V>::from(state.data(), offset),
                {load<V>(state[3], offset), Triple<V>::from(&state[4], offset)},
                Triple<V>::from(&state[7], offset),
                Triple<V>::from(&state[10], offset)};
    }
    HWY_INLINE void to(StateLanes& state, std::size_t offset) const {
        position.to(state.data(), offset);
        store(attitude.w, state[3], offset);
        attitude.v.to(&state[4], offset);
        velocity.to(&state[7], offset);
        rates.to(&state[10], offset);
    }
};

template <class V>
using FeatureLanes = std::array<V, feature::most>;
template <class V>
using OutputLanes = std::array<V, output::count>;

/// Sets the features that come from the state.
template <class V>
HWY_INLINE void observe(const Body<V>& body, FeatureLanes<V>& features) {
    body.attitude.toBody(body.velocity).to(&features[feature::velocity]);
    body.rates.to(&features[feature::rates]);
    body.attitude.down().to(&features[feature::down]);
}

/// Six outputs of one cell, whose first coefficient is given.
template <class V>
HWY_INLINE std::array<V, 6> sixOutputs(const float* coefficients, const FeatureLanes<V>& features, int width) {
    std::array<V, 6> sums{all<V>(0), all<V>(0), all<V>(0), all<V>(0), all<V>(0), all<V>(0)};
    for (int column = 0; column < width; ++column, coefficients += output::count) {
        HWY_UNROLL(6)
        for (int row = 0; row < 6; ++row) {
            sums[row] = hn::MulAdd(all<V>(coefficients[row]), features[column], sums[row]);
        }
    }
    return sums;
}

/// As Dynamics::respond.
template <class V>
HWY_INLINE OutputLanes<V> respond(const Stepper& model, const FeatureLanes<V>& features) {
    std::array<V, mostCells> weights;
    weights[0] = all<V>(1);
    V total = all<V>(1);
    if (model.cells.size() > 1) {
        V highest = all<V>(-1e30F);
        for (std::size_t cell = 0; cell < model.cells.size(); ++cell) {
            weights[cell] = all<V>(0);
            for (std::size_t column = 0; column < feature::hidden; ++column) {
                weights[cell] += all<V>(model.gate[cell * feature::hidden + column]) * features[column];
            }
            highest = hn::Max(highest, weights[cell]);
        }
        total = all<V>(0);
        for (std::size_t cell = 0; cell < model.cells.size(); ++cell) {
            weights[cell] = hn::Exp(hn::DFromV<V>(), hn::Max(weights[cell] - highest, all<V>(-30)));
            total += weights[cell];
        }
        total = all<V>(1) / total;
    }
    OutputLanes<V> outputs;
    for (int row = 0; row < 6; ++row) {
        outputs[row] = all<V>(0);
        outputs[output::dynamic + row] = model.kinematic ? features[row] : all<V>(0);
    }
    for (std::size_t cell = 0; cell < model.cells.size(); ++cell) {
        for (int first = 0; first < (model.kinematic ? output::dynamic : output::count); first += 6) {
            const std::array<V, 6> own = sixOutputs(model.cells[cell] + first, features, model.width);
            HWY_UNROLL(6)
            for (int row = 0; row < 6; ++row) {
                outputs[first + row] += weights[cell] * total * own[row];
            }
        }
    }
    return outputs;
}

/// In m/s and rad/s. A model that gets there has diverged.
constexpr float fastest = 1000;

/// As Basis::advanced and Basis::delay. Speeds are limited, so that an unstable model stays finite.
template <class V>
HWY_INLINE void advance(const Stepper& model, OutputLanes<V> outputs, Body<V>& body, FeatureLanes<V>& features) {
    HWY_UNROLL(6)
    for (int row = 0; row < 6; ++row) {
        outputs[output::dynamic + row] += all<V>(model.prompt[row]) * outputs[row];
    }
    const auto change = [&](int first) HWY_ATTR { return Triple<V>::from(&outputs[first]) * all<V>(model.period); };
    body.position = body.position + body.attitude.toWorld(change(output::displacement));
    body.velocity = (body.velocity + body.attitude.toWorld(change(output::acceleration))).within(fastest);
    body.rates = (body.rates + change(output::angularAcceleration)).within(fastest);
    body.attitude = body.attitude.turned(change(output::rotation).within(3));

    V* hidden = &features[feature::hidden];
    for (const float pace : model.paces) {
        HWY_UNROLL(7)
        for (int copy = 0; copy < feature::perHidden; ++copy) {
            const V input = features[copy < 4 ? feature::controls + copy : feature::rates + copy - 4];
            hidden[copy] += all<V>(pace) * (input - hidden[copy]);
        }
        hidden += feature::perHidden;
    }
}

} // namespace kestrel::flight::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
