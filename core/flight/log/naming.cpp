#include "core/flight/log/naming.h"

#include "core/flight/log/headers.h"
#include "core/io/text.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace kestrel::flight {

namespace {

// Each list of axes has an entry for each column of a family, with the words for that column.
using Axes = std::array<std::string_view, 4>;
constexpr Axes cartesianAxes{"x", "y", "z", "alt altitude height"};
constexpr Axes compassAxes{"n north", "e east", "d down", "u up alt altitude height"};
constexpr Axes quaternionAxes{"w", "x", "y", "z"};
constexpr Axes eulerAxes{"roll phi", "pitch theta", "yaw psi heading hdg"};
constexpr Axes stickAxes{"lat lateral aileron ail roll", "lon long longitudinal elevator elev ele pitch",
                         "ped pedal pedals rudder rud tail yaw", "col coll collective throttle thr thrust"};

constexpr std::string_view timeWords = "t time timestamp stamp s sec secs seconds ms millis us micros ns elapsed ts";
constexpr std::string_view positionWords = "p pos position translation loc location";
constexpr std::string_view velocityWords = "v vel velocity speed linear lin dot";
constexpr std::string_view quaternionWords = "q quat quaternion orientation ori att attitude rot rotation";
constexpr std::string_view eulerWords = "euler angle angles att attitude orientation rpy";
constexpr std::string_view rateWords = "w omega gyro gyr gyroscope g rate rates angular ang";
constexpr std::string_view controlWords =
    "u a m motor motors mot pwm rpm servo esc rotor actuator control controls controller ctrl cmd command input inputs "
    "out output stick rc ch chan channel delta cyclic thrust action";
constexpr std::string_view bodyWords = "body b frd flu";
constexpr std::string_view worldWords = "world ned enu local global inertial earth";
/// Words that add nothing to a name.
constexpr std::string_view idleWords = "pose twist field state data";
/// Words of what is wished for, or is some other quantity.
constexpr std::string_view foreignWords =
    "sp setpoint target des desired ref reference goal err error acc accel acceleration mag force torque wind bias "
    "cov covariance std var variance sigma";

/// A way in which people name the columns of a quantity.
struct Rule {
    Fields fields;
    Axes axes;
    /// One of these must be in the name; nothing need be if it is empty.
    std::string_view needed;
    /// These may be.
    std::string_view allowed{};
    /// How many of the columns must be there.
    std::size_t least = 1;
    int rank = 0;
};

constexpr Axes numberedAxes{"#"};

constexpr std::array rules{Rule{positionFields, cartesianAxes, "", positionWords},
                           Rule{positionFields, compassAxes, "", positionWords, 2},
                           Rule{positionFields, numberedAxes, "pos position", "", 3},
                           Rule{velocityFields, cartesianAxes, velocityWords},
                           Rule{velocityFields, compassAxes, velocityWords, "", 2},
                           Rule{velocityFields, numberedAxes, "v vel velocity", "linear lin", 3},
                           Rule{velocityFields, {"u", "v", "w"}, "", "vel velocity", 2},
                           Rule{quaternionFields, quaternionAxes, quaternionWords, "", 4},
                           Rule{quaternionFields, numberedAxes, quaternionWords, "", 4},
                           Rule{eulerFields, eulerAxes, "", eulerWords, 1, 1},
                           Rule{rateFields, {"p", "q", "r"}, "", "rate rates gyro gyr angular"},
                           Rule{rateFields, {"x", "y", "z"}, rateWords, "v vel velocity speed"},
                           Rule{rateFields, numberedAxes, "w omega gyro gyr rate rates angular", "vel velocity", 3},
                           Rule{rateFields, eulerAxes, "rate rates speed vel velocity gyro omega", "angular ang"},
                           Rule{controlFields, numberedAxes, "u", controlWords},
                           Rule{controlFields, numberedAxes, controlWords, "", 4},
                           Rule{controlFields, stickAxes, controlWords, "", 2},
                           Rule{controlFields,
                                {"lat lateral aileron ail", "lon long longitudinal elevator elev ele",
                                 "ped pedal pedals rudder rud", stickAxes[3]},
                                "",
                                controlWords,
                                2}};

bool namesQuantity(std::string_view word) {
    return std::ranges::any_of(
        std::array{positionWords, velocityWords, quaternionWords, eulerWords, rateWords, controlWords, foreignWords},
        [&](std::string_view list) { return among(list, word); });
}

std::optional<int> axisOf(const Axes& axes, std::string_view word) {
    if (axes == numberedAxes) {
        return parseNumber<int>(word);
    }
    const auto* found = std::ranges::find_if(axes, [&](std::string_view list) { return among(list, word); });
    return found == axes.end() ? std::nullopt : std::optional(static_cast<int>(found - axes.begin()));
}

bool isKnown(std::string_view word) {
    return namesQuantity(word) || among(idleWords, word) || among(timeWords, word) || among(bodyWords, word) ||
           among(worldWords, word) ||
           std::ranges::any_of(std::array{quaternionAxes, cartesianAxes, compassAxes, eulerAxes, stickAxes},
                               [&](const Axes& axes) { return axisOf(axes, word).has_value(); });
}

/// The words of a header, with those that are two known ones run together taken apart: `velx`, `rollspeed`.
Names wordsOf(const std::string& header) {
    Names words;
    for (const std::string& word : Header(header).words) {
        std::size_t cut = isKnown(word) || word.size() > 24 ? word.size() : 1;
        while (cut < word.size() && !(isKnown(word.substr(0, cut)) && isKnown(word.substr(cut)))) {
            ++cut;
        }
        words.push_back(word.substr(0, cut));
        if (cut < word.size()) {
            words.push_back(word.substr(cut));
        }
    }
    return words;
}

struct Match {
    int axis = 0;
    /// The other words, which the columns of one family share.
    Names family;
    int unknownWords = 0;
};

std::optional<Match> matchOf(const Rule& rule, Names words) {
    const auto axis = std::find_if(words.rbegin(), words.rend(),
                                   [&](const std::string& word) { return axisOf(rule.axes, word).has_value(); });
    if (axis == words.rend()) {
        return std::nullopt;
    }
    Match match{.axis = *axisOf(rule.axes, *axis), .family = {}};
    words.erase(std::next(axis).base());
    // Roll, pitch and yaw need a word that makes them commands, which a throttle is anyway.
    bool complete = rule.needed.empty() || (rule.axes == stickAxes && match.axis == 3);
    for (const std::string& word : words) {
        const bool needed = among(rule.needed, word);
        complete = complete || needed;
        if (needed || among(rule.allowed, word) || among(idleWords, word)) {
            // Sticks are often named unevenly, as `cyclic_lat` and `collective` are.
            if (rule.fields != controlFields || rule.axes == numberedAxes) {
                match.family.push_back(word);
            }
        } else if (namesQuantity(word) || axisOf(cartesianAxes, word) || axisOf(eulerAxes, word)) {
            return std::nullopt;
        } else {
            match.family.push_back(word);
            match.unknownWords += among(bodyWords, word) || among(worldWords, word) ? 0 : 1;
        }
    }
    return complete ? std::optional(match) : std::nullopt;
}

struct Family {
    std::map<int, std::string> columns;
    int unknownWords = 0;
};

std::optional<VelocityFrame> frameOf(const Rule& rule, const Names& family) {
    const auto says = [&](std::string_view list) {
        return std::ranges::any_of(family, [&](const std::string& word) { return among(list, word); });
    };
    if (rule.fields != velocityFields) {
        return std::nullopt;
    }
    if (rule.axes == compassAxes || says(worldWords)) {
        return VelocityFrame::World;
    }
    return rule.axes[0] == "u" || says(bodyWords) ? std::optional(VelocityFrame::Body) : std::nullopt;
}

/// The ways in which a family's columns can be laid on the rule's fields.
std::vector<std::array<std::string, 4>> layoutsOf(const Rule& rule, const Family& family, std::optional<Frame> frame) {
    const int base = rule.axes == numberedAxes ? std::min(family.columns.begin()->first, 1) : 0;
    std::array<std::string, 4> columns;
    for (const auto& [axis, header] : family.columns) {
        const auto index = static_cast<std::size_t>(axis - base);
        if (index >= (rule.axes == numberedAxes ? rule.fields.size : columns.size())) {
            // Which four of six motors are the controls is for the user to say.
            return {};
        }
        columns[index] = header;
    }
    const auto& [first, second, third, fourth] = columns;
    if (rule.fields == quaternionFields && rule.axes == numberedAxes) {
        return {columns, {fourth, first, second, third}};
    }
    if (rule.axes != compassAxes && rule.axes != cartesianAxes) {
        return {columns};
    }
    const bool compass = rule.axes == compassAxes;
    const bool upwards = third.empty() && !fourth.empty();
    const std::string up = compass ? negated(third) : third;
    const std::array<std::string, 4> ned{first, second, upwards ? negated(fourth) : third};
    const std::array<std::string, 4> enu{compass ? second : first, compass ? first : second, upwards ? fourth : up};
    if (frame) {
        return {*frame == Frame::Ned ? ned : enu};
    }
    return upwards ? std::vector{ned, enu} : std::vector{ned};
}

/// A bare `altitude` joins the position whose family has none.
void addHeight(std::map<Names, Family>& families, const Rule& rule) {
    const auto bare = families.find({});
    if (rule.fields != positionFields || bare == families.end() || bare->second.columns.size() != 1 ||
        !bare->second.columns.contains(3)) {
        return;
    }
    for (auto& [words, family] : families) {
        family.columns.insert(*bare->second.columns.begin());
    }
}

void addCandidates(std::vector<Candidate>& candidates, const Rule& rule, const std::map<std::string, Names>& headers,
                   std::optional<Frame> frame) {
    constexpr int mostRivals = 8;
    std::map<Names, Family> families;
    for (const auto& [header, words] : headers) {
        if (auto match = matchOf(rule, words)) {
            // A second column for the same axis starts a family of its own, so that it is seen as a rival.
            for (int rivals = 0; rivals < mostRivals && families[match->family].columns.contains(match->axis);
                 ++rivals) {
                match->family.emplace_back();
            }
            families[match->family].columns[match->axis] = header;
            families[match->family].unknownWords = match->unknownWords;
        }
    }
    addHeight(families, rule);
    for (const auto& [words, family] : families) {
        // With no pedals beside them, `lat` and `lon` are a place on the globe.
        const bool globe = rule.fields == controlFields && !family.columns.contains(2) && family.columns.contains(0) &&
                           Header(family.columns.at(0)).words == Names{"lat"};
        if (family.columns.size() < rule.least || globe ||
            (family.columns.size() == 1 && family.unknownWords > 0 && rule.needed.empty())) {
            continue;
        }
        for (const auto& columns : layoutsOf(rule, family, frame)) {
            const auto own = std::span(columns).first(rule.fields.size);
            const bool standard =
                rule.fields != eulerFields &&
                std::ranges::equal(own, std::span(fieldNames).subspan(rule.fields.first, own.size()), {}, lowerCase);
            const int rank = rule.rank + 2 * family.unknownWords + 5 * static_cast<int>(std::ranges::count(own, "")) -
                             (standard ? 1 : 0);
            candidates.push_back({rule.fields, columns, rank, frameOf(rule, words)});
        }
    }
}

bool mostlyRises(std::span<const double> values) {
    const auto rises = std::ranges::count(values | std::views::pairwise_transform(std::less()), true);
    return 3 * rises > 2 * std::ssize(values);
}

} // namespace

std::vector<Candidate> candidatesByName(const Topic& topic, std::optional<Frame> frame) {
    std::vector<Candidate> candidates;
    std::map<std::string, Names> headers;
    for (const Column& column : topic.columns) {
        if (std::ranges::none_of(column.values, [](double value) { return std::isfinite(value); })) {
            continue;
        }
        const Names& words = headers[column.name] = wordsOf(column.name);
        const auto timely =
            std::ranges::count_if(words, [](const std::string& word) { return among(timeWords, word); });
        if (timely > 0 && std::ranges::none_of(words, namesQuantity)) {
            const int rank = static_cast<int>(std::ssize(words) - timely) + (mostlyRises(column.values) ? 0 : 10);
            candidates.push_back({timeField, {column.name}, rank});
        }
    }
    for (const Rule& rule : rules) {
        addCandidates(candidates, rule, headers, frame);
    }
    return candidates;
}

} // namespace kestrel::flight
