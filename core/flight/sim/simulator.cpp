#include "core/flight/sim/simulator.h"

#include "core/engine/setting_specs.h"
#include "core/flight/sim/benchmark.h"
#include "core/flight/sim/r50_pilot.h"

namespace kestrel::flight {

std::vector<SettingSpec> describeSimulatorSettings() {
    using namespace specs;
    return {choice("simulator.type", {"r50", "benchmark"},
                   "The helicopter that records the logs of a project without data: an R-50 class one at 50 Hz, or "
                   "that of the hover benchmark at 10 Hz."),
            real("simulator.gusts", 1.0, {0, 10}, "", "The strength of the gusts, where 1 is the hover benchmark's."),
            real("simulator.sensor_noise", 1.0, {0, 10}, "",
                 "The R-50's sensor noise, where 1 is 2 cm, 2 cm/s, 0.2° and 0.01 rad/s. The benchmark has none."),
            real("simulator.variation", 0.0, {0, 0.5}, "",
                 "Each of the benchmark's drags and gains differs by up to this share, drawn from the seed."),
            whole("simulator.flights", std::nullopt, {1, 60}, "",
                  "How many flights are recorded. By default 6 of the R-50, or 1 of the benchmark."),
            real("simulator.duration", {}, {10, 1200}, "s",
                 "The length of each recorded flight. By default 60 s for the R-50, or 600 s for the benchmark.")};
}

SimulatorType simulatorType(const Settings& settings) {
    return settings.get<std::string>("simulator.type") == "benchmark" ? SimulatorType::Benchmark : SimulatorType::R50;
}

std::unique_ptr<Simulator> makeSimulator(const Settings& settings, std::uint64_t seed, Random noise) {
    if (simulatorType(settings) == SimulatorType::Benchmark) {
        return std::make_unique<benchmark::Helicopter>(benchmark::parametersOf(settings, seed), noise);
    }
    return std::make_unique<r50::Helicopter>(settings.real("simulator.gusts"), settings.real("simulator.sensor_noise"),
                                             noise);
}

std::unique_ptr<Pilot> makePilot(const Settings& settings, Random noise) {
    if (simulatorType(settings) == SimulatorType::Benchmark) {
        return std::make_unique<benchmark::BaselinePilot>();
    }
    return std::make_unique<r50::HumanPilot>(noise);
}

} // namespace kestrel::flight
