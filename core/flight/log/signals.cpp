#include "core/flight/log/signals.h"

#include "core/flight/log/attitude.h"
#include "core/flight/log/clock.h"
#include "core/flight/log/headers.h"
#include "core/flight/log/px4.h"
#include "core/io/error.h"
#include "core/io/text.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

namespace kestrel::flight {

namespace {

/// Larger numbers are markers for "no value", and would overflow when squared.
constexpr double largestValue = 1e15;
/// In seconds. The slowest log sets the clock of all.
constexpr double longestSpacing = 2;

void sortEvents(std::vector<double>& times) {
    std::ranges::sort(times);
    times.erase(std::ranges::unique(times).begin(), times.end());
}

class Extraction {
public:
    Extraction(const LogTable& table, const Reading& reading, const Context& context)
        : table_(table), reading_(reading), context_(context) {
        for (std::size_t field = 1; field < fieldCount; ++field) {
            if (!reading.columns[field].empty()) {
                columns_[field] = findColumn(table, reading.columns[field]);
            }
            const bool control = field >= controlFields.first && field < controlFields.first + controlFields.size;
            if (columns_[field] && !control) {
                const std::vector<double>& times = rawTimes(*columns_[field]->topic);
                const auto first = std::ranges::find_if(times, [](double time) { return std::isfinite(time); });
                origin_ = first == times.end() ? origin_ : std::min(origin_, *first);
            }
        }
    }

    Signals run() && {
        logged_.file = table_.file;
        logged_.reading = reading_;
        logged_.position = trackOf(positionFields, std::nullopt);
        logged_.velocity = trackOf(velocityFields, std::nullopt);
        logged_.rates = trackOf(rateFields, radiansIn(reading_.rates));
        readAttitude();
        for (std::size_t i = 0; i < controlFields.size; ++i) {
            logged_.controls[i] = trackOf({controlFields.first + i, 1}, 1);
        }
        if (logged_.spacing() == 0) {
            throw InputError(table_.file, "fewer than two rows have both a time and a state");
        }
        // A log for `predict` may have a state only where each prediction starts.
        if (constexpr double hour = 3600; !(logged_.spacing() <= hour)) {
            throw InputError(table_.file,
                             std::format("a part of its state is logged only every {:.3g} s, and the limit is an hour; "
                                         "check the times, or leave that part out in log.columns",
                                         logged_.spacing()));
        }
        describeClocks();
        describeBlanks();
        readLandings();
        sortEvents(logged_.breaks);
        return std::move(logged_);
    }

private:
    [[nodiscard]] const std::vector<double>& rawTimes(const Topic& topic) const {
        const Column* column = timeColumnOf(topic, table_.kind, reading_);
        if (column == nullptr) {
            throw InputError(table_.file,
                             std::format("log.columns.t is '{:.80}', which {} lacks", reading_.columns[timeField.first],
                                         topic.name.empty() ? "the file" : topic.name));
        }
        return column->values;
    }

    [[nodiscard]] static std::string placeOf(const Topic& topic, std::size_t row) {
        return topic.lines.empty() ? std::format("sample {} of {}", row + 1, topic.name)
                                   : std::format("line {}", topic.lines[row]);
    }

    const Clock& clockOf(const Topic& topic) {
        const auto [entry, added] = clocks_.try_emplace(&topic, rawTimes(topic), origin_, reading_.time);
        const Clock& clock = entry->second;
        if (added && table_.kind == LogKind::Csv) {
            requireSound(topic, clock);
        }
        return clock;
    }

    void requireSound(const Topic& topic, const Clock& clock) const {
        const std::vector<double>& raw = rawTimes(topic);
        if (raw.size() > 2 && std::ranges::is_sorted(raw, std::greater()) && raw.back() < raw.front()) {
            throw InputError(table_.file, topic.lines[1], "time runs backwards throughout; put the oldest row first");
        }
        if (3 * clock.repeatedRows.size() > 2 * raw.size()) {
            throw InputError(table_.file, topic.lines[clock.repeatedRows[0]],
                             std::format("most rows repeat the time of the row before, so '{}' is too coarse; save it "
                                         "with more digits, or name another column in log.columns.t",
                                         reading_.columns[timeField.first]));
        }
        if (clock.spacing > 0 && (clock.spacing < 2e-4 || clock.spacing > longestSpacing)) {
            Reading likely = reading_;
            likely.time = likelyTimeUnit(raw);
            throw InputError(table_.file,
                             std::format("its rows would be {:.3g} s apart; {}", clock.spacing,
                                         likely == reading_ ? "check log.columns.t"
                                                            : "the data suggests " + describeChange(reading_, likely)));
        }
    }

