#include "core/flight/log/resampling.h"

#include "core/flight/log/attitude.h"
#include "core/flight/log/clock.h"
#include "core/flight/log/spans.h"
#include "core/io/error.h"

#include <format>
#include <numbers>
#include <ranges>

namespace kestrel::flight {

namespace {

constexpr std::size_t rowLimit = 20'000'000;
constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// A log that ticks with the clock, but for rounding or a slow drift, is put exactly on it.
void snap(Signals& logged, double period) {
    if (!logged.tick) {
        return;
    }
    const double ratio = *logged.tick / period;
    const double tick = ratio < 1 ? period / std::round(1 / ratio) : period * std::round(ratio);
    if (std::abs(tick / *logged.tick - 1) > 1e-3) {
        return;
    }
    const auto move = [&](double& time) {
        const double nearest = std::round(time / tick) * tick;
        time = std::abs(nearest - time) < tick / 4 ? nearest : time;
    };
    for (Track* track : {&logged.position, &logged.attitude, &logged.velocity, &logged.rates}) {
        std::ranges::for_each(track->times, move);
    }
    for (Track& control : logged.controls) {
        std::ranges::for_each(control.times, move);
    }
    std::ranges::for_each(logged.breaks, move);
    move(logged.end);
}

/// Gaps take as much memory as flight does, so a small file must not make a vast flight.
void requireFewRows(const Signals& logged, double period) {
    constexpr std::size_t rowsPerSample = 100;
    std::size_t samples = 0;
    for (const Track* track : logged.stateTracks()) {
        samples = std::max(samples, track->times.size());
    }
    const std::size_t limit = std::clamp(rowsPerSample * samples, 2'500'000UZ, rowLimit);
    if (logged.end / period < static_cast<double>(limit)) {
        return;
    }
    Range gap{0, 0};
    for (const Track* track : logged.stateTracks()) {
        const auto widen = [&](double from, double to) {
            gap = to - from > gap.high - gap.low ? Range{from, to} : gap;
        };
        for (const auto& [from, to] : track->times | std::views::pairwise) {
            widen(from, to);
        }
        widen(track->empty() ? logged.end : track->times.back(), logged.end);
    }
    throw InputError(
        logged.file,
        std::format("it spans {:.6g} s, which at {:.4g} Hz is over the limit of {} rows for {} samples; {}", logged.end,
                    1 / period, limit, samples,
                    gap.high - gap.low > logged.end / 100
                        ? std::format("its time leaps from {:.6g} s to {:.6g} s, so correct it or split the file there",
                                      gap.low, gap.high)
                        : "split the file, or lower log.rate"));
}

/// Walks along a track, and shows nothing of it but what has been logged by then.
class Cursor {
public:
    Cursor(const Signals& logged, const Track& track) : logged_(logged), track_(track) {}

    void advance(double time) {
        time_ = time;
        while (seen_ < track_.times.size() && track_.times[seen_] <= time + sameTime) {
            ++seen_;
        }
    }

    [[nodiscard]] bool absent() const { return track_.empty(); }

    /// Seconds since the latest sample.
    [[nodiscard]] double age() const {
        const double age = seen_ == 0 ? 0 : time_ - track_.times[seen_ - 1];
        return age > sameTime ? age : 0;
    }

    /// The latest sample: NaN if that is too old, and zero in a track that has none.
    [[nodiscard]] Eigen::Vector4d latest() const {
        if (seen_ == 0 || age() > track_.longestStep()) {
            return Eigen::Vector4d::Constant(absent() ? 0 : missing);
        }
        return track_.values[seen_ - 1];
    }

    /// The sample about `seconds` before the latest, or the earliest since a gap or break, and how much earlier it is.
    [[nodiscard]] std::pair<Eigen::Vector4d, double> earlier(double seconds) const {
        if (seen_ == 0) {
            return {latest(), 0};
        }
        const std::vector<double>& times = track_.times;
        std::size_t i = seen_ - 1;
        while (i > 0 && times[seen_ - 1] - times[i] < 0.9 * seconds &&
               times[i] - times[i - 1] <= track_.longestStep() && !logged_.breaksWithin(times[i - 1], times[i])) {
            --i;
        }
        return {track_.values[i], times[seen_ - 1] - times[i]};
    }

