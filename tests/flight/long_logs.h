#pragma once

#include "core/flight/sim/simulator.h"
#include "tests/flight/runs.h"
#include "tests/flight/table/ulog_writer.h"

#include <ranges>

namespace kestrel::test {

/// Simulated flights at 100 Hz. The simulator flies at 50 Hz, so a row is put between every two.
inline std::vector<flight::Flight> fastFlights(int count, int seconds) {
    auto flights = flight::recordFlights(
        flightSettings({std::format("simulator.flights={}", count), std::format("simulator.duration={}", seconds)}), 1);
    for (flight::Flight& flight : flights) {
        flight::Flight fine{.name = flight.name, .period = flight.period / 2};
        for (const auto& [now, next] : flight.states | std::views::pairwise) {
            fine.controls.insert(fine.controls.end(), 2, flight.controls[fine.states.size() / 2]);
            fine.states.push_back(now);
            fine.states.push_back({(now.position + next.position) / 2, now.attitude.slerp(0.5, next.attitude),
                                   (now.velocity + next.velocity) / 2, (now.rates + next.rates) / 2});
        }
        flight = std::move(fine);
    }
    return flights;
}

/// One log at 100 Hz, of flights of 20 minutes that follow each other.
inline flight::Flight longFlight(int hours) {
    flight::Flight whole{.name = "long", .period = 0.01};
    for (const flight::Flight& flight : fastFlights(3 * hours, 1200)) {
        whole.states.append_range(flight.states);
        whole.controls.append_range(flight.controls);
    }
    return whole;
}

/// In PX4's topics.
inline std::string ulogOf(const flight::Flight& flight) {
    UlogWriter log;
    log.format("vehicle_local_position:uint64_t timestamp;float x;float y;float z;float vx;float vy;float vz;");
    log.format("vehicle_attitude:uint64_t timestamp;float[4] q;uint8_t quat_reset_counter;");
    log.format("vehicle_angular_velocity:uint64_t timestamp;float[3] xyz;");
    log.format("actuator_controls_0:uint64_t timestamp;float[4] control;");
    const std::array ids{log.subscribe("vehicle_local_position"), log.subscribe("vehicle_attitude"),
                         log.subscribe("vehicle_angular_velocity"), log.subscribe("actuator_controls_0")};
    const auto single = [](const auto& vector) { return vector.template cast<float>().eval(); };
    for (const auto& [row, state] : std::views::enumerate(flight.states)) {
        const auto time = static_cast<std::uint64_t>(std::llround(1e6 * flight.period * static_cast<double>(row)));
        log.data(ids[0], time, single(state.position), single(state.velocity));
        log.data(ids[1], time, static_cast<float>(state.attitude.w()), single(state.attitude.vec()), std::uint8_t{0});
        log.data(ids[2], time, single(state.rates));
        log.data(ids[3], time, single(flight.controls[row]));
    }
    return std::move(log.bytes());
}

} // namespace kestrel::test
