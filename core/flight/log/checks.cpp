#include "core/flight/log/checks.h"

#include "core/flight/log/attitude.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace kestrel::flight {

namespace {

/// Quantities are compared over windows that are long enough to average noise and short delays away.
constexpr double windowSeconds = 0.4;
constexpr int windowLimit = 1000;
constexpr std::size_t leastWindows = 8;

/// Over one window: what differencing gives, and what the log claims for it.
struct Pair {
    Eigen::Vector3d derived;
    Eigen::Vector3d claimed;
};

struct Pairs {
    std::vector<Pair> velocity;
    std::vector<Pair> rates;
    std::vector<Pair> tilt;
};

/// A track at the evenly spaced moments of a window, or nothing if it has a gap there.
std::vector<Eigen::Vector4d> excerptOf(const Track& track, double start, double step, std::size_t steps) {
    std::vector<Eigen::Vector4d> values;
    for (std::size_t i = 0; i <= steps; ++i) {
        const auto value = track.at(start + step * static_cast<double>(i));
        if (!value) {
            return {};
        }
        values.push_back(*value);
    }
    return values;
}

/// By the trapezoid rule.
Eigen::Vector3d meanOf(std::size_t first, std::size_t last, const auto& value) {
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    for (std::size_t i = first; i <= last; ++i) {
        sum += (i == first || i == last ? 0.5 : 1.0) * value(i);
    }
    return sum / static_cast<double>(last - first);
}

/// `steps` is even.
void addWindow(Pairs& pairs, const Signals& logged, double start, double step, std::size_t steps) {
    const auto positions = excerptOf(logged.position, start, step, steps);
    const auto velocities = excerptOf(logged.velocity, start, step, steps);
    const auto rates = excerptOf(logged.rates, start, step, steps);
    const auto attitudes = excerptOf(logged.attitude, start, step, steps);
    const double seconds = step * static_cast<double>(steps);
    const bool body = logged.reading.velocity == VelocityFrame::Body;
    const bool hasVelocity = !velocities.empty() && (!body || !attitudes.empty());
    const auto attitude = [&](std::size_t i) { return Eigen::Quaterniond(attitudes[i]).normalized(); };
    const auto velocity = [&](std::size_t i) -> Eigen::Vector3d {
        return body ? attitude(i) * velocities[i].head<3>() : Eigen::Vector3d(velocities[i].head<3>());
    };
    const auto travel = [&](std::size_t first, std::size_t last) -> Eigen::Vector3d {
        return (positions[last] - positions[first]).head<3>() / (step * static_cast<double>(last - first));
    };
    if (hasVelocity && !positions.empty() && (!body || logged.heading)) {
        pairs.velocity.push_back({travel(0, steps), meanOf(0, steps, velocity)});
    }
    if (attitudes.empty()) {
        return;
    }
    const auto vertical = [&](std::size_t i) { return attitude(i).conjugate() * Eigen::Vector3d::UnitZ(); };
    if (!rates.empty()) {
        Eigen::Vector3d turn = Eigen::Vector3d::Zero();
        for (std::size_t i = 0; i < steps; ++i) {
            Eigen::Vector3d part = rotationVectorOf(attitude(i).conjugate() * attitude(i + 1));
            if (!logged.heading) {
                // Roll and pitch show nothing of a turn about the vertical, so that is taken on trust.
                part += vertical(i) * vertical(i).dot(step * rates[i].head<3>() - part);
            }
            turn += part;
        }
        pairs.rates.push_back({turn / seconds, meanOf(0, steps, [&](std::size_t i) { return rates[i].head<3>(); })});
    }
    const Track& moving = hasVelocity ? logged.velocity : logged.position;
    if (logged.tilt && (logged.heading || (body && hasVelocity)) && (hasVelocity || !positions.empty()) &&
        moving.has[0] && moving.has[1]) {
        const std::size_t half = steps / 2;
        const Eigen::Vector3d change = hasVelocity ? Eigen::Vector3d(velocity(steps) - velocity(0))
                                                   : Eigen::Vector3d(2 * (travel(half, steps) - travel(0, half)));
        const auto axis = meanOf(0, steps, [&](std::size_t i) { return attitude(i) * Eigen::Vector3d::UnitZ(); });
        // Along the heading, a trim that the aircraft hovers in is a constant.
        const Eigen::AngleAxisd unturn(-eulerOf(attitude(half)).z(), Eigen::Vector3d::UnitZ());
        pairs.tilt.push_back({unturn * change / seconds, unturn * axis * gravity});
    }
}

Pairs pairsOf(const Signals& logged) {
    const double spacing = logged.spacing();
    const double step = logged.tick ? spacing * std::ceil(0.008 / spacing) : std::min(spacing, 0.02);
    const auto steps = 2 * static_cast<std::size_t>(std::max(1.0, std::round(windowSeconds / step / 2)));
    const double seconds = step * static_cast<double>(steps);
    // Windows are spread over the samples, so that none is lost to a long gap.
    const auto covered = [](const Track* track) { return static_cast<double>(track->times.size()) * track->spacing; };
    const Track& longest = *std::ranges::max(logged.stateTracks(), {}, covered);
    const double stride = seconds * std::ceil(covered(&longest) / seconds / windowLimit) / longest.spacing;
    Pairs pairs;
    for (int window = 0; window < windowLimit && window * stride + 1 < static_cast<double>(longest.times.size());
         ++window) {
        const double start = longest.times[std::lround(window * stride)];
        if (!logged.breaksWithin(start - spacing, start + seconds + spacing)) {
            addWindow(pairs, logged, start, step, steps);
        }
    }
    return pairs;
}

/// How the two sides of some pairs vary together, along the axes that both have.
class Comparison {
public:
    /// An axis along which the root mean square is below `least` does not move.
    Comparison(std::vector<Pair> pairs, std::array<bool, 3> axes, double least) : least_(least * least) {
        const Eigen::Vector3d mask(axes[0], axes[1], axes[2]);
        for (auto side : {&Pair::derived, &Pair::claimed}) {
            // A few wild windows must not outweigh all the others.
            const auto size = [&](const Pair& pair) { return (pair.*side).cwiseProduct(mask).norm(); };
            const double usual = quantile(pairs | std::views::transform(size) | std::ranges::to<std::vector>(), 0.95);
            std::erase_if(pairs, [&](const Pair& pair) { return size(pair) > 4 * usual + 10 * least; });
        }
        count_ = static_cast<double>(pairs.size());
        if (pairs.size() < leastWindows) {
            return;
        }
        Eigen::Matrix3Xd derived(3, pairs.size());
        Eigen::Matrix3Xd claimed(3, pairs.size());
        for (const auto [i, pair] : std::views::enumerate(pairs)) {
            derived.col(i) = pair.derived.cwiseProduct(mask);
            claimed.col(i) = pair.claimed.cwiseProduct(mask);
        }
        derived.colwise() -= Eigen::Vector3d(derived.rowwise().mean());
        claimed.colwise() -= Eigen::Vector3d(claimed.rowwise().mean());
        // A single jolt, as when an aircraft is set down, shows nothing.
        const Eigen::ArrayXd energy = derived.colwise().squaredNorm() + claimed.colwise().squaredNorm();
        if (energy.sum() < leastWindows / 2.0 * energy.maxCoeff()) {
            return;
        }
        both_ = derived.lazyProduct(claimed.transpose()) / count_;
        derived_ = derived.rowwise().squaredNorm() / count_;
        claimed_ = claimed.rowwise().squaredNorm() / count_;
        const Eigen::Index shorter = derived.cols() - 1;
        lagged_ = derived.leftCols(shorter).cwiseProduct(derived.rightCols(shorter)).sum() / count_;
    }