    /// NaN with no earlier sample.
    [[nodiscard]] Eigen::Vector3d slope(double seconds) const {
        const auto [value, before] = earlier(seconds);
        return (latest() - value).head<3>() / (before > 0 ? before : missing);
    }

    /// The latest sample, carried along its recent trend. A trend over a few samples adds little of their noise.
    [[nodiscard]] Eigen::Vector3d carried() const {
        Eigen::Vector3d value = latest().head<3>();
        if (age() > 0) {
            const Eigen::Vector3d trend = slope(3 * track_.spacing);
            value += trend.allFinite() ? Eigen::Vector3d(trend * age()) : Eigen::Vector3d::Zero();
        }
        return value;
    }

    /// The mean of the first component, each sample held until the next, over the coming `seconds`.
    [[nodiscard]] double heldMean(double seconds) const {
        double value = latest()[0];
        double mean = value;
        for (std::size_t i = seen_; i < track_.times.size() && track_.times[i] < time_ + seconds - sameTime; ++i) {
            mean += (track_.values[i][0] - value) * (time_ + seconds - track_.times[i]) / seconds;
            value = track_.values[i][0];
        }
        return mean;
    }

    /// Whether the time lies between two samples with a gap or a break between them. This does look ahead.
    [[nodiscard]] bool adrift() const {
        if (age() == 0) {
            return false;
        }
        return seen_ == track_.times.size() ? age() > track_.spacing
                                            : track_.times[seen_] - track_.times[seen_ - 1] > track_.longestStep();
    }

private:
    const Signals& logged_;
    const Track& track_;
    std::size_t seen_ = 0;
    double time_ = 0;
};

/// In the file's frame.
Channels channelsOf(const Signals& logged) {
    Channels channels{.tilt = logged.tilt, .heading = logged.heading};
    for (std::size_t i = 0; i < 3; ++i) {
        channels.position[i] = logged.position.has[i];
        channels.velocity[i] =
            logged.velocity.has[i] ||
            (logged.position.has[i] && (logged.velocity.empty() || logged.reading.velocity == VelocityFrame::World));
        channels.rates[i] = logged.rates.has[i] || (i < 2 ? logged.tilt : logged.heading);
    }
    for (std::size_t i = 0; i < 4; ++i) {
        channels.controls[i] = !logged.controls[i].empty();
    }
    return channels;
}

class Resampler {
public:
    Resampler(const Signals& logged, double period)
        : logged_(logged), period_(period), channels_(channelsOf(logged)), position_(logged, logged.position),
          attitude_(logged, logged.attitude), velocity_(logged, logged.velocity), rates_(logged, logged.rates) {
        for (const Track& control : logged.controls) {
            controls_.emplace_back(logged, control);
        }
    }

    /// Returns whether every track goes on unbroken at that time.
    bool advance(double time) {
        bool whole = true;
        for (Cursor* cursor : {&position_, &attitude_, &velocity_, &rates_, &controls_[0], &controls_[1], &controls_[2],
                               &controls_[3]}) {
            cursor->advance(time);
            whole = whole && !cursor->adrift();
        }
        return whole;
    }

    /// In the file's frame.
    [[nodiscard]] State state() const {
        State state;
        state.rates = rates();
        if (!attitude_.absent()) {
            state.attitude = Eigen::Quaterniond(attitude_.latest());
            if (attitude_.age() > 0) {
                state.attitude = withLoggedAngles(state.attitude * fromRotationVector(state.rates * attitude_.age()));
            }
        }
        state.velocity = velocity_.carried();
        if (logged_.reading.velocity == VelocityFrame::Body) {
            state.velocity = state.attitude * state.velocity;
        }
        state.position = position_.latest().head<3>();
        for (int i = 0; i < 3; ++i) {
            if (!logged_.velocity.has[i]) {
                state.velocity[i] = channels_.velocity[i] ? position_.slope(period_)[i] : 0;
            }
            if (channels_.position[i] && position_.age() > 0) {
                state.position[i] += state.velocity[i] * position_.age();
            }
        }
        return state;
    }

