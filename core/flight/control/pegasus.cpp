#include "core/flight/control/pegasus.h"

#include "core/engine/cluster.h"
#include "core/flight/log/attitude.h"

#include <numeric>

namespace kestrel::flight {

namespace {

using Eigen::Index;

/// The finite difference of a weight. Signals and outputs are scaled so that weights are of the order of one.
constexpr float nudge = 0.01F;

/// Scenarios with extra delay also have stronger controls, so that the policy keeps clear of instability.
constexpr float marginGain = 1.3F;

Eigen::Vector3d normalVector(Random& random) {
    return Eigen::Vector3d::NullaryExpr([&] { return random.normal(); });
}

/// On the route, but for a small upset. One in four is thrown far off, so that the policy also holds when its controls
/// are at their limits; those count for less.
void drawStart(const Policy& policy, std::size_t lane, Random& random, Scenarios& batch) {
    const Route& route = policy.route;
    const std::size_t index = random.below(route.knots.size());
    const auto leg = std::ranges::lower_bound(route.legs, static_cast<float>(index), {}, &Route::Leg::last);
    const Eigen::Matrix<double, knot::size, 1> at =
        Eigen::Matrix<float, knot::size, 1>::Map(route.knots[index].data()).cast<double>();
    const bool far = lane % 4 == 3;
    const double upset = far ? 0.15 * std::pow(20, random.uniform()) : 0.03;
    const double kick = far ? random.uniform(0.1, 1.5) : 0.015;
    const Eigen::Quaterniond heading(at[knot::heading], 0, 0, at[knot::heading + 1]);
    const Eigen::Vector3d twist = normalVector(random).cwiseProduct(Eigen::Vector3d(0.02, 0.02, 0.25 * upset));
    batch.start.set(lane, {.position = at.segment<3>(knot::position) + upset * normalVector(random),
                           .attitude = heading * policy.rigging.hover.state().attitude * fromRotationVector(twist),
                           .velocity = at.segment<3>(knot::velocity) + kick * normalVector(random),
                           .rates = {0, 0, at[knot::turnRate]}});
    batch.progress[lane] = static_cast<float>(index);
    batch.end[lane] = leg->last;
    batch.weight[lane] = static_cast<float>(1 / (1 + (upset * upset + kick * kick) / 0.01));
}

void drawNoise(NoiseSource source, std::size_t lane, Scenarios& batch) {
    for (Scenarios::Step& step : batch.steps) {
        const Accelerations disturbance = source.disturbance();
        const Outputs error = source.sensorError();
        for (int axis = 0; axis < 3; ++axis) {
            step.disturbance[axis][lane] = disturbance[axis];
            step.disturbance[3 + axis][lane] = disturbance[3 + axis];
            step.sensorError[axis][lane] = error[output::displacement + axis];
            step.sensorError[3 + axis][lane] = error[output::acceleration + axis];
            step.sensorError[6 + axis][lane] = error[output::rotation + axis];
            step.sensorError[9 + axis][lane] = error[output::angularAcceleration + axis];
        }
    }
}

double weighted(const Lane& values, const Scenarios& batch) {
    double sum = 0;
    for (std::size_t lane = 0; lane < laneCount; ++lane) {
        sum += double{values[lane]} * batch.weight[lane];
    }
    return sum;
}

using LaneArray = Eigen::Array<float, laneCount, 1>;

Lane totalOf(const Costs& costs) {
    Lane total{};
    for (const Lane& term : costs.terms) {
        LaneArray::Map(total.data()) += LaneArray::Map(term.data());
    }
    return total;
}

} // namespace

double Estimate::cost() const {
    const double sum = std::accumulate(terms.begin(), terms.end(), 0.0);
    return std::isfinite(sum) ? sum : std::numeric_limits<double>::max();
}

Pegasus::Pegasus(const Policy& policy, const Fit& fit, const Reward& reward, const ScenarioOptions& options,
                 std::uint64_t seed, const Context& context)
    : dynamics_(&fit[Method::Causal].dynamics), loop_{&policy, Stepper(*dynamics_), Judging(reward, fit, policy.route)},
      batches_((options.count + laneCount - 1) / laneCount) {
    const std::size_t length = std::clamp<std::size_t>(dynamics_->basis.stepsIn(8) / stretch, 30, 100) * stretch;
    parallelFor(batches_.size(), [&](std::size_t index) {
        context.throwIfStopped();
        Scenarios& batch = batches_[index];
        batch.steps.resize(length);
        for (std::size_t lane = 0; lane < laneCount; ++lane) {
            const std::size_t scenario = index * laneCount + lane;
            Random random(seed, "scenario start", scenario);
            drawStart(policy, lane, random, batch);
            const bool late = lane % 8 == 1 || lane % 8 == 3;
            batch.lateness[lane] = late ? static_cast<float>(std::min(1.0, options.delay / period())) : 0;
            batch.gain[lane] = late ? marginGain : 1;
            drawNoise({fit[Method::Causal].bands.noise, period(), Random(seed, "scenario noise", scenario)}, lane,
                      batch);
        }
    });
    double total = 0;
    for (const Scenarios& batch : batches_) {
        total += LaneArray::Map(batch.weight.data()).sum();
    }
    for (Scenarios& batch : batches_) {
        LaneArray::Map(batch.weight.data()) /= static_cast<float>(total);
    }
}

std::vector<Estimate> Pegasus::estimate(std::span<const std::vector<float>> candidates, std::size_t steps,
                                        const Context& context, Width width) const {
    constexpr std::size_t size = termCount + 1;
    const std::vector<double> sums = evaluateOnCluster(
        {"rollouts", batches_.size(), 1, size * candidates.size()},
        [&](std::size_t index, std::size_t, std::span<double> results) {
            const Scenarios& batch = batches_[index];
            const ModelFlights fresh(*loop_.policy, *dynamics_, batch);
            auto result = results.begin();
            for (const std::vector<float>& weights : candidates) {
                ModelFlights flights = fresh;
                flyInModel(loop_, weights, batch, flights, steps, width);
                for (const Lane& term : flights.costs.terms) {
                    *result++ = weighted(term, batch);
                }
                *result++ = weighted(flights.costs.outside, batch);
            }
        },
        context);
    std::vector<Estimate> estimates(candidates.size());
    for (std::size_t index = 0; index < sums.size(); ++index) {
        Estimate& estimate = estimates[index / size % candidates.size()];
        (index % size < termCount ? estimate.terms[index % size] : estimate.outside) +=
            sums[index] / static_cast<double>(steps);
    }
    return estimates;
}

void Pegasus::differentiate(const Scenarios& batch, const std::vector<float>& weights, std::size_t steps,
                            std::span<double> results) const {
    const std::size_t count = weights.size();
    ModelFlights plain(*loop_.policy, *dynamics_, batch);
    std::vector trials(count, plain);
    std::vector<std::array<Lane, residualCount>> differences(count);
    std::vector<Lane> products(count * (count + 1) / 2);
    std::vector<float> nudged = weights;
    while (plain.step < steps) {
        flyInModel(loop_, weights, batch, plain, stretch);
        const Lane cost = totalOf(plain.costs);
        results[0] += weighted(cost, batch);
        for (std::size_t index = 0; index < count; ++index) {
            nudged[index] += nudge;
            flyInModel(loop_, nudged, batch, trials[index], stretch);
            nudged[index] = weights[index];
            Lane change = totalOf(trials[index].costs);
            LaneArray::Map(change.data()) -= LaneArray::Map(cost.data());
            results[1 + index] += weighted(change, batch);
            for (std::size_t residual = 0; residual < residualCount; ++residual) {
                LaneArray::Map(differences[index][residual].data()) =
                    LaneArray::Map(trials[index].residuals[residual].data()) -
                    LaneArray::Map(plain.residuals[residual].data());
            }
        }
        addProducts(differences, products);
    }
    for (std::size_t pair = 0; pair < products.size(); ++pair) {
        results[1 + count + pair] = stretch * weighted(products[pair], batch);
    }
}

LocalShape Pegasus::shapeAt(const std::vector<float>& weights, std::size_t steps, const Context& context) const {
    const auto count = static_cast<Index>(weights.size());
    const Index size = 1 + count + count * (count + 1) / 2;
    const std::vector<double> results = evaluateOnCluster(
        {"rollouts", batches_.size(), 1, static_cast<std::size_t>(size)},
        [&](std::size_t index, std::size_t, std::span<double> own) {
            std::ranges::fill(own, 0);
            differentiate(batches_[index], weights, steps, own);
        },
        context);
    Eigen::VectorXd sums = Eigen::VectorXd::Zero(size);
    for (std::size_t first = 0; first < results.size(); first += size) {
        sums += Eigen::VectorXd::Map(&results[first], size) / static_cast<double>(steps);
    }
    LocalShape shape{sums[0], sums.segment(1, count) / nudge, Eigen::MatrixXd(count, count)};
    Index pair = 1 + count;
    for (Index row = 0; row < count; ++row) {
        for (Index column = 0; column <= row; ++column) {
            shape.curvature(row, column) = shape.curvature(column, row) = 2 * sums[pair++] / (nudge * nudge);
        }
    }
    // A forward difference has half a step of the curvature in it.
    shape.gradient -= nudge / 2 * shape.curvature.diagonal();
    return shape;
}

} // namespace kestrel::flight
