#include "core/flight/control/closed_loop.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/flight/control/closed_loop.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include "core/flight/control/steering-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kestrel::flight::HWY_NAMESPACE {

using Wide = hn::Vec<hn::CappedTag<float, laneCount>>;
using Single = hn::Vec<hn::CappedTag<float, 1>>;

template <class V>
HWY_NOINLINE void flyLanes(const Loop& loop, const float* weights, std::span<const Scenarios::Step> steps, V lateness,
                           V gain, ModelFlights& flights, std::size_t offset) {
    const Policy& policy = *loop.policy;
    auto body = Body<V>::from(flights.state, offset);
    FeatureLanes<V> features;
    for (int column = feature::one; column < loop.model.width; ++column) {
        features[column] = load<V>(flights.features[column], offset);
    }
    Memory<V> memory(flights.memory, offset);
    Signals<V> signals = blankSignals<V>();
    Tally<V> tally;
    for (const Scenarios::Step& step : steps) {
        observe(body, features);
        const V gained = guide(policy, body, features, memory.progress, memory.end, signals);
        tally.addState(loop.judging, features, signals, leadOf(policy, gained));
        HWY_UNROLL(12)
        for (int index = 0; index < signal::errorCount; ++index) {
            signals[signal::errors + index] += load<V>(step.sensorError[index], offset);
        }
        const Four<V> before = memory.controls;
        steer(policy, weights, signals, memory);
        tally.addControls(loop.judging, policy.rigging, before, memory.controls);
        for (int control = 0; control < 4; ++control) {
            const V now = memory.controls[control];
            const V trim = all<V>(policy.rigging.trim[control]);
            features[feature::controls + control] = trim + gain * (now + lateness * (before[control] - now) - trim);
        }
        OutputLanes<V> outputs = respond(loop.model, features);
        for (int row = 0; row < output::dynamic; ++row) {
            outputs[row] += load<V>(step.disturbance[row], offset);
        }
        advance(loop.model, outputs, body, features);
    }
    body.to(flights.state, offset);
    for (int column = feature::hidden; column < loop.model.width; ++column) {
        store(features[column], flights.features[column], offset);
    }
    memory.to(flights.memory, offset);
    tally.to(flights.costs, offset);
    storeAll(tally.residuals, flights.residuals, offset);
}

template <class V>
void flyBatchAs(const Loop& loop, const float* weights, const Scenarios& scenarios, ModelFlights& flights,
                std::size_t count) {
    for (std::size_t offset = 0; offset < laneCount; offset += hn::Lanes(hn::DFromV<V>())) {
        flyLanes(loop, weights, std::span(scenarios.steps).subspan(flights.step, count),
                 load<V>(scenarios.lateness, offset), load<V>(scenarios.gain, offset), flights, offset);
    }
}

inline void flyBatch(const Loop& loop, const float* weights, const Scenarios& scenarios, ModelFlights& flights,
                     std::size_t count, Width width) {
    (width == Width::Full ? flyBatchAs<Wide> : flyBatchAs<Single>)(loop, weights, scenarios, flights, count);
}

/// Steers, or with `judging` takes the `controls` as given and judges.
inline void stepSingle(const Policy& policy, const StateLanes& state, PolicyMemory& stored, const Judging* judging,
                       const float* controls, Costs* costs) {
    const auto body = Body<Single>::from(state, 0);
    Memory<Single> memory(stored, 0);
    FeatureLanes<Single> features;
    Signals<Single> signals = blankSignals<Single>();
    observe(body, features);
    const Single gained = guide(policy, body, features, memory.progress, memory.end, signals);
    if (judging == nullptr) {
        steer(policy, policy.weights.data(), signals, memory);
    } else {
        const Four<Single> before = memory.controls;
        for (std::size_t control = 0; control < 4; ++control) {
            memory.controls[control] = all<Single>(controls[control]);
        }
        Tally<Single> tally;
        tally.addState(*judging, features, signals, leadOf(policy, gained));
        tally.addControls(*judging, policy.rigging, before, memory.controls);
        tally.to(*costs, 0);
    }
    memory.to(stored, 0);
}

