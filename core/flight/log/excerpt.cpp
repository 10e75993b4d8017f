#include "core/flight/log/excerpt.h"

#include "core/flight/log/clock.h"
#include "core/flight/log/signals.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace kestrel::flight {

namespace {

constexpr std::size_t longLog = 200'000;
constexpr std::size_t stretchCount = 200;
constexpr double stretchSeconds = 4;
/// However wrong the unit of the time is.
constexpr double leastStretchRows = 400;

/// The last raw time of each stretch, by its first.
using Stretches = std::map<double, double>;

Stretches stretchesOf(std::span<const double> times, TimeUnit unit) {
    const std::size_t stride = times.size() / stretchCount;
    const double rows = stretchSeconds / (spacingOf(times.first(stride)) * secondsIn(unit));
    const auto length =
        static_cast<std::size_t>(std::min(std::max(leastStretchRows, rows), static_cast<double>(stride)));
    Stretches stretches;
    for (std::size_t first = 0; first + length < times.size(); first += stride) {
        if (times[first] < times[first + length]) {
            stretches.emplace(times[first], times[first + length]);
        }
    }
    return stretches;
}

Topic within(const Stretches& stretches, const Topic& topic, std::span<const double> times) {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < times.size(); ++row) {
        const auto next = stretches.upper_bound(times[row]);
        if (next != stretches.begin() && times[row] <= std::prev(next)->second) {
            rows.push_back(row);
        }
    }
    const auto picked = [&](const auto& all) {
        return rows | std::views::transform([&](std::size_t row) { return all[row]; }) | std::ranges::to<std::vector>();
    };
    Topic part{topic.name, {}, topic.lines.empty() ? topic.lines : picked(topic.lines)};
    for (const Column& column : topic.columns) {
        part.columns.emplace_back(column.name, picked(column.values));
    }
    return part;
}

} // namespace

std::optional<LogTable> excerptOf(const LogTable& table, const Reading& reading, const Context& context) {
    std::span<const double> longest;
    for (const Topic& topic : table.topics) {
        if (const Column* times = timeColumnOf(topic, table.kind, reading);
            times != nullptr && times->values.size() > longest.size()) {
            longest = times->values;
        }
    }
    const Stretches stretches = longest.size() > longLog ? stretchesOf(longest, reading.time) : Stretches();
    if (2 * stretches.size() < stretchCount) {
        return std::nullopt;
    }
    LogTable excerpt{table.file, table.kind, {}};
    for (const Topic& topic : table.topics) {
        context.throwIfStopped();
        // A slow topic is small, and may have no two samples in a stretch.
        const Column* times = timeColumnOf(topic, table.kind, reading);
        const bool whole = times == nullptr || times->values.size() < longest.size() / 50;
        excerpt.topics.push_back(whole ? topic : within(stretches, topic, times->values));
    }
    return excerpt;
}

} // namespace kestrel::flight
