// A policy's step and its cost, with one flight in each vector lane. Highway includes this once for each instruction
// set, which is why its guard toggles. export_c.cpp writes the same policy in C.
#if defined(KESTREL_FLIGHT_STEERING) == defined(HWY_TARGET_TOGGLE)
#ifdef KESTREL_FLIGHT_STEERING
#undef KESTREL_FLIGHT_STEERING
#else
#define KESTREL_FLIGHT_STEERING
#endif

#include "core/flight/control/closed_loop.h"
#include "core/flight/model/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kestrel::flight::HWY_NAMESPACE {

template <class V>
using Signals = std::array<V, signal::most>;
template <class V>
using Four = std::array<V, 4>;

/// Twice the sine of half the turn from a heading, given by the cosine and sine of its half, to the body's.
template <class V>
HWY_INLINE V headingError(const Attitude<V>& attitude, V cosine, V sine) {
    const V error = attitude.v.z * cosine - attitude.w * sine;
    return hn::CopySign(all<V>(2), attitude.w * cosine + attitude.v.z * sine) * error;
}

/// Sets the errors and the course's signals, and moves the progress on. Returns the seconds of course that this gains.
template <class V>
HWY_INLINE V guide(const Policy& policy, const Body<V>& body, const FeatureLanes<V>& features, V& progress, V end,
                   Signals<V>& signals) {
    const hn::DFromV<V> tag;
    const Route& route = policy.route;
    const V period = all<V>(static_cast<float>(policy.rigging.period));
    V* errors = &signals[signal::errors];
    Triple<V> offset = body.position;
    Triple<V>::from(&features[feature::velocity]).to(&errors[3]);
    errors[6] = features[feature::down + 1] - all<V>(policy.rigging.lean[1]);
    errors[7] = all<V>(policy.rigging.lean[0]) - features[feature::down];
    errors[8] = headingError(body.attitude, all<V>(1), all<V>(0));
    body.rates.to(&errors[9]);
    V gained = all<V>(0);
    if (route.guidance != Guidance::Hover) {
        const auto nearest = hn::NearestInt(progress);
        const V since = (progress - hn::ConvertTo(tag, nearest)) * all<V>(knot::period);
        std::array<V, knot::size> at;
        for (int index = 0; index < knot::size; ++index) {
            at[index] = hn::GatherIndex(tag, route.knots.front().data() + index, hn::ShiftLeft<4>(nearest));
        }
        const auto acceleration = Triple<V>::from(&at[knot::acceleration]);
        const auto velocity = Triple<V>::from(&at[knot::velocity]) + acceleration * since;
        const V turnRate = at[knot::turnRate] + at[knot::turnAcceleration] * since;
        offset = offset - Triple<V>::from(&at[knot::position]) - velocity * since;
        errors[8] = headingError(body.attitude, at[knot::heading], at[knot::heading + 1]) - turnRate * since;
        gained = period;
        if (route.guidance == Guidance::Follow) {
            const V turning = turnRate * all<V>(headingReach * headingReach);
            const V lead = (offset.dot(velocity) + errors[8] * turning) /
                           (velocity.dot(velocity) + turnRate * turning + all<V>(route.slow));

            gained = period * hn::Min(hn::Max(all<V>(1) + all<V>(catchingUp) * lead, all<V>(0)), all<V>(2));
            const Triple<V> wanted = body.attitude.toBody(velocity);
            (Triple<V>::from(&errors[3]) - wanted).to(&errors[3]);
            errors[11] -= turnRate;
            wanted.to(&signals[signal::course]);
            body.attitude.toBody(acceleration).to(&signals[signal::course + 3]);
            body.attitude.toBody(Triple<V>::from(&at[knot::ahead])).to(&signals[signal::course + 6]);
            signals[signal::course + 9] = turnRate;
            signals[signal::course + 10] = at[knot::turnAcceleration];
        }
        progress = hn::Min(progress + gained * all<V>(1 / knot::period), end);
    }
    body.attitude.toBody(offset).to(errors);
    return gained;
}

/// A Padé approximant, within 1e-4.
template <class V>
HWY_INLINE V tanhOf(V value) {
    const V x = limited(value, 4.97F);
    const V square = x * x;
    return x * (all<V>(135135) + square * (all<V>(17325) + square * (all<V>(378) + square))) /
           (all<V>(135135) + square * (all<V>(62370) + square * (all<V>(3150) + square * all<V>(28))));
}

template <class V>
HWY_INLINE V rowTimes(const std::array<float, 16>& matrix, std::size_t row, const Four<V>& vector) {
    const float* own = &matrix[4 * row];
    return all<V>(own[0]) * vector[0] + all<V>(own[1]) * vector[1] + all<V>(own[2]) * vector[2] +
           all<V>(own[3]) * vector[3];
}

/// PolicyMemory in registers.
template <class V>
struct Memory {
    V progress;
    V end;
    V started;
    std::array<V, signal::errorCount> errors;
    Four<V> controls;

    HWY_INLINE Memory(const PolicyMemory& memory, std::size_t offset)
        : progress(load<V>(memory.progress, offset)), end(load<V>(memory.end, offset)),
          started(load<V>(memory.started, offset)), errors(loadAll<V>(memory.errors, offset)),
          controls(loadAll<V>(memory.controls, offset)) {}
    HWY_INLINE void to(PolicyMemory& memory, std::size_t offset) const {
        store(progress, memory.progress, offset);
        store(started, memory.started, offset);
        storeAll(errors, memory.errors, offset);
        storeAll(controls, memory.controls, offset);
    }
};

