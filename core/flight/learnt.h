#pragma once

#include "core/flight/control/policy.h"
#include "core/flight/inspection.h"
#include "core/flight/split.h"

namespace kestrel::flight {

/// What a run keeps of the logs that it was fitted to.
struct LogFacts {
    Frame frame = Frame::Ned;
    std::array<std::string, 4> controlNames;
    /// As Logbook::resolved.
    Names resolved;
    Split split;
    /// Of the flights with a part in training.
    Names training;
    /// Of the test flights.
    std::uint32_t testChecksum = 0;
};

/// A flight run's model.
struct Learnt {
    LogFacts logs;
    Fit fit;
    /// Empty without a task. After a path follower comes the hover policy that it began as, with a sliding set point.
    std::vector<Policy> policies{};
};

void saveLearnt(const Learnt& learnt, ArchiveWriter& out);
Learnt learntOf(const Model& model);

/// Reads the project's logs, or records them if it has none. `period` is a fitted model's.
Logbook projectLogs(const Settings& settings, std::uint64_t seed, std::optional<double> period, const Context& context);

/// Of the flights' controls, which tell one flight from another.
std::uint32_t checksumOf(std::span<const Flight> flights);

/// Throws InputError unless the flight has the channels of the model's logs, and controls in their units.
void requireAlike(const Flight& flight, const Fit& fit);

/// The warnings and faults of the health report, a line each.
Names problemsIn(const Logbook& logbook);

/// By Method.
std::vector<ModelName> modelNames();

} // namespace kestrel::flight