    /// `scale` is unset for lengths, whose unit only the header can give.
    Track trackOf(Fields fields, std::optional<double> scale) {
        Track track;
        const Topic* topic = nullptr;
        std::array<double, 4> factors{};
        for (std::size_t i = 0; i < fields.size; ++i) {
            const auto& found = columns_[fields.first + i];
            if (!found || std::ranges::none_of(found->column->values, [](double x) { return std::isfinite(x); })) {
                continue;
            }
            if (topic != nullptr && topic != found->topic) {
                throw InputError(table_.file, std::format("{} must be of the topic {}, as the rest of its quantity is",
                                                          columnSetting(fields.first + i), topic->name));
            }
            topic = found->topic;
            track.has[i] = true;
            factors[i] = (found->negated ? -1 : 1) * scale.value_or(Header(found->column->name).metres());
        }
        if (topic == nullptr) {
            return track;
        }
        context_.throwIfStopped();
        const Clock& clock = clockOf(*topic);
        context_.throwIfStopped();
        track.times.reserve(clock.times.size());
        track.values.reserve(clock.times.size());
        std::vector<std::size_t> blanks;
        for (std::size_t row = 0; row < clock.times.size(); ++row) {
            Eigen::Vector4d value = Eigen::Vector4d::Zero();
            for (std::size_t i = 0; i < fields.size; ++i) {
                value[i] = track.has[i] ? factors[i] * columns_[fields.first + i]->column->values[row] : 0;
            }
            if (!(value.array().abs() < largestValue).all() || (fields == quaternionFields && value.norm() < 1e-3)) {
                blanks.push_back(row);
            } else if (std::isfinite(clock.times[row])) {
                track.times.push_back(clock.times[row]);
                track.values.push_back(value);
            }
        }
        track.spacing = track.times.size() < 2 || blanks.empty() ? clock.spacing : spacingOf(track.times);
        // Blanks are no flaw in a quantity that is logged less often than the rows.
        if (track.spacing < 1.5 * clock.spacing) {
            blanks_[topic].append_range(blanks);
        }
        return track;
    }

    void readAttitude() {
        const bool euler = !reading_.has(quaternionFields);
        Track& track = logged_.attitude;
        track = euler ? trackOf(eulerFields, radiansIn(reading_.angles)) : trackOf(quaternionFields, 1);
        logged_.tilt = track.has[0] && track.has[1];
        logged_.heading = track.has[2];
        if (!logged_.tilt && !logged_.heading) {
            track = {};
            return;
        }
        const auto overturned = [](const Eigen::Vector4d& angles) { return std::abs(wrapped(angles[1])) > 1.6; };
        logged_.impossibleAngles =
            euler && 20 * std::ranges::count_if(track.values, overturned) > std::ssize(track.values);
        track.has.fill(true);
        Eigen::Vector4d before = Eigen::Vector4d::Zero();
        for (Eigen::Vector4d& value : track.values) {
            context_.throwIfStopped();
            if (euler) {
                value.head<2>() *= logged_.tilt ? 1 : 0;
                value = fromEuler(value.head<3>()).coeffs();
            } else {
                value = Eigen::Vector4d(value[1], value[2], value[3], value[0]).normalized();
            }
            const double side = before.isZero() ? value.w() : value.dot(before);
            before = value *= side < 0 ? -1 : 1;
        }
    }

    void note(Severity severity, std::string text) { logged_.findings.push_back({severity, "", std::move(text)}); }

    void describeClocks() {
        std::vector<double> resets;
        Names rates;
        for (const auto& [topic, clock] : clocks_) {
            const auto last = std::find_if(clock.times.rbegin(), clock.times.rend(), [](double t) { return t >= 0; });
            logged_.end = last == clock.times.rend() ? logged_.end : std::max(logged_.end, *last);
            logged_.breaks.append_range(clock.breaks);
            if (table_.kind == LogKind::Csv && clock.steady) {
                logged_.tick = clock.spacing;
            }
            rates.push_back(std::format("{} at {:.3g} Hz", topic->name, 1 / clock.spacing));
            for (const std::size_t row : resetRows(*topic)) {
                if (std::isfinite(clock.times[row])) {
                    resets.push_back(clock.times[row]);
                }
            }
            if (const auto& rows = clock.backwardRows; !rows.empty()) {
                note(Severity::Warning, std::format("Time runs backwards in {} place{}, first at {}.", rows.size(),
                                                    rows.size() == 1 ? "" : "s", placeOf(*topic, rows[0])));
            }
            if (const auto& rows = clock.repeatedRows; !rows.empty()) {
                note(Severity::Note, std::format("Rows that repeat a time are left out: {}, first at {}.", rows.size(),
                                                 placeOf(*topic, rows[0])));
            }
        }
        if (table_.kind == LogKind::Ulog) {
            note(Severity::Note, std::format("Topics: {}.", join(rates, ", ")));
        }
        sortEvents(resets);
        if (!resets.empty()) {
            note(Severity::Note,
                 std::format("It is split at {}.", describeEvents(resets.size(), "estimator reset", resets[0])));
            logged_.breaks.append_range(resets);
        }
    }

