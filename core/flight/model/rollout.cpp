#include "core/flight/model/rollout.h"

#include <limits>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/flight/model/rollout.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include "core/flight/model/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kestrel::flight::HWY_NAMESPACE {

using Tag = hn::CappedTag<float, laneCount>;
using V = hn::Vec<Tag>;

/// Makes the state NaN in the lanes that have diverged, so that no figure can be made of them.
HWY_INLINE void markDiverged(Body<V>& body) {
    const auto isSound = [](const Triple<V>& speeds)
                             HWY_ATTR { return speeds.dot(speeds) < all<V>(fastest * fastest); };
    const V mark = hn::IfThenZeroElse(hn::And(isSound(body.velocity), isSound(body.rates)),
                                      all<V>(std::numeric_limits<float>::quiet_NaN()));
    const Triple<V> marks{mark, mark, mark};
    body = {
        body.position + marks, {body.attitude.w + mark, body.attitude.v}, body.velocity + marks, body.rates + marks};
}

inline void runLanes(const Stepper& model, Rollout& rollout, std::span<const Accelerations> noise, std::size_t offset) {
    FeatureLanes<V> features;
    for (int column = 0; column < model.width; ++column) {
        features[column] = load<V>(rollout.features[column], offset);
    }
    auto body = Body<V>::from(rollout.states[0], offset);
    std::array<float, disturbanceCount> left{1, 1, 1};
    for (std::size_t step = 0; step < rollout.steps; ++step) {
        Lane* record = &rollout.features[step * model.width];
        for (int column = feature::controls; column < feature::one; ++column) {
            features[column] = load<V>(record[column], offset);
        }
        observe(body, features);
        for (int column = 0; column < model.width; ++column) {
            store(features[column], record[column], offset);
        }
        OutputLanes<V> outputs = respond(model, features);
        for (int part = 0; part < disturbanceCount; ++part) {
            for (int row = 0; row < output::dynamic; ++row) {
                outputs[row] += all<V>(left[part]) * load<V>(rollout.disturbance[part][row], offset);
            }
            left[part] = left[part] > 1e-6F ? left[part] * model.lasting[part] : 0;
        }
        for (int row = 0; row < (noise.empty() ? 0 : output::dynamic); ++row) {
            outputs[row] += all<V>(noise[step][row]);
        }
        advance(model, outputs, body, features);
        markDiverged(body);
        body.to(rollout.states[step + 1], offset);
    }
}

/// The adjoint of `runLanes`, as far as the slopes by each step's outputs.
inline void reverseLanes(const Stepper& model, Rollout& rollout, std::span<const Rollout::StateSlopes> byStates,
                         std::size_t offset) {
    using Slope = Triple<V>;
    Slope position = Slope::zero();
    Slope velocity = position;
    Slope turn = position;
    Slope rates = position;
    std::array<Slope, feature::mostHidden> delayedRates;
    delayedRates.fill(position);
    const V period = all<V>(model.period);
    for (std::size_t step = rollout.steps; step-- > 0;) {
        const Rollout::StateSlopes& given = byStates[step + 1];
        position = position + Slope::from(given.data(), offset);
        velocity = velocity + Slope::from(&given[3], offset);
        turn = turn + Slope::from(&given[6], offset);
        rates = rates + Slope::from(&given[9], offset);

        const auto from = Body<V>::from(rollout.states[step], offset);
        const auto to = Body<V>::from(rollout.states[step + 1], offset);
        OutputLanes<V> outputs;
        (from.attitude.toBody(velocity) * period).to(&outputs[output::acceleration]);
        (rates * period).to(&outputs[output::angularAcceleration]);
        (from.attitude.toBody(position) * period).to(&outputs[output::displacement]);
        (from.attitude.toBody(turn) * period).to(&outputs[output::rotation]);
        for (int row = 0; row < 6; ++row) {
            outputs[row] += all<V>(model.prompt[row]) * outputs[output::dynamic + row];
        }
        for (int row = 0; row < output::count; ++row) {
            store(outputs[row], rollout.byOutputs[step][row], offset);
        }

        const auto byFeatures = [&](int first) HWY_ATTR {
            const float* column = model.overall + static_cast<std::ptrdiff_t>(first) * output::count;
            Slope sum = Slope::zero();
            HWY_UNROLL(12)
            for (int row = 0; row < output::count; ++row) {
                const Slope coefficients{all<V>(column[row]), all<V>(column[output::count + row]),
                                         all<V>(column[2 * output::count + row])};
                sum = sum + coefficients * outputs[row];
            }
            return sum;
        };
        const Slope byVelocity = from.attitude.toWorld(byFeatures(feature::velocity));
        const Slope byDown = from.attitude.toWorld(byFeatures(feature::down));
        turn = turn + (to.velocity - from.velocity).cross(velocity) + (to.position - from.position).cross(position) -
               from.velocity.cross(byVelocity) - Slope{all<V>(0), all<V>(0), all<V>(1)}.cross(byDown);
        velocity = velocity + byVelocity;
        rates = rates + byFeatures(feature::rates);
        for (int hidden = 0; std::cmp_less(hidden, model.paces.size()); ++hidden) {
            const Slope passed = delayedRates[hidden] * all<V>(model.paces[hidden]);
            rates = rates + passed;
            delayedRates[hidden] =
                delayedRates[hidden] - passed + byFeatures(feature::hidden + hidden * feature::perHidden + 4);
        }
    }
}

