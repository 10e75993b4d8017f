#include "core/flight/log/interpretation.h"

#include "core/engine/parallel.h"
#include "core/flight/log/clock.h"
#include "core/flight/log/excerpt.h"
#include "core/flight/log/ground.h"
#include "core/flight/log/headers.h"
#include "core/flight/log/resampling.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace kestrel::flight {

namespace {

using Tables = std::span<const LogTable* const>;

/// Costs are logarithms of misfits, so these are factors: by which a reading must fit better to be chosen over an
/// equally likely one, and to be held against one that passes every check.
constexpr double clearlyBetter = 0.3;
constexpr double farBetter = 1.5;
constexpr std::size_t trialLimit = 64;

struct Trial {
    Reading reading;
    std::vector<Checks> checks;
    /// How many files contradict it.
    std::size_t against = 0;
    /// How many checks do, over all files.
    std::ptrdiff_t failures = 0;
    int departures = 0;
    double cost = 0;
};

double costOf(const Checks& checks) {
    return std::ranges::fold_left(checks.all(), 0.0,
                                  [](double sum, const Check* check) { return sum + std::log(check->misfit + 1e-4); });
}

Signals cleanSignals(const LogTable& table, const Reading& reading, const Context& context) {
    Signals signals = signalsOf(table, reading, context);
    removeGlitches(signals, context);
    return signals;
}

Trial trialOf(Tables tables, const Reading& reading, const Context& context) {
    Trial trial{reading, std::vector<Checks>(tables.size())};
    Reading stateOnly = reading;
    std::fill_n(stateOnly.columns.begin() + controlFields.first, controlFields.size, "");
    parallelFor(tables.size(), [&](std::size_t i) {
        context.throwIfStopped();
        trial.checks[i] = checkSignals(cleanSignals(*tables[i], stateOnly, context));
    });
    double telling = 0;
    for (const Checks& checks : trial.checks) {
        trial.against += checks.contradiction() != nullptr ? 1 : 0;
        trial.failures += std::ranges::count(checks.all(), Verdict::Contradicts, &Check::verdict);
        const double cost = costOf(checks);
        trial.cost += cost;
        telling += std::abs(cost) > 1e-3 ? 1 : 0;
    }
    trial.cost /= std::max(telling, 1.0);
    return trial;
}

/// Whether it matters which of two readings is taken. It does not for a height that either may take for z up or z
/// down, nor for two velocities or two sets of rates that the data vouches for.
bool differInSubstance(const Trial& one, Reading other) {
    for (const auto& [fields, check] :
         {std::pair(velocityFields, &Checks::velocity), std::pair(rateFields, &Checks::rates)}) {
        if (std::ranges::any_of(one.checks, [&](const Checks& checks) { return (checks.*check).misfit < 0.5; })) {
            std::copy_n(one.reading.columns.begin() + fields.first, fields.size, other.columns.begin() + fields.first);
        }
    }
    return !std::ranges::equal(one.reading.columns, other.columns,
                               [](const std::string& a, const std::string& b) { return a == b || a == negated(b); });
}

/// Whether the height is a column that points up, which is taken as it is or negated.
std::optional<Frame> frameByHeight(const Reading& reading, std::span<const Proposal> proposals) {
    const std::string& z = reading.columns[positionFields.first + 2];
    const bool either = !z.empty() && std::ranges::any_of(proposals, [&](const Proposal& proposal) {
        return proposal.reading.columns[positionFields.first + 2] == negated(z);
    });
    return either ? std::optional(z.starts_with('-') ? Frame::Ned : Frame::Enu) : std::nullopt;
}

/// The trials of the likeliest proposals that most files bear out, best first; failing that, of the likeliest.
std::vector<Trial> likeliestTrials(Tables tables, std::span<const Proposal> proposals, const Context& context) {
    std::vector<Trial> best;
    for (const auto tier : proposals | std::views::take(trialLimit) |
                               std::views::chunk_by([](const auto& a, const auto& b) { return a.rank == b.rank; })) {
        std::vector<Trial> trials;
        for (const Proposal& proposal : tier) {
            Trial& trial = trials.emplace_back(trialOf(tables, proposal.reading, context));
            trial.departures = proposal.departures;
            trial.cost += clearlyBetter * proposal.departures;
            if (const auto frame = frameByHeight(trial.reading, proposals)) {
                trial.against += std::ranges::count_if(
                    trial.checks, [&](const Checks& checks) { return checks.frame && checks.frame != frame; });
            }
        }
        std::ranges::stable_sort(trials, {}, [](const Trial& t) { return std::pair(t.against, t.cost); });
        if (2 * trials[0].against <= tables.size()) {
            return trials;
        }
        if (best.empty()) {
            best = std::move(trials);
            // Among readings that are wrong, a better fit means little.
            std::ranges::stable_sort(best, {},
                                     [](const Trial& t) { return std::tuple(t.against, t.failures, t.departures); });
        }
    }
    return best;
}

/// Other units and frames for the same columns.
std::vector<Reading> otherUnits(const Reading& reading) {
    std::vector<Reading> others;
    for (unsigned flips = 1; flips < 8; ++flips) {
        Reading other = reading;
        const auto flip = [&]<class Enum>(unsigned bit, Enum& value, Fields fields) {
            if ((flips & bit) != 0 && reading.has(fields)) {
                value = static_cast<Enum>(1 - static_cast<int>(value));
            }
        };
        flip(1, other.angles, eulerFields);
        flip(2, other.rates, rateFields);
        flip(4, other.velocity, velocityFields);
        if (other != reading && !std::ranges::contains(others, other)) {
            others.push_back(other);
        }
    }
    return others;
}

/// The slips that people make with columns: a quaternion's order or direction, and two axes swapped or negated.
std::vector<Reading> otherColumns(const Reading& reading) {
    std::vector<Reading> others;
    const auto changed = [&](Fields fields) {
        return std::span(others.emplace_back(reading).columns).subspan(fields.first, fields.size);
    };
    const auto negate = [](std::span<std::string> names) { std::ranges::transform(names, names.begin(), negated); };
    for (const Fields fields : {velocityFields, rateFields}) {
        for (std::size_t axis = 0; axis < 3 && reading.has(fields); ++axis) {
            negate(changed(fields).subspan(axis, 1));
            const auto swapped = changed(fields);
            std::swap(swapped[axis], swapped[(axis + 1) % 3]);
        }
        // Between east-north-up and north-east-down, and between their bodies.
        const auto turned = changed(fields);
        if (fields == velocityFields) {
            std::swap(turned[0], turned[1]);
        }
        negate(turned.subspan(fields == velocityFields ? 2 : 1));
    }
    if (reading.has(quaternionFields)) {
        for (const int shift : {1, 3}) {
            const auto columns = changed(quaternionFields);
            std::ranges::rotate(columns, columns.begin() + shift);
        }
        negate(changed(quaternionFields).subspan(1));
    }
    return others;
}

/// The one of `others` that a file bears out best, if it bears out any.
std::optional<Trial> bestOf(const LogTable& table, std::span<const Reading> others, const Context& context) {
    std::optional<Trial> best;
    for (const Reading& other : others) {
        Trial trial = trialOf(std::array{&table}, other, context);
        const auto checks = trial.checks[0].all();
        if (trial.against == 0 && std::ranges::contains(checks, Verdict::Agrees, &Check::verdict) &&
            (!best || trial.cost < best->cost - clearlyBetter)) {
            best = std::move(trial);
        }
    }
    return best;
}

/// Adds what the data suggests to a file's contradiction.
void addSuggestion(Check& check, const LogTable& table, const Reading& reading, const Context& context) {
    std::vector<Reading> others = otherUnits(reading);
    others.append_range(otherColumns(reading));
    const auto better = bestOf(table, others, context);
    check.text += better ? "; the data suggests " + describeChange(reading, better->reading)
                         : "; check log.columns, log.time_unit and the other units";
}

/// A wrong unit or velocity frame can pass the checks, if it leaves them undecided or the aircraft turns little. The
/// right one then fits far better.
void checkOtherUnits(Checks& checks, const LogTable& table, const Reading& reading, const Context& context) {
    const auto isLoose = [](const Check& check) { return check.misfit > 0.01 && check.misfit != 1; };
    if (checks.contradiction() != nullptr || !(isLoose(checks.velocity) || isLoose(checks.rates))) {
        return;
    }
    const auto better = bestOf(table, otherUnits(reading), context);
    if (better && better->cost < costOf(checks) - farBetter) {
        const bool velocity = better->reading.velocity != reading.velocity;
        Check& check = velocity ? checks.velocity : checks.rates;
        check.verdict = Verdict::Contradicts;
        check.text = velocity ? "the logged velocity fits the rest of the state far better in the other frame"
                              : "the angles and rates fit each other far better in other units";
    }
}

/// Where the tilt tells nothing, the side of its resting place on which the aircraft flies may.
void checkGround(Checks& checks, const LogTable& table, const Reading& reading, const Context& context) {
    if (checks.frame || checks.contradiction() != nullptr || reading.columns[positionFields.first + 2].empty()) {
        return;
    }
    const Signals signals = cleanSignals(table, reading, context);
    for (const Frame frame : {Frame::Ned, Frame::Enu}) {
        Signals framed = signals;
        framed.reading.frame = frame;
        if (findGround(resample(std::move(framed), std::max(0.05, signals.spacing()), context), std::nullopt)
                .overhead) {
            checks.frame = frame == Frame::Ned ? Frame::Enu : Frame::Ned;
            checks.tilt.verdict = Verdict::Agrees;
            checks.tilt.text = std::format("the aircraft flies above where it stands if z points {}",
                                           checks.frame == Frame::Ned ? "down" : "up");
        }
    }
}

void settleFrame(Interpretation& result, std::optional<Frame> known) {
    const auto votes = [&](Frame frame) { return std::ranges::count(result.checks, frame, &Checks::frame); };
    result.reading.frame = known.value_or(votes(Frame::Enu) > votes(Frame::Ned) ? Frame::Enu : Frame::Ned);
    for (Checks& checks : result.checks) {
        if (checks.frame && checks.frame != result.reading.frame && checks.contradiction() == nullptr) {
            Reading other = result.reading;
            other.frame = *checks.frame;
            checks.tilt.verdict = Verdict::Contradicts;
            checks.tilt.text =
                std::format("its frame is not {}: {}; the data suggests {}", other.frame == Frame::Ned ? "enu" : "ned",
                            checks.tilt.text, describeChange(result.reading, other));
        }
    }
}

} // namespace

