#include "core/flight/sim/benchmark.h"
#include "core/flight/sim/r50_pilot.h"
#include "core/flight/sim/test_card.h"
#include "core/io/error.h"

#include <cmath>
#include <format>
#include <optional>

namespace kestrel::flight {

namespace {

/// A flight that crashes is flown again in other gusts, up to this many times in all.
constexpr int attempts = 10;

/// The log of a flight on the controls that `steer` gives for each row, or nothing if it crashes.
template <class Steer>
std::optional<Flight> record(Simulator& simulator, std::size_t rows, const Steer& steer) {
    Flight flight{.name = {}, .period = simulator.period(), .unbroken = {{0, rows}}, .usable = {{0, rows}}};
    flight.states.reserve(rows);
    flight.controls.reserve(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        flight.states.push_back(simulator.measured());
        flight.controls.emplace_back(steer(row).cwiseMax(-1).cwiseMin(1));
        simulator.step(flight.controls.back());
        if (simulator.crashed()) {
            return std::nullopt;
        }
    }
    return flight;
}

std::optional<Flight> recordR50(Simulator& simulator, std::size_t rows, Random random) {
    const TestCard card = drawTestCard(rows, r50::period, Random(random.bits(), "test card"));
    // A pilot who fought the sweeps as hard as the gusts of a hover would oscillate.
    r50::PilotGains gains = r50::tunedGains();
    gains.hover = gains.maneuver;
    r50::HumanPilot pilot(random, gains);
    return record(simulator, rows, [&](std::size_t row) -> Controls {
        return pilot.steer(simulator.measured(), card.course.at(row)) + card.inputs[row];
    });
}

std::optional<Flight> recordBenchmark(Simulator& simulator, std::size_t rows, Random random) {
    return record(simulator, rows, [&](std::size_t) -> Controls {
        Controls noise(0.05, 0.05, 0.02, 0.03);
        for (double& part : noise) {
            part *= random.normal();
        }
        return benchmark::baseline(simulator.measured()) + noise;
    });
}

template <class Number>
Number valueOr(const Settings& settings, std::string_view name, Number otherwise) {
    const auto* value = std::get_if<Number>(&settings.value(name));
    return value != nullptr ? *value : otherwise;
}

std::optional<Flight> attemptFlight(const Settings& settings, std::uint64_t seed, Random random) {
    const bool isBenchmark = simulatorType(settings) == SimulatorType::Benchmark;
    const auto simulator = makeSimulator(settings, seed, Random(random.bits(), "simulator"));
    const double seconds = valueOr(settings, "simulator.duration", isBenchmark ? 600.0 : 60.0);
    const auto rows = static_cast<std::size_t>(std::lround(seconds / simulator->period()));
    return isBenchmark ? recordBenchmark(*simulator, rows, random) : recordR50(*simulator, rows, random);
}

} // namespace

std::vector<Flight> recordFlights(const Settings& settings, std::uint64_t seed, const Context& context) {
    const auto count =
        valueOr<std::int64_t>(settings, "simulator.flights", simulatorType(settings) == SimulatorType::R50 ? 6 : 1);
    std::vector<Flight> flights;
    for (std::int64_t number = 1; number <= count; ++number) {
        std::optional<Flight> flight;
        for (int attempt = 0; attempt < attempts && !flight; ++attempt) {
            context.throwIfStopped();
            const auto index = static_cast<std::uint64_t>(number * attempts + attempt);
            flight = attemptFlight(settings, seed, Random(seed, "recorded flight", index));
        }
        if (!flight) {
            throw InputError(std::format("the simulated pilot crashed in all {} attempts at flight {}; lower "
                                         "simulator.gusts, simulator.sensor_noise or simulator.duration",
                                         attempts, number));
        }
        flight->name = std::format("simulated {}", number);
        flights.push_back(std::move(*flight));
    }
    return flights;
}

} // namespace kestrel::flight
