#include "core/flight/model/bands.h"

#include "core/flight/log/attitude.h"

#include <algorithm>

namespace kestrel::flight {

namespace {

using Eigen::Index;

constexpr int sampleCount = 24;
/// A little under the normal distribution's 95.4%: the final model has seen more flights than those that calibrate it.
constexpr double insideShare = 0.945;

/// Turns a small rotation of the body into changes of roll, pitch and yaw.
Eigen::Matrix3d eulerSlopes(const Eigen::Quaterniond& attitude) {
    const Eigen::Vector3d down = attitude.conjugate() * Eigen::Vector3d::UnitZ();
    const double level = std::max(1e-3, down.tail<2>().norm());
    const double sine = down.y() / level;
    const double cosine = down.z() / level;
    const double tangent = -down.x() / level;
    return Eigen::Matrix3d{
        {1, sine * tangent, cosine * tangent}, {0, cosine, -sine}, {0, sine / level, cosine / level}};
}

} // namespace

ChannelValues channelsOf(const State& state) {
    return (Eigen::Matrix<double, 12, 1>() << state.position, state.velocity, eulerOf(state.attitude), state.rates)
        .finished();
}

bool hasChannel(const Channels& channels, int channel) {
    const std::array attitude{channels.tilt, channels.tilt, channels.heading};
    return std::array{channels.position, channels.velocity, attitude, channels.rates}[channel / 3][channel % 3];
}

std::vector<ChannelRows> Bands::deviations(const Dynamics& dynamics, const Rollout& batch, std::size_t count) const {
    const Stepper stepper(dynamics);
    const double period = dynamics.basis.period;
    ChannelValues sensors;
    for (int channel = 0; channel < 12; ++channel) {
        constexpr std::array outputs{output::displacement, output::acceleration, output::rotation,
                                     output::angularAcceleration};
        sensors[channel] = std::pow(period * noise[outputs[channel / 3] + channel % 3].sensor, 2) + 1e-18;
    }
    std::vector<ChannelRows> variances(count, sensors.replicate(static_cast<Index>(batch.steps), 1));
    std::vector<std::pair<State, Eigen::Matrix3d>> means;
    for (std::size_t index = 0; index < batch.steps * count; ++index) {
        const State mean = batch.states[index / count + 1].get(index % count);
        means.emplace_back(mean, 2 * eulerSlopes(mean.attitude));
    }

    Rollout sampled = batch;
    std::vector<Accelerations> disturbances(batch.steps);
    for (int sample = 0; sample < sampleCount; ++sample) {
        // Every batch draws the same samples, so calibration also takes up their being few.
        NoiseSource source(noise, period, Random(0, "bands", sample));
        const Outputs error = source.sensorError();
        for (std::size_t lane = 0; lane < count; ++lane) {
            sampled.states[0].set(lane, misread(batch.states[0].get(lane), error));
        }
        std::ranges::generate(disturbances, [&] { return source.disturbance(); });
        sampled.run(stepper, disturbances);
        for (std::size_t step = 0; step < batch.steps; ++step) {
            for (std::size_t lane = 0; lane < count; ++lane) {
                const auto& [mean, slopes] = means[step * count + lane];
                const State state = sampled.states[step + 1].get(lane);
                Eigen::Matrix<double, 12, 1> difference;
                difference << state.position - mean.position, state.velocity - mean.velocity,
                    slopes * (mean.attitude.conjugate() * state.attitude).vec(), state.rates - mean.rates;
                variances[lane].row(static_cast<Index>(step)) += difference.cwiseAbs2() / sampleCount;
            }
        }
    }
    for (ChannelRows& rows : variances) {
        for (Index step = 0; step < rows.rows(); ++step) {
            rows.row(step) = rows.row(step).cwiseSqrt().cwiseProduct(scale.row(std::min(step, scale.rows() - 1)));
        }
    }
    return variances;
}

void Surprises::add(const Dynamics& dynamics, const Bands& bands, std::span<const Start> starts) {
    forEachBatch(dynamics, starts, values_.size(), [&](std::span<const Start> batch, const Rollout& rollout) {
        const std::vector<ChannelRows> deviations = bands.deviations(dynamics, rollout, batch.size());
        for (std::size_t lane = 0; lane < batch.size(); ++lane) {
            const Start& start = batch[lane];
            for (std::size_t step = 0; step < std::min(values_.size(), start.reach); ++step) {
                ChannelValues error = channelsOf(rollout.states[step + 1].get(lane)) -
                                      channelsOf(start.flight->states[start.row + step + 1]);
                error.head<3>() += start.flight->states[start.row].position;
                error.segment<3>(6) = error.segment<3>(6).unaryExpr(&wrapped);
                for (int channel = 0; channel < 12; ++channel) {
                    if (hasChannel(start.flight->channels, channel)) {
                        const double size =
                            std::abs(error[channel]) / deviations[lane](static_cast<Index>(step), channel);
                        values_[step][channel].push_back(static_cast<float>(size < 1e9 ? size : 1e9));
                    }
                }
            }
        }
    });
}

Surprises& Surprises::operator+=(const Surprises& other) {
    for (std::size_t step = 0; step < values_.size(); ++step) {
        for (int channel = 0; channel < 12; ++channel) {
            values_[step][channel].append_range(other.values_[step][channel]);
        }
    }
    return *this;
}

double Surprises::inside(std::size_t step, int first, int last) const {
    double count = 0;
    double within = 0;
    for (int channel = first; channel < last; ++channel) {
        count += static_cast<double>(values_[step][channel].size());
        within +=
            static_cast<double>(std::ranges::count_if(values_[step][channel], [](float size) { return size <= 2; }));
    }
    return within / count;
}

ChannelRows Surprises::calibration() const {
    ChannelRows scale = ChannelRows::Ones(static_cast<Index>(values_.size()), 12);
    for (Index step = 0; step < scale.rows(); ++step) {
        for (int channel = 0; channel < 12; ++channel) {
            std::vector<float> sizes = values_[step][channel];
            if (sizes.empty()) {
                scale(step, channel) = scale(std::max<Index>(0, step - 1), channel);
                continue;
            }
            const auto edge =
                sizes.begin() + static_cast<std::ptrdiff_t>(insideShare * static_cast<double>(sizes.size()));
            std::ranges::nth_element(sizes, edge);
            scale(step, channel) = std::max(1e-6F, *edge / 2);
        }
    }
    return scale;
}

} // namespace kestrel::flight