    [[nodiscard]] bool moves() const { return derived_.sum() > least_ || claimed_.sum() > least_; }

    /// Whether the derived side is motion, and not the differenced noise of a sensor.
    [[nodiscard]] bool isSmooth() const {
        return derived_.sum() > 4 * least_ && lagged_ > 0.4 * derived_.sum() && count_ > 3 * leastWindows;
    }

    [[nodiscard]] double correlation() const {
        return both_.trace() / std::sqrt(derived_.sum() * claimed_.sum() + 1e-300);
    }

    /// Of a derived axis with a claimed one; 0 unless the first moves.
    [[nodiscard]] double correlation(int derived, int claimed) const {
        return derived_[derived] > least_ / 4
                   ? both_(derived, claimed) / std::sqrt(derived_[derived] * claimed_[claimed] + 1e-300)
                   : 0;
    }

    /// Whether a correlation is at least that strong, and more than chance would give.
    [[nodiscard]] bool exceeds(double correlation, double strength) const {
        return correlation > std::max(strength, std::tanh(4 / std::sqrt(count_)));
    }

    /// The derived side over the claimed one. Noise leaves it anywhere within the factor `correlation` of this.
    [[nodiscard]] double ratio() const { return std::sqrt(derived_.sum() / (claimed_.sum() + 1e-300)); }

