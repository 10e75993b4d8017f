#pragma once

#include "core/engine/context.h"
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
    /// A crashed helicopter stays as it is.
    [[nodiscard]] virtual bool crashed() const = 0;

    /// The controls are stick positions, and are clipped to [-1, 1]. NaN crashes it.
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

/// What holds a helicopter at rest in still air.
struct Trim {
    Controls controls = Controls::Zero();
    /// To the right, against the tail rotor's push. There is no pitch.
    double roll = 0;
};

enum class SimulatorType : std::uint8_t { R50, Benchmark };

/// The `simulator.*` settings.
std::vector<SettingSpec> describeSimulatorSettings();

SimulatorType simulatorType(const Settings& settings);

/// The helicopter that the settings name, at the origin and facing north. `seed` is the project's, and decides how a
/// varied helicopter differs; `noise` gives its gusts and sensor noise.
std::unique_ptr<Simulator> makeSimulator(const Settings& settings, std::uint64_t seed, Random noise);

/// The simulated pilot of that helicopter.
std::unique_ptr<Pilot> makePilot(const Settings& settings, Random noise);

/// The logs of a project that has no data of its own: whole flights without a crash. Throws InputError if the gusts
/// or the sensor noise are too strong for the pilot.
std::vector<Flight> recordFlights(const Settings& settings, std::uint64_t seed, const Context& context = {});

} // namespace kestrel::flight
