#include "core/flight/log/proposal.h"

#include "core/flight/log/clock.h"
#include "core/flight/log/headers.h"
#include "core/flight/log/px4.h"
#include "core/flight/log/track.h"
#include "core/io/error.h"
#include "core/io/text.h"

#include <algorithm>
#include <format>
#include <numbers>
#include <ranges>
#include <set>

namespace kestrel::flight {

namespace {

constexpr std::size_t candidatesPerQuantity = 3;

/// The choices, with each stated column spelled as the file has it.
Choices spelledAsIn(const LogTable& table, Choices choices) {
    for (std::size_t field = table.kind == LogKind::Ulog ? 1 : 0; field < fieldCount; ++field) {
        auto& name = choices.columns[field];
        if (!name || name->empty()) {
            continue;
        }
        const auto found = findColumn(table, *name);
        if (!found) {
            Names all;
            for (const Topic& topic : table.topics) {
                for (const Column& column : topic.columns) {
                    all.push_back(nameOf(topic, column));
                }
            }
            throw InputError(table.file, std::format("{} is '{:.80}', but there is no such column; the nearest is '{}'",
                                                     columnSetting(field), *name, nearest(name->substr(0, 80), all)));
        }
        name = found->name();
    }
    return choices;
}

bool states(const Choices& choices, Fields fields) {
    return std::ranges::any_of(std::span(choices.columns).subspan(fields.first, fields.size),
                               [](const auto& name) { return name && !name->empty(); });
}

/// The candidate with the stated columns in place of its own, and without those that are stated for something else.
Candidate overlaid(Candidate candidate, const Choices& choices) {
    const Candidate named = candidate;
    bool shares = false;
    for (std::size_t i = 0; i < candidate.fields.size; ++i) {
        std::string& column = candidate.columns[i];
        const bool taken = !column.empty() && (std::ranges::contains(choices.columns, column) ||
                                               std::ranges::contains(choices.columns, negated(column)));
        const auto& stated = choices.columns[candidate.fields.first + i];
        column = stated.value_or(taken ? "" : column);
        shares = shares || (stated && !column.empty() && std::ranges::contains(named.columns, column));
    }
    if (states(choices, candidate.fields) && !shares) {
        candidate.rank += 100;
        candidate.frame.reset();
    }
    return candidate;
}

/// The best candidates for a quantity, or one with no columns.
std::vector<Candidate> shortlist(const std::vector<Candidate>& all, std::vector<Fields> forms, const Choices& choices) {
    if (const auto stated = std::ranges::find_if(forms, [&](Fields fields) { return states(choices, fields); });
        stated != forms.end()) {
        forms = {*stated};
    }
    std::vector<Candidate> possible;
    for (const Candidate& candidate : all) {
        if (std::ranges::contains(forms, candidate.fields)) {
            possible.push_back(overlaid(candidate, choices));
        }
    }
    std::erase_if(possible, [](const Candidate& candidate) {
        const auto missing = std::ranges::count(candidate.columns, "");
        return missing == 4 || (candidate.fields == quaternionFields && missing > 0);
    });
    std::ranges::stable_sort(possible, {}, &Candidate::rank);
    std::vector<Candidate> best;
    for (const Candidate& candidate : possible) {
        // A part of a quantity is no stand-in for the whole of it, nor is a column that the user did not mean.
        const bool rival =
            best.empty() || (candidate.rank < best[0].rank + 50 &&
                             (candidate.rank == best[0].rank || candidate.fields != best[0].fields ||
                              std::ranges::count(candidate.columns, "") <= std::ranges::count(best[0].columns, "")));
        if (rival && best.size() < candidatesPerQuantity &&
            !std::ranges::contains(best, candidate.columns, &Candidate::columns)) {
            best.push_back(candidate);
        }
    }
    return best.empty() ? std::vector{overlaid({.fields = forms.front()}, choices)} : best;
}

/// Whether Euler angles are too large to be radians. Only the first rows that have any count, so that what comes
/// later in a log to predict from changes nothing.
bool lookLikeDegrees(const LogTable& table, const Candidate& euler) {
    constexpr std::size_t rows = 10;
    constexpr std::array limits{1.0, 1.0, 2 * std::numbers::pi + 0.1};
    for (std::size_t axis = 0; axis < limits.size(); ++axis) {
        if (!euler.columns[axis].empty()) {
            auto sizes = findColumn(table, euler.columns[axis])->column->values |
                         std::views::filter([](double angle) { return std::isfinite(angle); }) |
                         std::views::take(rows) | std::views::transform([](double angle) { return std::abs(angle); }) |
                         std::ranges::to<std::vector>();
            if (quantile(std::move(sizes), 0.5) > limits[axis]) {
                return true;
            }
        }
    }
    return false;
}

/// The one that is known, or else both with the likelier first.
template <class Enum>
std::vector<Enum> either(std::optional<Enum> known, Enum likelier) {
    return known ? std::vector{*known} : std::vector{likelier, static_cast<Enum>(1 - static_cast<int>(likelier))};
}

std::optional<AngleUnit> unitOf(const Candidate& candidate, std::optional<AngleUnit> stated) {
    for (const std::string& column : candidate.columns) {
        stated = stated ? stated : Header(column).angleUnit();
    }
    return stated;
}

/// One quantity's share of a proposal.
struct Part {
    Candidate candidate;
    std::function<void(Reading&)> setUnit = [](Reading&) {};
    int departures = 0;
};

template <class Enum>
void addParts(std::vector<Part>& parts, const Candidate& candidate, Enum Reading::* member, std::vector<Enum> values) {
    values.resize(std::ranges::all_of(candidate.columns, &std::string::empty) ? 1 : values.size());
    for (const Enum value : values) {
        parts.push_back({candidate, [=](Reading& reading) { reading.*member = value; }, value == values[0] ? 0 : 1});
    }
}

std::vector<Part> partsOf(const LogTable& table, const std::vector<Candidate>& candidates, const Choices& choices) {
    const bool px4 = table.kind == LogKind::Ulog;
    std::vector<Part> parts;
    for (const Candidate& candidate : candidates) {
        if (candidate.fields == timeField && !candidate.columns[0].empty()) {
            const auto named = px4 ? TimeUnit::Microseconds : Header(candidate.columns[0]).timeUnit();
            const auto known = choices.time ? choices.time : named;
            addParts(parts, candidate, &Reading::time,
                     {known ? *known : likelyTimeUnit(findColumn(table, candidate.columns[0])->column->values)});
        } else if (candidate.fields == eulerFields) {
            addParts(parts, candidate, &Reading::angles,
                     either(unitOf(candidate, choices.angles),
                            lookLikeDegrees(table, candidate) ? AngleUnit::Degrees : AngleUnit::Radians));
        } else if (candidate.fields == rateFields) {
            addParts(parts, candidate, &Reading::rates, either(unitOf(candidate, choices.rates), AngleUnit::Radians));
        } else if (candidate.fields == velocityFields) {
            addParts(parts, candidate, &Reading::velocity,
                     either(choices.velocity ? choices.velocity : candidate.frame, VelocityFrame::World));
        } else {
            parts.push_back({candidate});
        }
    }
    return parts;
}

} // namespace

LogTable openLog(const std::filesystem::path& file, const Context& context) {
    LogTable table = readLogTable(file, context);
    blankInvalidEstimates(table);
    return table;
}

std::vector<Proposal> proposeReadings(const LogTable& table, const Choices& choices) {
    const Choices stated = spelledAsIn(table, choices);
    const std::vector<Candidate> all =
        table.kind == LogKind::Ulog ? px4Candidates(table) : candidatesByName(table.topics.front(), stated.frame);
    std::vector<Proposal> proposals{{.reading = {.frame = stated.frame.value_or(Frame::Ned)}}};
    for (const auto& forms : std::vector<std::vector<Fields>>{{timeField},
                                                              {positionFields},
                                                              {quaternionFields, eulerFields},
                                                              {velocityFields},
                                                              {rateFields},
                                                              {controlFields}}) {
        std::vector<Candidate> candidates = shortlist(all, forms, stated);
        if (forms[0] == timeField) {
            // One clock serves as well as another.
            candidates.resize(1);
        } else if (forms[0] == controlFields) {
            // No check against the data could speak for a less likely one.
            std::erase_if(candidates, [best = candidates[0].rank](const Candidate& c) { return c.rank > best; });
        }
        const std::vector<Part> parts = partsOf(table, candidates, stated);
        std::vector<Proposal> longer;
        for (const auto& [start, part] : std::views::cartesian_product(proposals, parts)) {
            Proposal& proposal = longer.emplace_back(start);
            std::copy_n(part.candidate.columns.begin(), part.candidate.fields.size,
                        proposal.reading.columns.begin() + part.candidate.fields.first);
            part.setUnit(proposal.reading);
            proposal.rank += part.candidate.rank;
            proposal.departures += part.departures;
        }
        proposals = std::move(longer);
    }
    std::ranges::stable_sort(proposals, {}, [](const Proposal& p) { return std::pair(p.rank, p.departures); });
    return proposals;
}

void requireComplete(const Reading& reading, const std::filesystem::path& file) {
    if (!reading.has(timeField)) {
        throw InputError(file, "no column is named like a time; name it in log.columns.t");
    }
    if (std::ranges::none_of(std::array{positionFields, quaternionFields, eulerFields, velocityFields, rateFields},
                             [&](Fields fields) { return reading.has(fields); })) {
        throw InputError(file, "no columns are named like a position, an attitude, a velocity or body rates; name "
                               "them in log.columns.x, log.columns.qw and so on");
    }
    if (!reading.has(controlFields)) {
        throw InputError(file, "the headers do not tell which columns are the four controls; name them in "
                               "log.columns.u1 to log.columns.u4");
    }
    const auto quaternion = std::span(reading.columns).subspan(quaternionFields.first, quaternionFields.size);
    if (reading.has(quaternionFields) && std::ranges::contains(quaternion, "")) {
        throw InputError(file, "a quaternion needs four columns; name them in log.columns.qw, qx, qy and qz");
    }
}

void keepProposed(LogTable& table, std::span<const Proposal> proposals) {
    std::set<std::string> used;
    for (const Proposal& proposal : proposals) {
        for (const std::string& name : proposal.reading.columns) {
            used.insert({name, negated(name)});
        }
    }
    for (Topic& topic : table.topics) {
        const auto isUsed = [&](const Column& column) { return used.contains(nameOf(topic, column)); };
        if (table.kind == LogKind::Csv) {
            std::erase_if(topic.columns, std::not_fn(isUsed));
        } else if (!isLandingTopic(topic) && std::ranges::none_of(topic.columns, isUsed)) {
            topic.columns.clear();
        }
    }
    std::erase_if(table.topics, [](const Topic& topic) { return topic.columns.empty(); });
}

} // namespace kestrel::flight
