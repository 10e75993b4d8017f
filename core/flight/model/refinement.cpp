#include "core/flight/model/refinement.h"

#include <Eigen/Eigenvalues>

namespace kestrel::flight {

namespace {

using Eigen::Index;

constexpr int updatesPerIteration = 20;
constexpr int batchesPerUpdate = 4;
constexpr float learningRate = 0.01F;
/// Draws the parameters back to the one-step model's.
constexpr float decay = 0.4F;
constexpr float averagedUpdates = 200;
/// Directions in which the features vary by less than this share are learnt slowly, which keeps the fit from chasing
/// what the logs hardly show.
constexpr double leastVariance = 0.05;
/// How much position, velocity, attitude and rates count. Rates show a wrong torque at once and by itself, where the
/// position shows it late and mixed with all else, so they teach the most, even about the position.
constexpr std::array emphasis{1.0, 1.0, 2.0, 4.0};
/// How many moments of a prediction are compared with the log.
constexpr std::size_t scoredSteps = 5;

/// Undoes the correlations of one output's free features.
Eigen::MatrixXf directionsOf(const Eigen::MatrixXd& covariance, const Transitions& transitions,
                             const Structure& structure, int row) {
    std::vector<int> varying = structure.freeIn(row);
    std::erase_if(varying, [&](int column) { return transitions.spread[column] < 1e-6F; });
    const auto size = static_cast<Index>(varying.size());
    const bool offset = structure.free(row, feature::one);
    Eigen::MatrixXd directions = Eigen::MatrixXd::Zero(structure.free.cols(), size + (offset ? 1 : 0));
    if (size > 0) {
        const Eigen::VectorXd scale = transitions.spread(varying).cast<double>().cwiseInverse();
        Eigen::MatrixXd correlation = scale.asDiagonal() * covariance(varying, varying) * scale.asDiagonal();
        correlation.diagonal().array() += leastVariance;
        directions(varying, Eigen::seqN(0, size)) =
            scale.asDiagonal() * Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(correlation).operatorInverseSqrt();
    }
    if (offset) {
        directions.row(feature::one) =
            -transitions.mean.head(directions.rows()).cast<double>().transpose() * directions;
        directions(feature::one, size) = 1;
    }
    return directions.cast<float>();
}

} // namespace

Refinement::Refinement(Dynamics model, const Structure& structure, const Transitions& transitions,
                       const Eigen::MatrixXd& sums, std::vector<const Start*> starts, std::size_t steps,
                       const PerQuantity& errors)
    : first_(std::move(model)), starts_(std::move(starts)), steps_(steps),
      weights_(quantitiesIn(starts_.front()->flight->channels) / (errors + 1e-9)), slopes_(steps + 1) {
    const Basis& basis = first_.basis;

    const Eigen::VectorXd mean = sums.col(feature::one) / sums(feature::one, feature::one);
    const Eigen::MatrixXd covariance = sums / sums(feature::one, feature::one) - mean * mean.transpose();
    // What a constant error in each output would have to be to explain the model's errors. Rates are damped, and so
    // forget theirs.
    const double seconds = static_cast<double>(steps) * basis.period;
    const std::array sizes{errors[1] / seconds, 12 * errors[3] / seconds, errors[0] / seconds, errors[2] / seconds};
    Index count = Dynamics::Carry::SizeAtCompileTime;
    for (int row = 0; row < output::count; ++row) {
        directions_[row] = static_cast<float>(sizes[row / 3]) * directionsOf(covariance, transitions, structure, row);
        count += directions_[row].cols();
    }
    for (Index memory = 0; memory < memoryCount; ++memory) {
        for (Index part = 0; part < disturbanceCount; ++part) {
            const float ratio = basis.pace(std::min(disturbanceSpans[part], seconds)) / basis.pace(memorySpans[memory]);
            carryScale_.col(memory * disturbanceCount + part).setConstant(std::sqrt(ratio));
        }
    }
    parameters_ = average_ = momentum_ = power_ = Eigen::VectorXf::Zero(count);
}

Dynamics Refinement::modelAt(const Eigen::VectorXf& parameters) const {
    Dynamics model = first_;
    Coefficients change(output::count, model.basis.width());
    Index first = 0;
    for (int row = 0; row < output::count; ++row) {
        change.row(row) = directions_[row] * parameters.segment(first, directions_[row].cols());
        first += directions_[row].cols();
    }
    for (Coefficients& cell : model.cells) {
        cell += change;
    }
    model.overall += change;
    model.carry.reshaped() += carryScale_.reshaped().cwiseProduct(parameters.tail(carryScale_.size()));
    return model;
}

void Refinement::setSlopes(std::span<const Start* const> batch) {
    const std::size_t stride = std::max<std::size_t>(1, steps_ / scoredSteps);
    for (std::size_t step = (steps_ - 1) % stride + 1; step <= steps_; step += stride) {
        for (std::size_t lane = 0; lane < laneCount; ++lane) {
            const StateError error = errorOf(rollout_.states[step].get(lane), *batch[lane], step);
            for (int quantity = 0; quantity < 4; ++quantity) {
                const Eigen::Vector3d relative = weights_[quantity] * error.col(quantity);
                const Eigen::Vector3d slope =
                    emphasis[quantity] * weights_[quantity] * relative / (relative.norm() + 0.05);
                for (int axis = 0; axis < 3; ++axis) {
                    slopes_[step][3 * quantity + axis][lane] = static_cast<float>(slope[axis]);
                }
            }
        }
    }
}

Eigen::VectorXf Refinement::gradient(Random& random) {
    const Dynamics model = modelAt(parameters_);
    const Stepper stepper(model);
    Coefficients byCoefficients = Coefficients::Zero(output::count, stepper.width);
    Dynamics::Carry byCarry = Dynamics::Carry::Zero();
    for (int index = 0; index < batchesPerUpdate; ++index) {
        std::array<const Start*, laneCount> batch{};
        std::ranges::generate(batch, [&] { return starts_[random.below(starts_.size())]; });
        rollout_.prepare(model, batch, steps_);
        rollout_.run(stepper);
        setSlopes(batch);
        Rollout::DisturbanceLanes lanes;
        rollout_.differentiate(stepper, slopes_, byCoefficients, lanes);
        for (std::size_t lane = 0; lane < laneCount; ++lane) {
            const Disturbance byDisturbance =
                Disturbance::NullaryExpr([&](Index row, Index part) { return lanes[part][row][lane]; });
            const auto errors = model.recentErrors(*batch[lane]);
            Eigen::Matrix<float, output::count, memoryCount> byErrors = decltype(byErrors)::Zero();
            for (Index memory = 0; memory < memoryCount; ++memory) {
                const Index first = memory * disturbanceCount;
                byCarry.middleCols<disturbanceCount>(first) += errors.col(memory).asDiagonal() * byDisturbance;
                byErrors.col(memory).head<output::dynamic>() =
                    model.carry.middleCols<disturbanceCount>(first).cwiseProduct(byDisturbance).rowwise().sum();
            }
            byCoefficients -= byErrors.lazyProduct(batch[lane]->pastFeatures.transpose());
        }
    }
    Eigen::VectorXf result(parameters_.size());
    Index first = 0;
    for (int row = 0; row < output::count; ++row) {
        result.segment(first, directions_[row].cols()) = byCoefficients.row(row) * directions_[row];
        first += directions_[row].cols();
    }
    result.tail(byCarry.size()) = byCarry.cwiseProduct(carryScale_).reshaped();
    return result;
}

bool Refinement::iterate(Random random, const Context& context) {
    const std::int64_t before = updates_;
    for (int update = 0; update < updatesPerIteration; ++update) {
        context.throwIfStopped();
        const Eigen::VectorXf slope = gradient(random);
        if (!std::isfinite(slope.squaredNorm())) {
            continue;
        }
        const auto count = static_cast<float>(++updates_);
        momentum_ += std::max(0.1F, 1 / count) * (slope - momentum_);
        power_ += std::max(0.01F, 1 / count) * (slope.cwiseAbs2() - power_);
        // The parameters of an output share their step size, which keeps the slow directions slow.
        Eigen::ArrayXf size = power_;
        Index first = 0;
        for (const Eigen::MatrixXf& directions : directions_) {
            if (directions.cols() > 0) {
                size.segment(first, directions.cols()).setConstant(power_.segment(first, directions.cols()).mean());
            }
            first += directions.cols();
        }
        const float rate = learningRate * std::min(1.F, count / 20);
        parameters_.array() -= rate * (momentum_.array() / (size.sqrt() + 1e-12F) + decay * parameters_.array());
        average_ += std::max(1 / averagedUpdates, 4 / (count + 3)) * (parameters_ - average_);
    }
    return updates_ > before;
}

void Refinement::save(ArchiveWriter& out) const {
    out.put(updates_);
    for (const Eigen::VectorXf* vector : {&parameters_, &average_, &momentum_, &power_}) {
        out.putArray(std::span(vector->data(), vector->size()));
    }
}

void Refinement::load(ArchiveReader& in) {
    updates_ = in.get<std::int64_t>();
    for (Eigen::VectorXf* vector : {&parameters_, &average_, &momentum_, &power_}) {
        in.getArray(std::span(vector->data(), vector->size()));
    }
}

} // namespace kestrel::flight