inline void sumProducts(std::span<const std::array<Lane, residualCount>> rows, std::span<Lane> sums) {
    for (std::size_t offset = 0; offset < laneCount; offset += hn::Lanes(hn::DFromV<Wide>())) {
        auto sum = sums.begin();
        for (std::size_t row = 0; row < rows.size(); ++row) {
            const auto own = loadAll<Wide>(rows[row], offset);
            for (std::size_t other = 0; other <= row; ++other, ++sum) {
                std::array<Wide, 3> parts{load<Wide>(*sum, offset), all<Wide>(0), all<Wide>(0)};
                HWY_UNROLL(21)
                for (std::size_t index = 0; index < residualCount; ++index) {
                    parts[index % 3] = hn::MulAdd(own[index], load<Wide>(rows[other][index], offset), parts[index % 3]);
                }
                store(parts[0] + parts[1] + parts[2], *sum, offset);
            }
        }
    }
}

} // namespace kestrel::flight::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kestrel::flight {

HWY_EXPORT(flyBatch);
HWY_EXPORT(stepSingle);
HWY_EXPORT(sumProducts);

PolicyMemory freshMemory(const Policy& policy, std::size_t leg) {
    PolicyMemory memory;
    memory.progress.fill(policy.route.legs.at(leg).first);
    memory.end.fill(policy.route.legs.at(leg).last);
    for (std::size_t control = 0; control < 4; ++control) {
        memory.controls[control].fill(policy.rigging.trim[control]);
    }
    return memory;
}

Judging::Judging(const Reward& reward, const Fit& fit, const Route& route) : roots(reward) {
    for (float* weight : {&roots.position, &roots.velocity, &roots.heading, &roots.tilt, &roots.rates, &roots.controls,
                          &roots.controlChanges, &roots.envelope}) {
        *weight = std::sqrt(*weight);
    }
    for (int index = 0; index < static_cast<int>(scale.size()); ++index) {
        low[index] = fit.low[index];
        high[index] = fit.high[index];
        scale[index] = 1 / std::max(fit.spread[index], 1e-3F);
    }
    for (const auto& at : route.knots) {
        const Eigen::Quaternionf worldToLevel(at[knot::heading], 0, 0, -at[knot::heading + 1]);
        const Eigen::Vector3f tilt = worldToLevel * Eigen::Vector3f::Map(&at[knot::acceleration]) / gravity;
        Eigen::Matrix<float, 8, 1> asked;
        asked << worldToLevel * Eigen::Vector3f::Map(&at[knot::velocity]), 0, 0, at[knot::turnRate], tilt.head<2>();
        for (int index = 0; index < asked.size(); ++index) {
            const float away = 1.3F * asked[index];
            const float middle = index < feature::down ? 0 : (low[index] + high[index]) / 2;
            needed[index] = std::max({needed[index], middle + away - high[index], low[index] - middle - away});
        }
    }
}

ModelFlights::ModelFlights(const Policy& policy, const Dynamics& dynamics, const Scenarios& scenarios)
    : state(scenarios.start), memory(freshMemory(policy, 0)) {
    memory.progress = scenarios.progress;
    memory.end = scenarios.end;
    for (std::size_t lane = 0; lane < laneCount; ++lane) {
        const Features settled = dynamics.basis.settled(state.get(lane), policy.rigging.hover.controls);
        for (Eigen::Index column = 0; column < settled.size(); ++column) {
            features[column][lane] = settled[column];
        }
    }
}

void flyInModel(const Loop& loop, std::span<const float> weights, const Scenarios& scenarios, ModelFlights& flights,
                std::size_t count, Width width) {
    HWY_DYNAMIC_DISPATCH(flyBatch)(loop, weights.data(), scenarios, flights, count, width);
    flights.step += count;
}

void steerOnce(const Policy& policy, const StateLanes& measured, PolicyMemory& memory) {
    HWY_DYNAMIC_DISPATCH(stepSingle)(policy, measured, memory, nullptr, nullptr, nullptr);
}

Costs judgeOnce(const Policy& policy, const Judging& judging, const StateLanes& state, const Eigen::Vector4f& controls,
                PolicyMemory& memory) {
    Costs costs;
    HWY_DYNAMIC_DISPATCH(stepSingle)(policy, state, memory, &judging, controls.data(), &costs);
    return costs;
}

void addProducts(std::span<const std::array<Lane, residualCount>> rows, std::span<Lane> sums) {
    HWY_DYNAMIC_DISPATCH(sumProducts)(rows, sums);
}

} // namespace kestrel::flight
#endif
