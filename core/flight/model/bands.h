#pragma once

#include "core/flight/model/errors.h"
#include "core/flight/model/noise.h"

namespace kestrel::flight {

/// A state as it is plotted: north, east and down; their velocities; roll, pitch and yaw; p, q and r.
using ChannelValues = Eigen::Matrix<double, 1, 12>;
using ChannelRows = Eigen::Matrix<double, Eigen::Dynamic, 12>;
ChannelValues channelsOf(const State& state);
/// Whether logs with these channels have that one.
bool hasChannel(const Channels& channels, int channel);

/// How uncertain a model's predictions are.
struct Bands {
    NoiseModel noise{};
    /// What the spread of sampled rollouts is multiplied by, with a row for each step ahead. The last holds beyond.
    ChannelRows scale = ChannelRows::Ones(1, 12);

    /// The standard deviations of a batch that has been run: for each start, a row for each step from the first on.
    [[nodiscard]] std::vector<ChannelRows> deviations(const Dynamics& dynamics, const Rollout& batch,
                                                      std::size_t count) const;
};

/// The errors of predictions, in standard deviations.
class Surprises {
public:
    explicit Surprises(std::size_t steps) : values_(steps) {}
    void add(const Dynamics& dynamics, const Bands& bands, std::span<const Start> starts);
    Surprises& operator+=(const Surprises& other);

    /// The share that is inside two standard deviations, over channels `first` to `last`, without `last`. NaN if there
    /// are none.
    [[nodiscard]] double inside(std::size_t step, int first, int last) const;
    /// The Bands::scale at which as many would be inside as of a normal distribution.
    [[nodiscard]] ChannelRows calibration() const;

private:
    /// By step from the first on, then channel.
    std::vector<std::array<std::vector<float>, 12>> values_;
};

} // namespace kestrel::flight