    /// Whether the ratio is surely beyond a factor, either way.
    [[nodiscard]] bool differsBy(double factor) const {
        return exceeds(std::abs(correlation()), 0.6) &&
               std::max(ratio(), 1 / ratio()) * std::abs(correlation()) > factor;
    }

    [[nodiscard]] double misfit(double sign) const {
        return moves() ? 1 - 2 * sign * both_.trace() / (derived_.sum() + claimed_.sum()) : 1;
    }

private:
    double least_;
    double count_ = 0;
    double lagged_ = 0;
    Eigen::Matrix3d both_ = Eigen::Matrix3d::Zero();
    Eigen::Vector3d derived_ = Eigen::Vector3d::Zero();
    Eigen::Vector3d claimed_ = Eigen::Vector3d::Zero();
};

struct Wording {
    std::string_view claimed;
    std::string_view derived;
    std::array<std::string_view, 3> axes;
};

/// What is wrong with the axes, if the data shows it.
std::string describeAxes(const Comparison& comparison, const Wording& words, std::span<const std::string> columns) {
    for (int axis = 0; axis < 3; ++axis) {
        const double own = comparison.correlation(axis, axis);
        for (int other = 0; other < 3; ++other) {
            const double rival = comparison.correlation(axis, other);
            if (other != axis && comparison.exceeds(std::abs(rival), 0.8) &&
                1 - rival * rival < 0.25 * (1 - own * own) && std::abs(own) < 0.9) {
                return std::format("{} {} follows {}'{}', not '{}'", words.derived, words.axes[axis],
                                   rival < 0 ? "minus " : "", columns[other], columns[axis]);
            }
        }
        if (comparison.exceeds(-own, 0.6)) {
            return std::format("'{}' has the opposite sign to {} {}", columns[axis], words.derived, words.axes[axis]);
        }
    }
    return {};
}

Check judge(const Comparison& comparison, const Wording& words, std::span<const std::string> columns) {
    const auto check = [&](Verdict verdict, std::string text) {
        return Check{verdict, std::move(text), comparison.misfit(1)};
    };
    if (!comparison.moves()) {
        return check(Verdict::Undecided, std::format("{} cannot be compared with {}", words.claimed, words.derived));
    }
    if (std::string text = describeAxes(comparison, words, columns); !text.empty()) {
        return check(Verdict::Contradicts, std::move(text));
    }
    const std::string size = std::format("{} is {:.3g} times {}", words.derived, comparison.ratio(), words.claimed);
    if (comparison.differsBy(1.5) || (comparison.ratio() < 0.05 && comparison.ratio() > 0)) {
        return check(Verdict::Contradicts, size);
    }
    const std::string strength = std::format("(correlation {:.2f})", comparison.correlation());
    if (comparison.correlation() < 0.5) {
        return check(comparison.isSmooth() ? Verdict::Contradicts : Verdict::Undecided,
                     std::format("{} does not follow {} {}", words.claimed, words.derived, strength));
    }
    if (comparison.differsBy(1.08)) {
        return check(Verdict::Doubtful, size + ", so the log's clock may be off by that factor");
    }
    return check(Verdict::Agrees, std::format("{} follows {} {}", words.claimed, words.derived, strength));
}

void judgeTilt(Checks& checks, const Comparison& comparison) {
    const double correlation = comparison.correlation();
    const double forward = comparison.correlation(0, 0);
    const double sideways = comparison.correlation(1, 1);
    const double crossed = std::min(std::abs(comparison.correlation(0, 1)), std::abs(comparison.correlation(1, 0)));
    checks.tilt = {Verdict::Undecided, "the tilt does not show which way is up",
                   comparison.misfit(correlation < 0 ? -1 : 1)};
    if ((forward * sideways < 0 && comparison.exceeds(std::min(std::abs(forward), std::abs(sideways)), 0.6)) ||
        (comparison.exceeds(crossed, 0.7) && std::max(std::abs(forward), std::abs(sideways)) < crossed / 2)) {
        checks.tilt.verdict = Verdict::Contradicts;
        checks.tilt.text = "the aircraft does not accelerate the way it tilts, so its position and its attitude are "
                           "in different frames, or an axis is swapped or negated";
    } else if (comparison.ratio() > 1 && comparison.differsBy(2.5)) {
        checks.tilt.verdict = Verdict::Contradicts;
        checks.tilt.text = std::format("the aircraft accelerates {:.3g} times as hard as its tilt explains; lengths "
                                       "are in metres unless their headers give a unit, as 'x [mm]' does",
                                       comparison.ratio());
    } else if (comparison.exceeds(std::abs(correlation), 0.3) && comparison.ratio() * std::abs(correlation) > 0.2) {
        checks.frame = correlation < 0 ? Frame::Ned : Frame::Enu;
        checks.tilt.verdict = Verdict::Agrees;
        checks.tilt.text = std::format("the aircraft accelerates the way it tilts if z points {} (correlation {:.2f})",
                                       correlation < 0 ? "down" : "up", std::abs(correlation));
    }
}

} // namespace

