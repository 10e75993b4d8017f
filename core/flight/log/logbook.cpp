#include "core/flight/log/logbook.h"

#include "core/engine/parallel.h"
#include "core/flight/log/clock.h"
#include "core/flight/log/headers.h"
#include "core/flight/log/health.h"
#include "core/flight/log/interpretation.h"
#include "core/flight/log/log_files.h"
#include "core/flight/log/resampling.h"
#include "core/flight/log/spans.h"
#include "core/io/error.h"
#include "core/io/file.h"
#include "core/io/text.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

namespace kestrel::flight {

namespace {

/// Files are parsed side by side only up to this many bytes, since all their columns are in memory until then.
constexpr std::uintmax_t batchSize = 128 * mebibyte;

/// A file on its way to being a flight.
struct Entry {
    LogFile file;
    LogTable table{};
    std::vector<Proposal> proposals{};
    Reading reading{};
    Checks checks{};
    Signals signals{};
    std::vector<Finding> findings{};
};

std::vector<Entry> openAll(const Paths& paths, const Settings& settings, const Context& context) {
    std::vector<Entry> entries;
    for (LogFile& file : findLogs(paths)) {
        entries.push_back({std::move(file)});
    }
    if (entries.empty()) {
        throw InputError("there are no flight logs; give files or folders as the data");
    }
    const Choices choices = choicesOf(settings);
    for (std::size_t first = 0, last = 0; first < entries.size(); first = last) {
        context.report({"load", static_cast<std::int64_t>(first), std::ssize(entries)});
        for (std::uintmax_t bytes = 0; last < entries.size(); ++last) {
            std::error_code unreadable;
            bytes += std::min(batchSize, std::filesystem::file_size(entries[last].file.path, unreadable));
            if (bytes > batchSize) {
                break;
            }
        }
        parallelFor(last - first, [&](std::size_t i) {
            context.throwIfStopped();
            Entry& entry = entries[first + i];
            entry.table = openLog(entry.file.path, context);
            entry.proposals = proposeReadings(entry.table, choices);
            requireComplete(entry.proposals.front().reading, entry.file.path);
            keepProposed(entry.table, entry.proposals);
        });
    }
    return entries;
}

/// Files with the same columns are interpreted together, so that one which says little follows the others.
void interpretAll(std::vector<Entry>& entries, const Settings& settings, const Context& context) {
    std::map<std::vector<std::pair<Mapping, TimeUnit>>, std::vector<Entry*>> kinds;
    for (Entry& entry : entries) {
        auto key = entry.proposals | std::views::transform([](const Proposal& proposal) {
                       return std::pair(proposal.reading.columns, proposal.reading.time);
                   }) |
                   std::ranges::to<std::vector>();
        std::ranges::sort(key);
        kinds[key].push_back(&entry);
    }
    for (const std::vector<Entry*>& kind : kinds | std::views::values) {
        const auto tables = kind | std::views::transform([](const Entry* entry) { return &entry->table; }) |
                            std::ranges::to<std::vector>();
        const Interpretation result = interpret(tables, kind.front()->proposals, settings, context);
        if (!result.objection.empty()) {
            throw InputError(tables[result.culprit]->file, result.objection);
        }
        for (const auto& [entry, checks] : std::views::zip(kind, result.checks)) {
            entry->reading = result.reading;
            entry->checks = checks;
        }
    }
}

double commonPeriod(std::span<const Entry> entries, const Settings& settings) {
    if (const auto* rate = std::get_if<double>(&settings.value("log.rate"))) {
        return 1 / *rate;
    }
    double period = 0;
    for (const Entry& entry : entries) {
        if (entry.checks.contradiction() == nullptr) {
            period = std::max(period, periodFor(entry.signals.spacing(), entry.signals.tick.has_value()));
        }
    }
    return period;
}

Flight flightOf(Entry& entry, double period, const Settings& settings, const Context& context) {
    const auto note = [&](Severity severity, std::string text) {
        entry.findings.push_back({severity, entry.file.name, std::move(text)});
    };
    const double spacing = entry.signals.spacing();
    note(spacing > 1.2 * period ? Severity::Warning : Severity::Note,
         std::format("{:.1f} s at {:.4g} Hz{}, in the frame {}.", entry.signals.end, 1 / spacing,
                     std::abs(spacing / period - 1) > 0.01 ? std::format(", brought to {:.4g} Hz", 1 / period) : "",
                     entry.reading.frame == Frame::Ned ? "ned" : "enu"));
    for (const std::string& remark : entry.table.remarks) {
        note(Severity::Warning, remark.ends_with('.') ? remark : asSentence(remark));
    }
    for (const Finding& finding : entry.signals.findings) {
        note(finding.severity, finding.text);
    }
    for (const Check* check : entry.checks.all()) {
        if (check->verdict == Verdict::Doubtful) {
            note(Severity::Warning, asSentence(check->text));
        }
    }
    const std::vector<Range> landed = entry.signals.landed;
    Flight flight = resample(std::move(entry.signals), period, context);
    context.throwIfStopped();
    flight.name = entry.file.name;
    if (const Check* check = entry.checks.contradiction()) {
        entry.findings.push_back(leaveOut(flight, check->text));
    } else {
        entry.findings.append_range(examineFlight(flight, landed, settings));
    }
    return flight;
}

/// The settings with `resolved` in place of what they leave open, if the file has those columns.
std::optional<Settings> withResolved(const LogTable& table, const Settings& settings, const Names& resolved) {
    Settings result = settings;
    for (const std::string& assignment : resolved) {
        const std::string name = result.assign(assignment);
        if (settings.value(name) != settings.spec(name).defaultValue) {
            result.set(name, settings.value(name));
        }
    }
    const Choices choices = choicesOf(result);
    const bool fits = std::ranges::all_of(choices.columns | std::views::drop(1), [&](const auto& name) {
        return name && (name->empty() || findColumn(table, *name));
    });
    if (!fits) {
        return std::nullopt;
    }
    // The time is told by its own column, which a log to predict from has in full.
    result.set("log.time_unit", settings.value("log.time_unit"));
    if (!findColumn(table, choices.columns[timeField.first].value_or(""))) {
        result.set("log.columns.t", settings.value("log.columns.t"));
    }
    return result;
}

bool isStandard(const Reading& reading) {
    return std::ranges::equal(std::span(reading.columns).first(eulerFields.first),
                              std::span(fieldNames).first(eulerFields.first), {}, lowerCase);
}

} // namespace

Logbook surveyLogs(const Paths& paths, const Settings& settings, std::optional<double> period, const Context& context) {
    std::vector<Entry> entries = openAll(paths, settings, context);
    interpretAll(entries, settings, context);
    parallelFor(entries.size(), [&](std::size_t i) {
        context.throwIfStopped();
        entries[i].signals = signalsOf(entries[i].table, entries[i].reading, context);
        entries[i].table.topics.clear();
        removeGlitches(entries[i].signals, context);
    });
    const double step = period.value_or(commonPeriod(entries, settings));
    Logbook logbook{std::vector<Flight>(entries.size()), {}};
    parallelFor(entries.size(), [&](std::size_t i) {
        context.throwIfStopped();
        logbook.flights[i] = flightOf(entries[i], step, settings, context);
    });
    for (const Entry& entry : entries) {
        logbook.findings.append_range(entry.findings);
    }
    examineTogether(logbook, settings, context);
    const auto longest =
        std::ranges::max_element(logbook.flights, {}, [](const Flight& f) { return rowsIn(f.usable); });
    for (const auto& [name, value] : settingsOf(entries[longest - logbook.flights.begin()].reading)) {
        logbook.resolved.push_back(std::format("{}={}", name, toYaml(value)));
    }
    return logbook;
}

Logbook readLogbook(const Paths& paths, const Settings& settings, std::optional<double> period,
                    const Context& context) {
    Logbook logbook = surveyLogs(paths, settings, period, context);
    if (std::ranges::all_of(logbook.flights, [](const Flight& flight) { return flight.usable.empty(); })) {
        std::string message = "no flight can be used.";
        for (const Finding& finding : logbook.findings) {
            if (finding.severity != Severity::Note && !finding.flight.empty() && message.size() < 1000) {
                message += std::format("\n{}: {}", finding.flight, finding.text);
            }
        }
        throw InputError(message);
    }
    return logbook;
}

Logbook logbookOf(std::vector<Flight> flights, const Settings& settings, const Context& context) {
    Logbook logbook{std::move(flights), {}, {"log.frame=ned", "log.rate_unit=rad", "log.velocity_frame=world"}};
    // They stand for standard logs.
    for (std::size_t field = 0; field < fieldCount; ++field) {
        logbook.resolved.push_back(std::format("log.columns.{}={}", fieldNames[field],
                                               field < eulerFields.first ? fieldNames[field] : "none"));
    }
    for (const Flight& flight : logbook.flights) {
        logbook.findings.push_back(
            {Severity::Note, flight.name,
             std::format("{:.1f} s at {:.4g} Hz.", static_cast<double>(flight.states.size()) * flight.period,
                         1 / flight.period)});
    }
    if (!logbook.flights.empty()) {
        examineTogether(logbook, settings, context);
    }
    return logbook;
}

/// For a log in another form than the model's: the reading that its own data bears out, under the settings or else
/// without them. There is none if its later states are withheld.
static std::optional<Settings> checkedReading(const LogTable& table, const Settings& settings, double period,
                                              const Context& context) {
    for (const Settings& tried : {settings, Settings(settings.specs())}) {
        try {
            return withResolved(table, tried, readLogbook({table.file}, tried, period, context).resolved);
        } catch (const InputError&) {
            continue;
        }
    }
    return std::nullopt;
}

Flight readForPrediction(const std::filesystem::path& file, const Settings& settings, double period, Frame frame,
                         const Names& resolved, const Context& context) {
    LogTable table = openLog(file, context);
    const Choices choices = choicesOf(
        withResolved(table, settings, resolved)
            .or_else([&] { return resolved.empty() ? std::nullopt : checkedReading(table, settings, period, context); })
            .value_or(settings));
    std::vector<Proposal> proposals = proposeReadings(table, choices);
    if (!choices.frame) {
        Choices framed = choices;
        const bool fixed = table.kind == LogKind::Ulog || (!resolved.empty() && isStandard(proposals[0].reading));
        framed.frame = fixed ? Frame::Ned : frame;
        proposals = proposeReadings(table, framed);
    }
    const Proposal& best = proposals.front();
    requireComplete(best.reading, file);
    for (const Proposal& other : proposals) {
        if (other.rank == best.rank && other.reading.columns != best.reading.columns) {
            throw InputError(file, describeAmbiguity(best.reading, other.reading));
        }
    }
    Signals signals = signalsOf(table, best.reading, context);
    table.topics.clear();
    Flight flight = resample(std::move(signals), period, context);
    flight.name = file.filename().string();
    return flight;
}

} // namespace kestrel::flight
