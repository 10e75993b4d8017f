#include "core/flight/log/px4.h"

#include "core/flight/log/headers.h"
#include "core/io/text.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace kestrel::flight {

namespace {

struct Source {
    Fields fields;
    std::string_view topic;
    /// Those with a dot have a topic of their own.
    std::string_view names;
};

constexpr std::string_view estimateTopic = "vehicle_local_position";

constexpr std::array sources{
    Source{positionFields, estimateTopic, "x y z"},
    Source{velocityFields, estimateTopic, "vx vy vz"},
    Source{quaternionFields, "vehicle_attitude", "q[0] q[1] q[2] q[3]"},
    Source{rateFields, "vehicle_angular_velocity", "xyz[0] xyz[1] xyz[2]"},
    Source{rateFields, "vehicle_attitude", "rollspeed pitchspeed yawspeed"},
    Source{rateFields, "sensor_combined", "gyro_rad[0] gyro_rad[1] gyro_rad[2]"},
    Source{controlFields, "vehicle_torque_setpoint", "xyz[0] xyz[1] xyz[2] vehicle_thrust_setpoint.xyz[2]"},
    Source{controlFields, "actuator_controls_0", "control[0] control[1] control[2] control[3]"},
    Source{controlFields, "actuator_motors", "control[0] control[1] control[2] control[3]"},
    Source{controlFields, "actuator_outputs", "output[0] output[1] output[2] output[3]"}};

/// Each flag, and the fields that it vouches for.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> validityFlags{
    {{"xy_valid", "x y"}, {"z_valid", "z"}, {"v_xy_valid", "vx vy"}, {"v_z_valid", "vz"}}};

bool hasNumbers(const LogTable& table, const std::string& name) {
    return std::ranges::any_of(table.topics, [&](const Topic& topic) {
        return name.starts_with(topic.name) && std::ranges::any_of(topic.columns, [&](const Column& column) {
                   return nameOf(topic, column) == name &&
                          std::ranges::count_if(column.values, [](double value) { return std::isfinite(value); }) > 1;
               });
    });
}

} // namespace

std::vector<Candidate> px4Candidates(const LogTable& table) {
    std::vector<Candidate> candidates{{timeField, {"timestamp"}}};
    int rank = 0;
    for (const Source& source : sources) {
        Candidate candidate{.fields = source.fields, .rank = ++rank};
        std::size_t index = 0;
        std::size_t found = 0;
        for (const std::string_view field : split(source.names, " ")) {
            const auto name = field.contains('.') ? std::string(field) : std::format("{}.{}", source.topic, field);
            if (hasNumbers(table, name)) {
                candidate.columns[index] = name;
                ++found;
            }
            ++index;
        }
        if (found == source.fields.size || (found > 0 && source.topic == estimateTopic)) {
            candidate.frame = source.fields == velocityFields ? std::optional(VelocityFrame::World) : std::nullopt;
            candidates.push_back(candidate);
        }
    }
    return candidates;
}

void blankInvalidEstimates(LogTable& table) {
    const auto topic = std::ranges::find(table.topics, estimateTopic, &Topic::name);
    if (topic == table.topics.end()) {
        return;
    }
    for (const auto& [name, fields] : validityFlags) {
        const auto flag = std::ranges::find(topic->columns, name, &Column::name);
        for (Column& column : topic->columns) {
            if (flag != topic->columns.end() && among(fields, column.name)) {
                std::ranges::transform(column.values, flag->values, column.values.begin(),
                                       [](double value, double valid) { return valid != 0 ? value : std::nan(""); });
            }
        }
    }
}

bool isLandingTopic(const Topic& topic) {
    return topic.name == "vehicle_land_detected";
}

std::vector<bool> landedRows(const Topic& topic) {
    std::vector<bool> landed(topic.columns.front().values.size());
    for (const Column& column : topic.columns) {
        if (among("landed maybe_landed ground_contact", column.name)) {
            for (std::size_t row = 0; row < landed.size(); ++row) {
                landed[row] = landed[row] || column.values[row] != 0;
            }
        }
    }
    return landed;
}

std::vector<std::size_t> resetRows(const Topic& topic) {
    std::vector<std::size_t> rows;
    for (const Column& column : topic.columns) {
        if (column.name.ends_with("reset_counter")) {
            for (std::size_t row = 1; row < column.values.size(); ++row) {
                if (std::abs(column.values[row] - column.values[row - 1]) > 0) {
                    rows.push_back(row);
                }
            }
        }
    }
    return rows;
}

} // namespace kestrel::flight
