#pragma once

#include "core/engine/random.h"
#include "core/flight/log/flight.h"
#include "core/flight/sim/course.h"

#include <memory>

namespace kestrel::flight {

/// A true helicopter. It makes the samples' logs and judges policies; nothing is fitted to its insides.
class Simulator {
public:
    virtual ~Simulator() = default;

    /// Seconds of one step.
    [[nodiscard]] virtual double period() const = 0;
    [[nodiscard]] virtual const State& state() const = 0;
    /// The state as the sensors give it. The same until the next step.
    [[nodiscard]] virtual const State& measured() const = 0;
    [[nodiscard]] virtual bool crashed() const = 0;

    virtual void step(const Controls& controls) = 0;
    /// A sudden change of velocity, in the world frame.
    virtual void push(const Eigen::Vector3d& velocity) = 0;
};

/// Flies a simulator from its measured state, with one call for each step.
class Pilot {
public:
    virtual ~Pilot() = default;
    virtual Controls steer(const State& measured, const SetPoint& wanted) = 0;
};

/// The `simulator.*` settings.
std::vector<SettingSpec> describeSimulatorSettings();

/// The helicopter that the settings name, at the origin and facing north. `seed` is the project's, and decides how a
/// varied helicopter differs; `noise` gives its gusts and sensor noise.
std::unique_ptr<Simulator> makeSimulator(const Settings& settings, std::uint64_t seed, Random noise);

/// The simulated pilot of that helicopter.
std::unique_ptr<Pilot> makePilot(const Settings& settings, Random noise);

/// The logs of a project that has no data of its own.
std::vector<Flight> recordFlights(const Settings& settings, std::uint64_t seed);

} // namespace kestrel::flight