inline void sumByCoefficients(const Stepper& model, const Rollout& rollout, int first, float* byCoefficients) {
    for (int column = 0; column < model.width; ++column) {
        std::array<V, 6> sums{all<V>(0), all<V>(0), all<V>(0), all<V>(0), all<V>(0), all<V>(0)};
        for (std::size_t step = 0; step < rollout.steps; ++step) {
            for (std::size_t offset = 0; offset < laneCount; offset += hn::Lanes(Tag())) {
                const V input = load<V>(rollout.features[step * model.width + column], offset);
                HWY_UNROLL(6)
                for (int row = 0; row < 6; ++row) {
                    sums[row] += input * load<V>(rollout.byOutputs[step][first + row], offset);
                }
            }
        }
        for (int row = 0; row < 6; ++row) {
            byCoefficients[column * output::count + first + row] += hn::ReduceSum(Tag(), sums[row]);
        }
    }
}

inline void runBatch(const Stepper& model, Rollout& rollout, std::span<const Accelerations> noise) {
    for (std::size_t offset = 0; offset < laneCount; offset += hn::Lanes(Tag())) {
        runLanes(model, rollout, noise, offset);
    }
}

inline void reverseBatch(const Stepper& model, Rollout& rollout, std::span<const Rollout::StateSlopes> byStates,
                         float* byCoefficients, Rollout::DisturbanceLanes& byDisturbance) {
    for (std::size_t offset = 0; offset < laneCount; offset += hn::Lanes(Tag())) {
        reverseLanes(model, rollout, byStates, offset);
        for (int part = 0; part < disturbanceCount; ++part) {
            for (int row = 0; row < output::dynamic; ++row) {
                V sum = all<V>(0);
                for (std::size_t step = rollout.steps; step-- > 0;) {
                    sum = sum * all<V>(model.lasting[part]) + load<V>(rollout.byOutputs[step][row], offset);
                }
                store(sum, byDisturbance[part][row], offset);
            }
        }
    }
    for (int first = 0; first < (model.kinematic ? output::dynamic : output::count); first += 6) {
        sumByCoefficients(model, rollout, first, byCoefficients);
    }
}

} // namespace kestrel::flight::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kestrel::flight {

HWY_EXPORT(runBatch);
HWY_EXPORT(reverseBatch);

void StateLanes::set(std::size_t lane, const State& state) {
    Eigen::Matrix<double, 13, 1> values;
    values << state.position, state.attitude.w(), state.attitude.vec(), state.velocity, state.rates;
    for (int index = 0; index < 13; ++index) {
        (*this)[index][lane] = static_cast<float>(values[index]);
    }
}

State StateLanes::get(std::size_t lane) const {
    const auto triple = [&](std::size_t first) {
        return Eigen::Vector3d((*this)[first][lane], (*this)[first + 1][lane], (*this)[first + 2][lane]);
    };
    return {triple(0), Eigen::Quaterniond((*this)[3][lane], triple(4)), triple(7), triple(10)};
}

Stepper::Stepper(const Dynamics& dynamics)
    : width(dynamics.basis.width()), period(static_cast<float>(dynamics.basis.period)), kinematic(dynamics.kinematic()),
      gate(dynamics.gate.data()), overall(dynamics.overall.data()) {
    for (const Coefficients& cell : dynamics.cells) {
        cells.push_back(cell.data());
    }
    Eigen::Map<Accelerations>(prompt.data()) = period * dynamics.basis.promptness;
    for (const double timeConstant : dynamics.basis.timeConstants) {
        paces.push_back(dynamics.basis.pace(timeConstant));
    }
    for (int part = 0; part < disturbanceCount; ++part) {
        lasting[part] = 1 - dynamics.basis.pace(disturbanceSpans[part]);
    }
}

void Rollout::prepare(const Dynamics& dynamics, std::span<const Start* const> starts, std::size_t stepCount) {
    const auto width = static_cast<std::size_t>(dynamics.basis.width());
    const Controls scale = dynamics.basis.controlSpread.cwiseInverse();
    steps = stepCount;
    states.resize(steps + 1);
    features.resize(steps * width);
    for (std::size_t lane = 0; lane < laneCount; ++lane) {
        const Start& start = *starts[std::min(lane, starts.size() - 1)];
        State state = start.flight->states[start.row];
        state.position.setZero();
        states[0].set(lane, state);
        for (std::size_t column = 0; column < width; ++column) {
            features[column][lane] = start.features[static_cast<Eigen::Index>(column)];
        }
        const Disturbance underWay = dynamics.disturbanceAt(start);
        for (int part = 0; part < disturbanceCount; ++part) {
            for (int row = 0; row < output::dynamic; ++row) {
                disturbance[part][row][lane] = underWay(row, part);
            }
        }
        for (std::size_t step = 1; step < steps; ++step) {
            const Controls& logged = start.flight->controls[start.row + std::min(step, start.reach - 1)];
            const Eigen::Vector4f controls = (logged - dynamics.basis.controlMean).cwiseProduct(scale).cast<float>();
            for (int control = 0; control < 4; ++control) {
                features[step * width + feature::controls + control][lane] = controls[control];
            }
        }
    }
}

void Rollout::run(const Stepper& model, std::span<const Accelerations> noise) {
    HWY_DYNAMIC_DISPATCH(runBatch)(model, *this, noise);
}

void Rollout::differentiate(const Stepper& model, std::span<const StateSlopes> byStates, Coefficients& byCoefficients,
                            DisturbanceLanes& byDisturbance) {
    byOutputs.resize(steps);
    HWY_DYNAMIC_DISPATCH(reverseBatch)(model, *this, byStates, byCoefficients.data(), byDisturbance);
}

} // namespace kestrel::flight
#endif