const Check* Checks::contradiction() const {
    const auto checks = all();
    const auto* found = std::ranges::find(checks, Verdict::Contradicts, &Check::verdict);
    return found == checks.end() ? nullptr : *found;
}

Checks checkSignals(const Signals& logged) {
    const Pairs pairs = pairsOf(logged);
    std::array<bool, 3> moved{};
    std::array<bool, 3> turned{};
    for (std::size_t i = 0; i < 3; ++i) {
        moved[i] = logged.position.has[i] && logged.velocity.has[i];
        turned[i] = logged.rates.has[i] && (i < 2 ? logged.tilt : logged.heading);
    }
    const std::span<const std::string> columns = logged.reading.columns;
    Checks checks{.velocity = judge({pairs.velocity, moved, 0.03},
                                    {"the logged velocity", "the change of position", {"in x", "in y", "in z"}},
                                    columns.subspan(velocityFields.first)),
                  .rates = judge({pairs.rates, turned, 0.015},
                                 {"the logged rate", "the change of attitude", {"about x", "about y", "about z"}},
                                 columns.subspan(rateFields.first)),
                  .tilt = {}};
    judgeTilt(checks, {pairs.tilt, {true, true, false}, 0.05});
    if (logged.impossibleAngles) {
        checks.rates = {Verdict::Contradicts, "its pitch often lies beyond the vertical"};
    }
    return checks;
}

} // namespace kestrel::flight