    [[nodiscard]] Controls controls() const {
        return Controls::NullaryExpr([&](Eigen::Index i) { return controls_[i].heldMean(period_); });
    }

private:
    [[nodiscard]] Eigen::Vector3d rates() const {
        Eigen::Vector3d rates = rates_.carried();
        for (int i = 0; i < 3; ++i) {
            if (channels_.rates[i] && !logged_.rates.has[i]) {
                const auto [before, seconds] = attitude_.earlier(period_);
                const auto turn = Eigen::Quaterniond(before).conjugate() * Eigen::Quaterniond(attitude_.latest());
                rates[i] = seconds > 0 ? rotationVectorOf(turn)[i] / seconds : missing;
            }
        }
        return rates;
    }

    [[nodiscard]] Eigen::Quaterniond withLoggedAngles(const Eigen::Quaterniond& attitude) const {
        if (channels_.tilt && channels_.heading) {
            return attitude;
        }
        return fromEuler(
            eulerOf(attitude).cwiseProduct(channels_.tilt ? Eigen::Vector3d(1, 1, 0) : Eigen::Vector3d(0, 0, 1)));
    }

    const Signals& logged_;
    double period_;
    Channels channels_;
    Cursor position_;
    Cursor attitude_;
    Cursor velocity_;
    Cursor rates_;
    std::vector<Cursor> controls_;
};

void turnToNorthEastDown(Flight& flight) {
    const Eigen::Quaterniond body(0, 1, 0, 0);
    // With no heading the body's x axis is to point north, not east.
    const Eigen::Quaterniond world = flight.channels.heading
                                         ? Eigen::Quaterniond(0, -std::numbers::sqrt2 / 2, -std::numbers::sqrt2 / 2, 0)
                                         : body.conjugate();
    for (State& state : flight.states) {
        state.position = inFrame(Frame::Enu, state.position);
        state.velocity = inFrame(Frame::Enu, state.velocity);
        state.attitude = world * state.attitude * body;
        state.rates.tail<2>() *= -1;
    }
    std::swap(flight.channels.position[0], flight.channels.position[1]);
    std::swap(flight.channels.velocity[0], flight.channels.velocity[1]);
}

} // namespace

Eigen::Vector3d inFrame(Frame frame, const Eigen::Vector3d& northEastDown) {
    return frame == Frame::Ned ? northEastDown
                               : Eigen::Vector3d(northEastDown.y(), northEastDown.x(), -northEastDown.z());
}

Flight resample(Signals logged, double period, const Context& context) {
    snap(logged, period);
    requireFewRows(logged, period);
    const auto rows = static_cast<std::size_t>((logged.end + sameTime) / period) + 1;
    Flight flight{.name = {}, .period = period, .channels = channelsOf(logged), .frame = logged.reading.frame};
    for (std::size_t i = 0; i < controlFields.size; ++i) {
        if (flight.channels.controls[i]) {
            flight.controlNames[i] = logged.reading.columns[controlFields.first + i];
        }
    }
    const Eigen::Vector3d nowhere = Eigen::Vector3d::Constant(missing);
    const State unknown{nowhere, Eigen::Quaterniond(missing, missing, missing, missing), nowhere, nowhere};
    flight.states.reserve(rows);
    flight.controls.reserve(rows);
    Resampler resampler(logged, period);
    for (std::size_t row = 0; row < rows; ++row) {
        context.throwIfStopped();
        const double time = static_cast<double>(row) * period;
        const bool whole = resampler.advance(time);
        const State state = resampler.state();
        const bool known = std::isfinite(state.position.sum() + state.attitude.coeffs().sum() + state.velocity.sum() +
                                         state.rates.sum());
        flight.states.push_back(known ? state : unknown);
        flight.controls.push_back(resampler.controls());
        if (whole && known && flight.controls.back().allFinite()) {
            if (flight.unbroken.empty() || flight.unbroken.back().last != row ||
                logged.breaksWithin(time - period, time)) {
                flight.unbroken.push_back({row, row});
            }
            ++flight.unbroken.back().last;
        }
    }
    if (flight.frame == Frame::Enu) {
        if (!logged.heading && logged.reading.velocity == VelocityFrame::Body) {
            // The body faces north, so its forward and left are the world's y and -x.
            for (State& state : flight.states) {
                state.velocity.head<2>() = Eigen::Vector2d(-state.velocity.y(), state.velocity.x());
            }
            std::swap(flight.channels.velocity[0], flight.channels.velocity[1]);
        }
        turnToNorthEastDown(flight);
    }
    return flight;
}

} // namespace kestrel::flight
