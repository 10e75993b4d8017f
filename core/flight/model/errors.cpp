#include "core/flight/model/errors.h"

#include "core/flight/log/attitude.h"

#include <algorithm>
#include <ranges>

namespace kestrel::flight {

namespace {

Eigen::Vector3d maskOf(const std::array<bool, 3>& present) {
    return {present[0] ? 1.0 : 0.0, present[1] ? 1.0 : 0.0, present[2] ? 1.0 : 0.0};
}

} // namespace

PerQuantity quantitiesIn(const Channels& channels) {
    return {maskOf(channels.position).maxCoeff(), maskOf(channels.velocity).maxCoeff(),
            channels.tilt || channels.heading ? 1.0 : 0.0, maskOf(channels.rates).maxCoeff()};
}

StateError errorOf(const State& predicted, const Start& start, std::size_t steps) {
    const Channels& has = start.flight->channels;
    const State& logged = start.flight->states[start.row + steps];
    const Eigen::Vector3d moved = logged.position - start.flight->states[start.row].position;
    StateError error;
    error << (predicted.position - moved).cwiseProduct(maskOf(has.position)),
        (predicted.velocity - logged.velocity).cwiseProduct(maskOf(has.velocity)),
        rotationVectorOf(predicted.attitude * logged.attitude.conjugate())
            .cwiseProduct(maskOf({has.tilt, has.tilt, has.heading})),
        (predicted.rates - logged.rates).cwiseProduct(maskOf(has.rates));
    return error;
}

void forEachBatch(const Dynamics& dynamics, std::span<const Start> starts, std::size_t steps,
                  const std::function<void(std::span<const Start>, Rollout&)>& visit) {
    const Stepper stepper(dynamics);
    Rollout rollout;
    std::vector<const Start*> batch;
    for (std::size_t first = 0; first < starts.size(); first += laneCount) {
        const auto own = starts.subspan(first, std::min(laneCount, starts.size() - first));
        batch.assign_range(own | std::views::transform([](const Start& start) { return &start; }));
        rollout.prepare(dynamics, batch, steps);
        rollout.run(stepper);
        visit(own, rollout);
    }
}

ErrorSums::ErrorSums(std::size_t steps)
    : distances(Eigen::Array4Xd::Zero(4, static_cast<Eigen::Index>(steps))), squares(distances),
      counts(Eigen::ArrayXd::Zero(distances.cols())) {}

void ErrorSums::add(const Dynamics& dynamics, std::span<const Start> starts, std::size_t stride) {
    const auto steps = static_cast<std::size_t>(counts.size());
    forEachBatch(dynamics, starts, steps, [&](std::span<const Start> batch, const Rollout& rollout) {
        for (std::size_t lane = 0; lane < batch.size(); ++lane) {
            for (std::size_t step = (steps - 1) % stride + 1; step <= std::min(steps, batch[lane].reach);
                 step += stride) {
                const PerQuantity squared =
                    errorOf(rollout.states[step].get(lane), batch[lane], step).colwise().squaredNorm().transpose();
                const auto column = static_cast<Eigen::Index>(step) - 1;
                squares.col(column) += squared;
                distances.col(column) += squared.sqrt();
                counts[column] += 1;
            }
        }
    });
}

ErrorSums& ErrorSums::operator+=(const ErrorSums& other) {
    distances += other.distances;
    squares += other.squares;
    counts += other.counts;
    return *this;
}

PerQuantity ErrorSums::last() const {
    return distances.rightCols<1>() / counts[counts.size() - 1];
}

double scoreOf(const PerQuantity& errors, const Channels& channels) {
    const PerQuantity present = quantitiesIn(channels);
    const double score = std::exp(((errors + 1e-9).log() * present).sum() / present.sum());
    return std::isfinite(score) ? score : std::numeric_limits<double>::max();
}

} // namespace kestrel::flight
