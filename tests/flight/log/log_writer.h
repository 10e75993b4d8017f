#pragma once

#include "core/flight/log/logbook.h"
#include "core/flight/log/reading.h"
#include "core/io/text.h"

#include <format>

namespace kestrel::flight {

/// The flight as a standard log, in CSV.
inline std::string formatLog(const Flight& flight) {
    std::string text =
        join(std::vector<std::string>(fieldNames.begin(), fieldNames.begin() + eulerFields.first), ",") + "\n";
    const auto put = [&](const auto& values, std::span<const bool> logged) {
        for (std::size_t i = 0; i < logged.size(); ++i) {
            text += ',';
            if (logged[i] && std::isfinite(values[i])) {
                std::format_to(std::back_inserter(text), "{:.10g}", values[i]);
            }
        }
    };
    const bool turns = flight.channels.tilt || flight.channels.heading;
    for (std::size_t row = 0; row < flight.states.size(); ++row) {
        const State& state = flight.states[row];
        std::format_to(std::back_inserter(text), "{:.12g}", static_cast<double>(row) * flight.period);
        put(state.position, flight.channels.position);
        put(std::array{state.attitude.w(), state.attitude.x(), state.attitude.y(), state.attitude.z()},
            std::array{turns, turns, turns, turns});
        put(state.velocity, flight.channels.velocity);
        put(state.rates, flight.channels.rates);
        put(flight.controls[row], flight.channels.controls);
        text += '\n';
    }
    return text;
}

} // namespace kestrel::flight