    void describeBlanks() {
        for (auto& [topic, rows] : blanks_) {
            const std::vector<double>& raw = rawTimes(*topic);
            rows.append_range(std::views::iota(0UZ, raw.size()) |
                              std::views::filter([&](std::size_t row) { return !std::isfinite(raw[row]); }));
            std::ranges::sort(rows);
            if (const auto count = std::ranges::unique(rows).begin() - rows.begin(); count > 0) {
                note(Severity::Warning,
                     std::format("Rows with NaN or blank values: {}, first at {}.", count, placeOf(*topic, rows[0])));
            }
        }
    }

    void readLandings() {
        for (const Topic& topic : table_.topics | std::views::filter(isLandingTopic)) {
            const auto stamps = std::ranges::find(topic.columns, "timestamp", &Column::name);
            if (stamps == topic.columns.end()) {
                continue;
            }
            const Clock clock(stamps->values, origin_, reading_.time);
            constexpr double ever = std::numeric_limits<double>::infinity();
            bool down = false;
            for (const auto [row, landed] : std::views::enumerate(landedRows(topic))) {
                if (landed == down || !std::isfinite(clock.times[row])) {
                    continue;
                }
                if (landed) {
                    logged_.landed.push_back({row == 0 ? -ever : clock.times[row], ever});
                } else {
                    logged_.landed.back().high = clock.times[row];
                }
                down = landed;
            }
        }
    }

    const LogTable& table_;
    const Reading& reading_;
    const Context& context_;
    std::array<std::optional<FoundColumn>, fieldCount> columns_;
    double origin_ = std::numeric_limits<double>::infinity();
    std::map<const Topic*, Clock> clocks_;
    std::map<const Topic*, std::vector<std::size_t>> blanks_;
    Signals logged_;
};

} // namespace

double Signals::spacing() const {
    return std::max({position.spacing, attitude.spacing, velocity.spacing, rates.spacing});
}

bool Signals::breaksWithin(double from, double to) const {
    const auto next = std::ranges::upper_bound(breaks, from + sameTime);
    return next != breaks.end() && *next <= to + sameTime;
}

const Column* timeColumnOf(const Topic& topic, LogKind kind, const Reading& reading) {
    // Each topic of a ULog has its own column of that name.
    const std::string& name = reading.columns[timeField.first];
    const std::string field = kind == LogKind::Ulog ? lowerCase(name.substr(name.rfind('.') + 1)) : name;
    const auto column = std::ranges::find(topic.columns, field, &Column::name);
    return column == topic.columns.end() ? nullptr : &*column;
}

Signals signalsOf(const LogTable& table, const Reading& reading, const Context& context) {
    return Extraction(table, reading, context).run();
}

void removeGlitches(Signals& logged, const Context& context) {
    std::vector<double> spikes = removeSpikes(logged.rates, 0.5, context);
    std::vector<double> jumps;
    for (const auto& [track, least] :
         {std::pair(&logged.position, 0.05), std::pair(&logged.velocity, 0.3), std::pair(&logged.attitude, 0.03)}) {
        spikes.append_range(removeSpikes(*track, least, context));
        jumps.append_range(findJumps(*track, 2 * least, context));
    }
    for (Track& control : logged.controls) {
        // A pilot may well jab a stick, so only what lies far outside its travel is a spike.
        const auto values = control.values | std::views::transform([](const Eigen::Vector4d& v) { return v[0]; }) |
                            std::ranges::to<std::vector>();
        const double high = quantile(values, 0.99);
        const double low = quantile(values, 0.01);
        spikes.append_range(
            removeSpikes(control, std::max({5 * (high - low), std::abs(high), std::abs(low), 2.0}), context));
    }
    std::erase_if(jumps, [&](double time) { return logged.breaksWithin(time - logged.spacing(), time); });
    sortEvents(spikes);
    sortEvents(jumps);
    if (!spikes.empty()) {
        logged.findings.push_back(
            {Severity::Warning, "", std::format("Left out: {}.", describeEvents(spikes.size(), "spike", spikes[0]))});
    }
    if (!jumps.empty()) {
        logged.findings.push_back({Severity::Warning, "",
                                   std::format("The state jumps, as at an estimator reset. It is split at {}.",
                                               describeEvents(jumps.size(), "jump", jumps[0]))});
    }
    logged.breaks.append_range(jumps);
    sortEvents(logged.breaks);
}

std::string describeEvents(std::size_t count, std::string_view noun, double firstTime) {
    return std::format("{} {}{} at {:.2f} s", count, noun, count == 1 ? "," : "s, the first", firstTime);
}

} // namespace kestrel::flight