template <class V>
HWY_INLINE Signals<V> blankSignals() {
    Signals<V> signals;
    signals[signal::one] = all<V>(1);
    for (int index = signal::course; index < signal::inputs; ++index) {
        signals[index] = all<V>(0);
    }
    return signals;
}

/// From the errors as they were measured to the next controls, which it leaves in `memory`.
template <class V>
HWY_INLINE void steer(const Policy& policy, const float* weight, Signals<V>& signals, Memory<V>& memory) {
    const Rigging& rigging = policy.rigging;
    const V perTenth = memory.started * all<V>(static_cast<float>(0.1 / rigging.period));
    HWY_UNROLL(12)
    for (int index = 0; index < signal::errorCount; ++index) {
        V& error = signals[signal::errors + index];
        error = index < 3 ? limited(error, farthestError) : error;
        signals[signal::changes + index] = (error - memory.errors[index]) * perTenth;
        memory.errors[index] = error;
    }
    memory.started = all<V>(1);
    Four<V> four;
    for (std::size_t control = 0; control < 4; ++control) {
        four[control] = memory.controls[control] - all<V>(rigging.trim[control]);
    }
    for (std::size_t control = 0; control < 4; ++control) {
        signals[signal::lastControls + control] = rowTimes(rigging.unmixer, control, four);
    }
    V* value = &signals[signal::inputs];
    for (const Node& node : policy.network.nodes) {
        V sum = all<V>(0);
        for (const int source : node.sources) {
            sum = hn::MulAdd(all<V>(*weight++), signals[source], sum);
        }
        *value++ = node.activation == Activation::Tanh ? tanhOf(sum) : sum;
    }
    for (std::size_t control = 0; control < 4; ++control) {
        four[control] = signals[policy.network.outputs[control]];
    }
    for (std::size_t control = 0; control < 4; ++control) {
        const V wanted = all<V>(rigging.trim[control]) + rowTimes(rigging.mixer, control, four);
        memory.controls[control] =
            hn::Min(hn::Max(wanted, all<V>(rigging.low[control])), all<V>(rigging.high[control]));
    }
}

/// Costs, and the last step's residuals, in registers.
template <class V>
struct Tally {
    std::array<V, termCount> terms;
    V outside = all<V>(0);
    std::array<V, residualCount> residuals;

    HWY_INLINE Tally() { terms.fill(all<V>(0)); }

    HWY_INLINE void add(CostTerm term, std::size_t index, float root, V value) {
        residuals[index] = all<V>(root) * value;
        terms[static_cast<std::size_t>(term)] += residuals[index] * residuals[index];
    }

    /// `signals` hold the true errors.
    HWY_INLINE void addState(const Judging& judging, const FeatureLanes<V>& features, const Signals<V>& signals,
                             V lead) {
        const Reward& roots = judging.roots;
        const V* errors = &signals[signal::errors];
        HWY_UNROLL(3)
        for (std::size_t axis = 0; axis < 3; ++axis) {
            add(CostTerm::Position, axis, roots.position, errors[axis]);
            add(CostTerm::Velocity, 3 + axis, roots.velocity, errors[3 + axis]);
            add(CostTerm::Rates, 6 + axis, roots.rates, errors[9 + axis]);
        }
        add(CostTerm::Attitude, 9, roots.tilt, features[feature::down]);
        add(CostTerm::Attitude, 10, roots.tilt, features[feature::down + 1]);
        add(CostTerm::Attitude, 11, roots.heading, errors[8]);
        V beyond = all<V>(0);
        V farthest = all<V>(0);
        HWY_UNROLL(8)
        for (std::size_t index = 0; index < judging.scale.size(); ++index) {
            const V excess =
                hn::Max(features[index] - all<V>(judging.high[index]), all<V>(judging.low[index]) - features[index]);
            beyond += all<V>(judging.scale[index]) * hn::ZeroIfNegative(excess - all<V>(judging.needed[index]));
            farthest = hn::Max(farthest, excess);
        }
        add(CostTerm::Envelope, 12, roots.envelope, beyond);
        outside += hn::IfThenElseZero(farthest > all<V>(0), all<V>(1));
        terms[static_cast<std::size_t>(CostTerm::Progress)] -= all<V>(roots.progress) * lead;
    }

    HWY_INLINE void addControls(const Judging& judging, const Rigging& rigging, const Four<V>& before,
                                const Four<V>& now) {
        const float changeRoot = judging.roots.controlChanges * static_cast<float>(0.1 / rigging.period);
        HWY_UNROLL(4)
        for (std::size_t control = 0; control < 4; ++control) {
            add(CostTerm::Effort, 13 + control, judging.roots.controls, now[control] - all<V>(rigging.trim[control]));
            add(CostTerm::Effort, 17 + control, changeRoot, now[control] - before[control]);
        }
    }

    HWY_INLINE void to(Costs& costs, std::size_t offset) const {
        storeAll(terms, costs.terms, offset);
        store(outside, costs.outside, offset);
    }
};

/// The change of the potential in a step that gained so many seconds of course, less that at the course's own pace.
template <class V>
HWY_INLINE V leadOf(const Policy& policy, V gained) {
    const bool following = policy.route.guidance == Guidance::Follow;
    return following ? gained * all<V>(static_cast<float>(1 / policy.rigging.period)) - all<V>(1) : all<V>(0);
}

} // namespace kestrel::flight::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
