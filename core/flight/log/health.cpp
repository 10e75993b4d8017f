#include "core/flight/log/health.h"

#include "core/engine/parallel.h"
#include "core/flight/log/control_health.h"
#include "core/flight/log/ground.h"
#include "core/flight/log/signals.h"
#include "core/flight/log/spans.h"
#include "core/io/text.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <ranges>
#include <unordered_map>

namespace kestrel::flight {

namespace {

/// A shorter stretch, in seconds, is what is left between two glitches.
constexpr double shortestSpan = 0.2;

double secondsOf(const Flight& flight, std::span<const RowSpan> spans) {
    return static_cast<double>(rowsIn(spans)) * flight.period;
}

std::string describeSpans(const Flight& flight, std::span<const RowSpan> spans, std::string_view noun) {
    return std::format("{:.2f} s in {}", secondsOf(flight, spans),
                       describeEvents(spans.size(), noun, static_cast<double>(spans[0].first) * flight.period));
}

void remove(Flight& flight, std::span<const RowSpan> spans) {
    flight.usable = overlap(flight.usable, complement(spans, flight.states.size()));
}

std::vector<RowSpan> rowsWithin(const Flight& flight, std::span<const Range> times) {
    std::vector<RowSpan> spans;
    const auto rowAt = [&](double time) {
        return static_cast<std::size_t>(
            std::clamp(std::ceil(time / flight.period - 1e-6), 0.0, static_cast<double>(flight.states.size())));
    };
    for (const Range& range : times) {
        spans.push_back({rowAt(range.low), rowAt(range.high)});
    }
    return spans;
}

Names lackedBy(const Channels& channels) {
    Names lacked;
    const auto add = [&](std::span<const bool> has, Fields fields) {
        for (std::size_t i = 0; i < has.size(); ++i) {
            if (!has[i]) {
                lacked.emplace_back(fieldNames[fields.first + i]);
            }
        }
    };
    add(channels.position, positionFields);
    add(channels.velocity, velocityFields);
    add(std::array{channels.tilt, channels.tilt, channels.heading}, eulerFields);
    add(channels.rates, rateFields);
    add(channels.controls, controlFields);
    return lacked;
}

/// The channels with which the most time was flown hold for all.
void agreeOnChannels(Logbook& logbook) {
    const auto support = [&](const Flight& candidate) {
        return std::ranges::fold_left(logbook.flights, 0UZ, [&](std::size_t rows, const Flight& flight) {
            return rows + (flight.channels == candidate.channels ? rowsIn(flight.usable) : 0);
        });
    };
    const Flight& typical = *std::ranges::max_element(logbook.flights, {}, support);
    for (Flight& flight : logbook.flights) {
        if (flight.usable.empty()) {
            flight.channels = typical.channels;
        } else if (flight.channels != typical.channels) {
            logbook.findings.push_back(leaveOut(flight, "it does not log the same channels as " + typical.name));
            flight.channels = typical.channels;
        } else if (!std::ranges::equal(flight.controlNames, typical.controlNames, {}, lowerCase, lowerCase)) {
            logbook.findings.push_back({Severity::Warning, flight.name,
                                        std::format("Its controls are named unlike those of {}. They must have the "
                                                    "same order, signs and units.",
                                                    typical.name)});
        }
    }
    if (const Names lacked = lackedBy(typical.channels); !lacked.empty()) {
        const bool controls = std::ranges::contains(typical.channels.controls, false);
        logbook.findings.push_back({controls ? Severity::Warning : Severity::Note, "",
                                    std::format("The logs have no {}.", join(lacked, ", "))});
    }
}

/// The same for a row and its copy, even one saved with fewer digits or from another origin.
std::uint64_t fingerprint(const State& state, const Controls& controls) {
    std::uint64_t hash = 0;
    for (const double value : {state.velocity.x(), state.velocity.y(), state.velocity.z(), state.rates.x(),
                               state.rates.y(), state.rates.z(), controls[0], controls[1], controls[2], controls[3]}) {
        hash = (hash ^ static_cast<std::uint64_t>(std::llround(std::asinh(value) * 1000))) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 29U;
    }
    return hash;
}

/// Of about one usable row in `thinning`, and always of the same ones among copies.
std::vector<std::uint64_t> fingerprintsOf(const Flight& flight, std::size_t thinning, const Context& context) {
    std::vector<std::uint64_t> prints;
    for (const RowSpan& span : flight.usable) {
        for (std::size_t row = span.first; row < span.last; ++row) {
            context.throwIfStopped();
            if (const auto print = fingerprint(flight.states[row], flight.controls[row]); print % thinning == 0) {
                prints.push_back(print);
            }
        }
    }
    return prints;
}

/// Of two flights that share most of one's rows, the longer is kept.
void leaveOutDuplicates(Logbook& logbook, const Context& context) {
    std::vector<Flight*> flights;
    std::size_t rows = 0;
    for (Flight& flight : logbook.flights) {
        if (!flight.usable.empty()) {
            flights.push_back(&flight);
            rows += rowsIn(flight.usable);
        }
    }
    if (flights.size() < 2) {
        return;
    }
    std::ranges::stable_sort(flights, std::greater(), [](const Flight* flight) { return rowsIn(flight->usable); });
    std::vector<std::vector<std::uint64_t>> prints(flights.size());
    parallelFor(flights.size(),
                [&](std::size_t i) { prints[i] = fingerprintsOf(*flights[i], rows / 200'000 + 1, context); });
    std::unordered_map<std::uint64_t, const Flight*> owners;
    for (const auto& [flight, own] : std::views::zip(flights, prints)) {
        std::size_t copied = 0;
        const Flight* original = nullptr;
        for (const std::uint64_t print : own) {
            if (const Flight* owner = owners.try_emplace(print, flight).first->second; owner != flight) {
                original = owner;
                ++copied;
            }
        }
        if (2 * copied > own.size()) {
            logbook.findings.push_back(leaveOut(*flight, "it is a duplicate of " + original->name));
        }
    }
}

void cutToChosen(Logbook& logbook, const Settings& settings) {
    const std::vector<ChosenSpan> chosen = chosenSpans(settings);
    for (Flight& flight : logbook.flights) {
        const auto kept = overlap(flight.usable, chosenRows(flight, chosen));
        if (kept.empty() && !flight.usable.empty()) {
            logbook.findings.push_back(leaveOut(flight, "log.spans chooses nothing of it that can be used"));
        } else if (kept != flight.usable) {
            logbook.findings.push_back({Severity::Note, flight.name,
                                        std::format("The chosen spans keep {:.1f} s of {:.1f} s.",
                                                    secondsOf(flight, kept), secondsOf(flight, flight.usable))});
            flight.usable = kept;
        }
    }
    for (const ChosenSpan& span : chosen) {
        if (std::ranges::none_of(logbook.flights, [&](const Flight& flight) { return span.isFor(flight.name); })) {
            logbook.findings.push_back(
                {Severity::Warning, "",
                 std::format("A span is chosen in {}, which is not among the logs.", span.flight)});
        }
    }
}

} // namespace

std::string asSentence(std::string text) {
    if (!text.empty() && text[0] >= 'a' && text[0] <= 'z' && !text.starts_with("log.")) {
        text[0] += 'A' - 'a';
    }
    return text + ".";
}

Finding leaveOut(Flight& flight, const std::string& why) {
    flight.usable.clear();
    return {Severity::Fault, flight.name, std::format("Left out: {}.", why)};
}

std::vector<Finding> examineFlight(Flight& flight, std::span<const Range> landed, const Settings& settings) {
    std::vector<Finding> findings;
    const auto note = [&](Severity severity, std::string text) {
        findings.push_back({severity, flight.name, std::move(text)});
    };
    flight.usable = flight.unbroken;
    std::vector<RowSpan> gaps = complement(flight.unbroken, flight.states.size());
    // Topics begin and end at slightly different times, and a derived rate needs an earlier row.
    std::erase_if(gaps, [&](RowSpan gap) {
        return (gap.first == 0 || gap.last == flight.states.size()) && secondsOf(flight, std::array{gap}) < 0.5;
    });
    if (!gaps.empty()) {
        note(Severity::Warning, std::format("Nothing is fitted across {}.", describeSpans(flight, gaps, "gap")));
    }

    const auto* height = std::get_if<double>(&settings.value("log.ground_height"));
    const Ground ground = findGround(flight, height != nullptr ? std::optional(*height) : std::nullopt);
    remove(flight, ground.rows);
    remove(flight, rowsWithin(flight, landed));
    if (const double seconds = secondsOf(flight, flight.unbroken) - secondsOf(flight, flight.usable); seconds > 0) {
        note(Severity::Note,
             std::format("{:.1f} s are on the ground{}.", seconds,
                         ground.level ? std::format(", where it stands at a height of {:.2f} m", *ground.level) : ""));
    }
    if (ground.overhead) {
        note(Severity::Warning, "It flies below where it stands. If its z is a height, negate log.columns.z and vz.");
    }
    const bool flies = !flight.usable.empty();

    if (const auto lines = interpolatedRows(flight); !lines.empty()) {
        note(Severity::Warning, std::format("All controls run in straight lines, as if filled in over a dropout. Left "
                                            "out: {}.",
                                            describeSpans(flight, lines, "span")));
        if (std::string why = describeRunaway(flight, lines); !why.empty()) {
            findings.push_back(leaveOut(flight, why));
            return findings;
        }
        remove(flight, lines);
    }
    std::erase_if(flight.usable,
                  [&](RowSpan span) { return span.size() < 2 || secondsOf(flight, std::array{span}) < shortestSpan; });
    if (flight.usable.empty()) {
        findings.push_back(leaveOut(flight, flies || flight.unbroken.empty()
                                                ? "it has no unbroken stretch with both a state and controls"
                                                : "it never leaves the ground; if it does, set log.ground_height"));
    }
    return findings;
}

void examineTogether(Logbook& logbook, const Settings& settings, const Context& context) {
    agreeOnChannels(logbook);
    leaveOutDuplicates(logbook, context);
    leaveOutOtherScales(logbook);
    cutToChosen(logbook, settings);
    context.throwIfStopped();
    logbook.findings.append_range(examineControls(logbook.flights));
}

} // namespace kestrel::flight
