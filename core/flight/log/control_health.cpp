#include "core/flight/log/control_health.h"

#include "core/flight/log/health.h"
#include "core/flight/log/spans.h"
#include "core/flight/log/track.h"
#include "core/io/text.h"

#include <Eigen/Cholesky>

#include <format>
#include <ranges>

namespace kestrel::flight {

namespace {

/// A control of which this much variance is explained has too little of its own to show what it does.
constexpr double explained = 0.98;
constexpr std::size_t sampleLimit = 20'000;

auto rowsOf(std::span<const RowSpan> spans) {
    return spans | std::views::transform([](RowSpan span) { return std::views::iota(span.first, span.last); }) |
           std::views::join;
}

Range rangeOf(const Flight& flight, std::span<const RowSpan> spans, int control) {
    Range range{std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};
    for (const std::size_t row : rowsOf(spans)) {
        range = {std::min(range.low, flight.controls[row][control]),
                 std::max(range.high, flight.controls[row][control])};
    }
    return range;
}

/// What an autopilot would feed back: position and velocity in the body's frame, attitude, and rates.
constexpr int feedbackCount = 12;
Eigen::Vector<double, feedbackCount> feedbackOf(const State& state, const Eigen::Vector3d& origin) {
    const Eigen::Quaterniond toBody = state.attitude.conjugate();
    Eigen::Vector<double, feedbackCount> feedback;
    feedback << toBody * (state.position - origin), toBody * state.velocity,
        state.attitude.vec() * (state.attitude.w() < 0 ? -1 : 1), state.rates;
    return feedback;
}

/// The covariance, about each flight's own mean, of the controls and then the feedback.
std::pair<Eigen::MatrixXd, std::size_t> covarianceOf(std::span<const Flight> flights) {
    constexpr int size = 4 + feedbackCount;
    std::size_t rows = 0;
    for (const Flight& flight : flights) {
        rows += rowsIn(flight.usable);
    }
    Eigen::MatrixXd covariance = Eigen::MatrixXd::Zero(size, size);
    std::size_t samples = 0;
    for (const Flight& flight : flights) {
        std::vector<std::size_t> picked;
        for (const RowSpan& span : flight.usable) {
            for (std::size_t row = span.first; row < span.last; row += rows / sampleLimit + 1) {
                picked.push_back(row);
            }
        }
        if (picked.empty()) {
            continue;
        }
        Eigen::Vector3d origin = Eigen::Vector3d::Zero();
        for (const std::size_t row : picked) {
            origin += flight.states[row].position / static_cast<double>(picked.size());
        }
        Eigen::MatrixXd data(size, picked.size());
        for (const auto [i, row] : std::views::enumerate(picked)) {
            data.col(i) << flight.controls[row], feedbackOf(flight.states[row], origin);
        }
        data.colwise() -= Eigen::VectorXd(data.rowwise().mean());
        covariance += data * data.transpose();
        samples += picked.size();
    }
    return {covariance, samples};
}

/// The share of one variable's variance that a linear function of some others explains.
double shareExplained(const Eigen::MatrixXd& correlation, int variable, const std::vector<int>& others) {
    Eigen::MatrixXd among = correlation(others, others);
    among.diagonal().array() += 1e-6;
    const Eigen::VectorXd with = correlation(others, variable);
    return with.dot(among.llt().solve(with));
}

} // namespace

std::vector<RowSpan> interpolatedRows(const Flight& flight) {
    std::vector<bool> straight(flight.states.size());
    const auto stride = static_cast<std::size_t>(std::ceil(0.1 / flight.period));
    const Eigen::Array4d logged = Eigen::Array<bool, 4, 1>(flight.channels.controls.data()).cast<double>();
    for (const RowSpan& span : flight.usable) {
        for (std::size_t row = span.first + stride; row + stride < span.last; ++row) {
            const Eigen::Array4d before = flight.controls[row] - flight.controls[row - stride];
            const Eigen::Array4d after = flight.controls[row + stride] - flight.controls[row];
            straight[row] = logged.sum() > 1 && ((after - before).abs() < 0.002 * before.abs() || logged == 0).all();
        }
    }
    std::vector<RowSpan> lines = spansOf(straight);
    std::erase_if(lines, [&](RowSpan line) { return static_cast<double>(line.size()) * flight.period < 1; });
    for (RowSpan& line : lines) {
        line = {line.first - stride, line.last + stride};
    }
    return lines;
}

std::string describeRunaway(const Flight& flight, std::span<const RowSpan> lines) {
    // What follows such a line may be as wrong as its end, so only what comes before is trusted.
    const auto before = overlap(flight.usable, std::array{RowSpan{0, lines.front().first}});
    for (int control = 0; control < 4 && !before.empty(); ++control) {
        const Range sound = rangeOf(flight, before, control);
        const Range filled = rangeOf(flight, lines, control);
        if (filled.high - filled.low > 5 * std::max({sound.high - sound.low, -sound.low, sound.high})) {
            return std::format("'{}' runs from {:.6g} to {:.6g}, far outside its range of {:.6g} to {:.6g}, so the "
                               "controls were not logged along with the state",
                               flight.controlNames[control], filled.low, filled.high, sound.low, sound.high);
        }
    }
    return {};
}

void leaveOutOtherScales(Logbook& logbook) {
    constexpr double factor = 10;
    struct Size {
        Flight* flight;
        double controls = 0;
        double rates = 0;
    };
    std::vector<Size> sizes;
    for (Flight& flight : logbook.flights) {
        if (const auto rows = static_cast<double>(rowsIn(flight.usable)); rows > 0) {
            Size& size = sizes.emplace_back(&flight);
            for (const std::size_t row : rowsOf(flight.usable)) {
                size.controls += flight.controls[row].norm() / rows;
                size.rates += flight.states[row].rates.norm() / rows;
            }
        }
    }
    if (sizes.size() < 2) {
        return;
    }
    std::ranges::stable_sort(sizes, {}, &Size::controls);
    const Size typical = sizes[(sizes.size() - 1) / 2];
    for (const Size& size : sizes) {
        const double ratio = size.controls / typical.controls;
        const double unexplained = ratio * typical.rates / size.rates;
        if (std::isfinite(ratio) && ratio > 0 &&
            (std::min(ratio, unexplained) > factor || std::max(ratio, unexplained) < 1 / factor)) {
            logbook.findings.push_back(
                leaveOut(*size.flight, std::format("its controls are {:.3g} times those of {}, as if in other units",
                                                   ratio, typical.flight->name)));
        }
    }
}

std::vector<Finding> examineControls(std::span<const Flight> flights) {
    const auto used = std::ranges::find_if(flights, [](const Flight& flight) { return !flight.usable.empty(); });
    if (used == flights.end()) {
        return {};
    }
    std::vector<Finding> findings;
    const auto warn = [&](const Names& controls, std::string_view what) {
        if (!controls.empty()) {
            findings.push_back({Severity::Warning, "", std::format("{}: '{}'.", what, join(controls, "', '"))});
        }
    };
    std::vector<int> moving;
    Names still;
    for (int control = 0; control < 4; ++control) {
        if (std::ranges::any_of(flights, [&](const Flight& flight) {
                const Range range = rangeOf(flight, flight.usable, control);
                return range.high - range.low > 1e-9 * std::abs(range.high);
            })) {
            moving.push_back(control);
        } else if (used->channels.controls[control]) {
            still.push_back(used->controlNames[control]);
        }
    }
    warn(still, "Controls that never move, so the logs cannot show what they do");

    const auto [covariance, samples] = covarianceOf(flights);
    const Eigen::VectorXd scale = (covariance.diagonal().array() + 1e-18).rsqrt();
    const Eigen::MatrixXd correlation = scale.asDiagonal() * covariance * scale.asDiagonal();
    const auto feedback = std::views::iota(4, static_cast<int>(covariance.rows())) | std::ranges::to<std::vector>();
    Names together;
    Names echoes;
    for (const int control : moving) {
        std::vector<int> others = moving;
        std::erase(others, control);
        if (!others.empty() && shareExplained(correlation, control, others) > explained) {
            together.push_back(used->controlNames[control]);
        }
        if (samples > 5 * feedback.size() && shareExplained(correlation, control, feedback) > explained) {
            echoes.push_back(used->controlNames[control]);
        }
    }
    warn(together, "Controls that move together, so their effects cannot be told apart; move each on its own");
    warn(echoes, "Controls that only echo the state, as under an autopilot; add sweeps or noise to them");
    return findings;
}

} // namespace kestrel::flight
