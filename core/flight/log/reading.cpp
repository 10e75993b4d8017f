#include "core/flight/log/reading.h"

#include "core/engine/setting_specs.h"
#include "core/flight/log/logbook.h"
#include "core/io/text.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>
#include <ranges>

namespace kestrel::flight {

namespace {

/// A setting that is `auto` or one of `words`, which are in the order of its enumeration.
template <class Enum, std::size_t Count>
struct Option {
    std::string_view name;
    std::array<std::string_view, Count> words;

    [[nodiscard]] SettingSpec spec(std::string help) const {
        Names choices{"auto"};
        choices.insert(choices.end(), words.begin(), words.end());
        return specs::choice(std::string(name), choices, std::move(help));
    }
    [[nodiscard]] std::optional<Enum> in(const Settings& settings) const {
        const auto word = std::ranges::find(words, settings.get<std::string>(name));
        return word == words.end() ? std::nullopt : std::optional(static_cast<Enum>(word - words.begin()));
    }
    [[nodiscard]] std::pair<std::string, SettingValue> stating(Enum value) const {
        return {std::string(name), std::string(words[static_cast<std::size_t>(value)])};
    }
};

constexpr Option<Frame, 2> frameOption{"log.frame", {"ned", "enu"}};
constexpr Option<TimeUnit, 4> timeOption{"log.time_unit", {"s", "ms", "us", "ns"}};
constexpr Option<AngleUnit, 2> angleOption{"log.angle_unit", {"rad", "deg"}};
constexpr Option<AngleUnit, 2> rateOption{"log.rate_unit", {"rad", "deg"}};
constexpr Option<VelocityFrame, 2> velocityOption{"log.velocity_frame", {"world", "body"}};

constexpr std::array<std::string_view, fieldCount> fieldMeanings{
    "the time. Every column setting takes a header, or topic.field in a ULog; a minus before it negates it, and none "
    "leaves it out. Unset, it is found from the headers",
    "the position along the world's x axis",
    "the position along the world's y axis",
    "the position along the world's z axis",
    "the scalar part of the body-to-world quaternion",
    "the quaternion's x",
    "the quaternion's y",
    "the quaternion's z",
    "the velocity along x",
    "the velocity along y",
    "the velocity along z",
    "the rate about the body's x axis",
    "the rate about the body's y axis",
    "the rate about the body's z axis",
    "the first control, such as lateral cyclic",
    "the second control, such as longitudinal cyclic",
    "the third control, such as the pedals",
    "the fourth control, such as collective",
    "the roll angle, in a log with no quaternion",
    "the pitch angle, in a log with no quaternion",
    "the yaw angle, in a log with no quaternion"};

} // namespace

std::vector<SettingSpec> describeLogSettings() {
    std::vector<SettingSpec> all{
        frameOption.spec("The logs' frame: north-east-down with a forward-right-down body, or east-north-up with a "
                         "forward-left-up one."),
        timeOption.spec("The unit of the logs' time."),
        angleOption.spec("The unit of roll, pitch and yaw."),
        rateOption.spec("The unit of the body rates, per second."),
        velocityOption.spec("Whether velocity is logged along the world's axes or the body's."),
        specs::real("log.rate", {}, {1, 1000}, "Hz",
                    "The clock that the logs are brought to. Unset, it is that of the slowest logged state, divided "
                    "down to about 100 Hz at most."),
        specs::real("log.ground_height", {}, {-1e5, 1e5}, "m",
                    "At or below this height the aircraft counts as on the ground. Unset, it is 0.25 m above where "
                    "each log shows it at rest."),
        specs::names("log.spans", {},
                     "The parts to use, each as \"flight.csv: 12.5 to 40\" in seconds from the first row. A flight "
                     "with none is used whole.")};
    for (std::size_t field = 0; field < fieldCount; ++field) {
        all.push_back(specs::text(columnSetting(field), std::format("The column of {}.", fieldMeanings[field])));
    }
    return all;
}

double secondsIn(TimeUnit unit) {
    return std::pow(1000.0, -static_cast<int>(unit));
}

double radiansIn(AngleUnit unit) {
    return unit == AngleUnit::Degrees ? std::numbers::pi / 180 : 1;
}

bool Reading::has(Fields fields) const {
    return !std::ranges::all_of(std::span(columns).subspan(fields.first, fields.size), &std::string::empty);
}

std::string columnSetting(std::size_t field) {
    return std::format("log.columns.{}", fieldNames[field]);
}

Choices choicesOf(const Settings& settings) {
    Choices choices{.time = timeOption.in(settings),
                    .angles = angleOption.in(settings),
                    .rates = rateOption.in(settings),
                    .velocity = velocityOption.in(settings),
                    .frame = frameOption.in(settings)};
    for (std::size_t field = 0; field < fieldCount; ++field) {
        if (const auto* stated = std::get_if<Text>(&settings.value(columnSetting(field)))) {
            choices.columns[field] = lowerCase(stated->text) == noColumn ? "" : stated->text;
        }
    }
    return choices;
}

std::vector<std::pair<std::string, SettingValue>> settingsOf(const Reading& reading) {
    std::vector all{frameOption.stating(reading.frame), timeOption.stating(reading.time),
                    angleOption.stating(reading.angles), rateOption.stating(reading.rates),
                    velocityOption.stating(reading.velocity)};
    for (std::size_t field = 0; field < fieldCount; ++field) {
        const std::string& header = reading.columns[field];
        all.emplace_back(columnSetting(field), Text{header.empty() ? std::string(noColumn) : header});
    }
    return all;
}

std::string describeChange(const Reading& from, const Reading& to) {
    Names changes;
    for (const auto& [before, after] : std::views::zip(settingsOf(from), settingsOf(to))) {
        if (before != after) {
            changes.push_back(std::format("{}: {}", after.first, toYaml(after.second)));
        }
    }
    return join(changes, ", ");
}

} // namespace kestrel::flight
