#include "core/flight/log/track.h"

#include "core/flight/log/clock.h"

#include <algorithm>
#include <cmath>

namespace kestrel::flight {

namespace {

/// How far one component of a track moves from sample to sample.
class Steps {
public:
    Steps(const Track& track, int component, double least) : sizes_(track.times.size()) {
        std::vector<double> moves;
        moves.reserve(sizes_.size());
        for (std::size_t i = 1; i < sizes_.size(); ++i) {
            const double samples = std::max(1.0, (track.times[i] - track.times[i - 1]) / track.spacing);
            sizes_[i] = std::abs(track.values[i][component] - track.values[i - 1][component]) / samples;
            if (sizes_[i] > 0) {
                moves.push_back(sizes_[i]);
            }
        }
        usual_ = std::max(least, factor * quantile(std::move(moves), 0.8));
    }

    [[nodiscard]] double into(std::size_t sample) const { return sizes_[sample]; }

    [[nodiscard]] bool isLeap(double size, std::size_t sample) const {
        constexpr std::size_t reach = 12;
        return size > usual_ && size > factor * quantile({sizes_.begin() + std::max(sample, reach) - reach,
                                                          sizes_.begin() + std::min(sample + reach + 1, sizes_.size())},
                                                         0.75);
    }

private:
    static constexpr double factor = 8;
    std::vector<double> sizes_;
    double usual_;
};

} // namespace

double quantile(std::vector<double> values, double share) {
    if (values.empty()) {
        return 0;
    }
    if (const std::size_t stride = values.size() / 200'000; stride > 1) {
        // At uneven places, so that no rhythm in the values falls in step with the sample.
        for (std::size_t i = 0; i < values.size() / stride; ++i) {
            values[i] = values[i * stride + (i * 0x9E3779B97F4A7C15U >> 32U) % stride];
        }
        values.resize(values.size() / stride);
    }
    const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, place);
    return *place;
}

std::optional<Eigen::Vector4d> Track::at(double time) const {
    const auto after = static_cast<std::size_t>(std::ranges::lower_bound(times, time - sameTime) - times.begin());
    if (after < times.size() && times[after] <= time + sameTime) {
        return values[after];
    }
    if (after == 0 || after == times.size() || times[after] - times[after - 1] > longestStep()) {
        return std::nullopt;
    }
    const double share = (time - times[after - 1]) / (times[after] - times[after - 1]);
    return values[after - 1] + share * (values[after] - values[after - 1]);
}

std::vector<double> removeSpikes(Track& track, double least, const Context& context) {
    // The widest spike, in samples. In a slow log, a few samples are long enough for a real manoeuvre.
    const std::size_t width = track.spacing < 0.03 ? 3 : 1;
    const std::size_t count = track.times.size();
    std::vector<bool> spiked(count);
    for (int component = 0; component < 4; ++component) {
        if (!track.has[component]) {
            continue;
        }
        context.throwIfStopped();
        const Steps steps(track, component, least);
        for (std::size_t i = 1; i + 1 < count; ++i) {
            const double before = track.values[i - 1][component];
            const double leap = std::abs(track.values[i][component] - before);
            if (spiked[i - 1] || !steps.isLeap(steps.into(i), i)) {
                continue;
            }
            for (std::size_t back = i + 1; back <= i + width && back < count; ++back) {
                if (std::abs(track.values[back][component] - before) < leap / 3) {
                    std::fill(spiked.begin() + i, spiked.begin() + back, true);
                    break;
                }
            }
        }
    }
    std::vector<double> times;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
        if (spiked[i]) {
            times.push_back(track.times[i]);
        } else {
            track.times[kept] = track.times[i];
            track.values[kept++] = track.values[i];
        }
    }
    track.times.resize(kept);
    track.values.resize(kept);
    return times;
}

std::vector<double> findJumps(const Track& track, double least, const Context& context) {
    std::vector<double> times;
    for (int component = 0; component < 4; ++component) {
        if (track.has[component]) {
            context.throwIfStopped();
            const Steps steps(track, component, least);
            for (std::size_t i = 1; i < track.times.size(); ++i) {
                if (steps.isLeap(steps.into(i), i) && track.times[i] - track.times[i - 1] <= track.longestStep()) {
                    times.push_back(track.times[i]);
                }
            }
        }
    }
    return times;
}

} // namespace kestrel::flight
