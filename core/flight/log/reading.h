#pragma once

#include "core/engine/settings.h"
#include "core/flight/log/flight.h"

#include <optional>

namespace kestrel::flight {

/// The standard columns, then the Euler angles that may stand for the quaternion.
constexpr std::array<std::string_view, 21> fieldNames{"t",  "x",  "y",  "z",  "qw",   "qx",    "qy",
                                                      "qz", "vx", "vy", "vz", "p",    "q",     "r",
                                                      "u1", "u2", "u3", "u4", "roll", "pitch", "yaw"};
constexpr std::size_t fieldCount = fieldNames.size();

/// Neighbours in `fieldNames` that make one quantity.
struct Fields {
    std::size_t first = 0;
    std::size_t size = 0;
    bool operator==(const Fields&) const = default;
};
constexpr Fields timeField{0, 1};
constexpr Fields positionFields{1, 3};
constexpr Fields quaternionFields{4, 4};
constexpr Fields velocityFields{8, 3};
constexpr Fields rateFields{11, 3};
constexpr Fields controlFields{14, 4};
constexpr Fields eulerFields{18, 3};

enum class TimeUnit : std::uint8_t { Seconds, Milliseconds, Microseconds, Nanoseconds };
enum class AngleUnit : std::uint8_t { Radians, Degrees };
enum class VelocityFrame : std::uint8_t { World, Body };

double secondsIn(TimeUnit unit);
double radiansIn(AngleUnit unit);

/// A header for each field: `topic.field` in a ULog, with `-` before it to negate it, and empty for none.
using Mapping = std::array<std::string, fieldCount>;

/// What the numbers in a file mean.
struct Reading {
    Mapping columns{};
    TimeUnit time = TimeUnit::Seconds;
    AngleUnit angles = AngleUnit::Radians;
    AngleUnit rates = AngleUnit::Radians;
    VelocityFrame velocity = VelocityFrame::World;
    Frame frame = Frame::Ned;

    /// Whether any of them has a column.
    [[nodiscard]] bool has(Fields fields) const;
    bool operator==(const Reading&) const = default;
};

/// The parts of a Reading that the settings state.
struct Choices {
    std::array<std::optional<std::string>, fieldCount> columns{};
    std::optional<TimeUnit> time{};
    std::optional<AngleUnit> angles{};
    std::optional<AngleUnit> rates{};
    std::optional<VelocityFrame> velocity{};
    std::optional<Frame> frame{};
};

Choices choicesOf(const Settings& settings);

/// The name of a field's setting: `log.columns.x`.
std::string columnSetting(std::size_t field);
/// What that setting says for no column.
constexpr std::string_view noColumn = "none";

/// The settings that state the whole of a reading.
std::vector<std::pair<std::string, SettingValue>> settingsOf(const Reading& reading);

/// The settings that turn one reading into another, for a message: `log.rate_unit: deg, log.frame: enu`.
std::string describeChange(const Reading& from, const Reading& to);

} // namespace kestrel::flight