Interpretation interpret(Tables tables, std::span<const Proposal> proposals, const Settings& settings,
                         const Context& context) {
    std::vector<std::optional<LogTable>> excerpts(tables.size());
    std::vector<const LogTable*> tried(tables.size());
    parallelFor(tables.size(), [&](std::size_t i) {
        excerpts[i] = excerptOf(*tables[i], proposals.front().reading, context);
        tried[i] = excerpts[i] ? &*excerpts[i] : tables[i];
    });
    const std::vector<Trial> trials = likeliestTrials(tried, proposals, context);
    const Trial& best = trials.front();
    Interpretation result{best.reading, best.checks};
    const bool groundStated = !std::holds_alternative<std::monostate>(settings.value("log.ground_height"));
    parallelFor(tables.size(), [&](std::size_t i) {
        Checks& checks = result.checks[i];
        checkOtherUnits(checks, *tried[i], best.reading, context);
        if (!checks.frame && checks.contradiction() == nullptr && tables[i]->kind == LogKind::Ulog) {
            checks.frame = Frame::Ned;
            checks.tilt.text = "a ULog is north-east-down";
        }
        if (!groundStated) {
            checkGround(checks, *tables[i], best.reading, context);
        }
        for (Check* check : {&checks.velocity, &checks.rates, &checks.tilt}) {
            if (check == checks.contradiction()) {
                addSuggestion(*check, *tried[i], best.reading, context);
            }
        }
    });
    const auto known = choicesOf(settings).frame;
    settleFrame(result, known ? known : frameByHeight(best.reading, proposals));

    const auto vouches = [](const Checks& checks) {
        return checks.contradiction() == nullptr &&
               std::ranges::any_of(checks.all(), [](const Check* c) { return c->verdict != Verdict::Undecided; });
    };
    const auto culprit = std::ranges::find_if(result.checks, &Checks::contradiction);
    const auto rival = std::ranges::find_if(trials, [&](const Trial& trial) {
        return differInSubstance(best, trial.reading) && trial.against == best.against &&
               trial.cost < best.cost + clearlyBetter;
    });
    if (culprit != result.checks.end() && std::ranges::none_of(result.checks, vouches)) {
        result.objection = culprit->contradiction()->text;
        result.culprit = static_cast<std::size_t>(culprit - result.checks.begin());
    } else if (rival != trials.end()) {
        result.objection = describeAmbiguity(best.reading, rival->reading);
    }
    return result;
}

std::string describeAmbiguity(const Reading& one, const Reading& other) {
    return std::format("its columns can be read in two ways, and the data does not tell which; set either {} or {}",
                       describeChange(other, one), describeChange(one, other));
}

} // namespace kestrel::flight
