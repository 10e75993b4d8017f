#include "core/flight/log/headers.h"

#include "core/io/error.h"
#include "core/io/text.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace kestrel::flight {

namespace {

constexpr std::array<std::string_view, 4> timeUnits{"s sec secs second seconds", "ms msec millis milliseconds",
                                                    "us usec micros microseconds", "ns nsec nanoseconds"};
constexpr std::array<std::string_view, 2> angleUnits{"rad rads radian radians radps", "deg degs degree degrees dps"};
constexpr std::array<std::pair<std::string_view, double>, 6> lengthUnits{{{"m mps meters metres", 1},
                                                                          {"cm cms", 0.01},
                                                                          {"mm mms", 0.001},
                                                                          {"ft feet fps", 0.3048},
                                                                          {"kmh kph", 1 / 3.6},
                                                                          {"kt kts knots", 1852.0 / 3600}}};

bool isUnit(std::string_view word) {
    const auto has = [&](std::string_view list) { return among(list, word); };
    return word == "per" || std::ranges::any_of(timeUnits, has) || std::ranges::any_of(angleUnits, has) ||
           std::ranges::any_of(lengthUnits, has, [](const auto& entry) { return entry.first; });
}

template <class Enum>
std::optional<Enum> unitAmong(std::span<const std::string_view> lists, const Names& unit) {
    const auto found =
        std::ranges::find_if(lists, [&](std::string_view list) { return !unit.empty() && among(list, unit.front()); });
    return found == lists.end() ? std::nullopt : std::optional(static_cast<Enum>(found - lists.begin()));
}

enum class Letter : std::uint8_t { Other, Lower, Upper, Digit };

Letter letterOf(char c) {
    if (c >= '0' && c <= '9') {
        return Letter::Digit;
    }
    if (c >= 'A' && c <= 'Z') {
        return Letter::Upper;
    }
    return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) > 127 ? Letter::Lower : Letter::Other;
}

/// Words end at punctuation, around digits, and before a capital that follows a small letter.
Names wordsIn(std::string_view text) {
    Names words;
    Letter before = Letter::Other;
    for (const char c : text) {
        const Letter letter = letterOf(c);
        if (letter != Letter::Other) {
            if (letter != before && !(before == Letter::Upper && letter == Letter::Lower)) {
                words.emplace_back();
            }
            words.back() += lowerCase({&c, 1});
        }
        before = letter;
    }
    return words;
}

std::string spelledOut(std::string_view header) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> signs{
        {{"µ", "u"}, {"μ", "u"}, {"°", " deg "}, {"km/h", "kmh"}}};
    std::string text(header);
    for (const auto& [sign, letters] : signs) {
        if (const std::size_t at = text.find(sign); at != std::string::npos) {
            text.replace(at, sign.size(), letters);
        }
    }
    return text;
}

std::vector<FoundColumn> columnsWhere(const LogTable& table, const auto& fits) {
    std::vector<FoundColumn> found;
    for (const Topic& topic : table.topics) {
        for (const Column& column : topic.columns) {
            if (fits(nameOf(topic, column))) {
                found.push_back({&topic, &column});
            }
        }
    }
    return found;
}

} // namespace

bool among(std::string_view list, std::string_view word) {
    return std::ranges::any_of(std::views::split(list, ' '),
                               [&](const auto& entry) { return std::string_view(entry) == word; });
}

Header::Header(std::string_view text) {
    std::string name = spelledOut(text);
    // Brackets at the end hold a unit, unless they hold an index or an axis.
    if (const std::size_t open = name.find_last_of("[("); open != std::string::npos && open > 0) {
        Names inside = wordsIn(std::string_view(name).substr(open));
        if (inside.empty() || !(letterOf(inside[0][0]) == Letter::Digit || among("w x y z", inside[0])) ||
            name.contains("1/s")) {
            unit = std::move(inside);
            name.resize(open);
        }
    }
    words = wordsIn(name);
    while (words.size() > 1 && isUnit(words.back())) {
        unit.insert(unit.begin(), words.back());
        words.pop_back();
    }
}

std::optional<TimeUnit> Header::timeUnit() const {
    return unitAmong<TimeUnit>(timeUnits, unit.empty() ? words : unit);
}

std::optional<AngleUnit> Header::angleUnit() const {
    return unitAmong<AngleUnit>(angleUnits, unit);
}

double Header::metres() const {
    for (const auto& [list, metres] : lengthUnits) {
        if (!unit.empty() && among(list, unit.front())) {
            return metres;
        }
    }
    return 1;
}

std::string nameOf(const Topic& topic, const Column& column) {
    return topic.name.empty() ? column.name : topic.name + "." + column.name;
}

std::optional<FoundColumn> findColumn(const LogTable& table, std::string_view name) {
    auto found = columnsWhere(table, [&](const std::string& other) { return other == name; });
    // One minus negates, and a second may be the header's own.
    if (found.empty() && name.starts_with('-') && !name.starts_with("---")) {
        return findColumn(table, name.substr(1)).transform([](FoundColumn column) {
            column.negated = !column.negated;
            return column;
        });
    }
    if (found.empty()) {
        found = columnsWhere(table, [&](const std::string& other) { return lowerCase(other) == lowerCase(name); });
    }
    if (const std::string bare = join(Header(name).words, ""); found.empty() && !bare.empty()) {
        found = columnsWhere(table, [&](const std::string& other) { return join(Header(other).words, "") == bare; });
    }
    if (found.size() > 1) {
        throw InputError(table.file, std::format("'{}' fits both the column '{}' and the column '{}'", name,
                                                 found[0].name(), found[1].name()));
    }
    return found.empty() ? std::nullopt : std::optional(found.front());
}

std::string negated(const std::string& name) {
    return name.empty() ? "" : name.starts_with('-') ? name.substr(1) : "-" + name;
}

} // namespace kestrel::flight
