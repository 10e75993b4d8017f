#pragma once

#include "core/flight/log/logbook.h"
#include "core/flight/log/reading.h"
#include "core/flight/log/track.h"
#include "core/flight/table/log_table.h"

namespace kestrel::flight {

/// A file under a reading: in seconds, metres and radians, but in its own frame and at its own times.
struct Signals {
    std::filesystem::path file;
    Reading reading;
    Track position;
    /// Of unit length, each on the same side as the one before.
    Track attitude;
    Track velocity;
    Track rates;
    std::array<Track, 4> controls;
    bool tilt = false;
    bool heading = false;
    /// Whether the Euler angles often have a pitch beyond the vertical, as degrees do when taken for radians.
    bool impossibleAngles = false;
    /// The time of the last row.
    double end = 0;
    /// The spacing of the rows, if all tracks share them and they tick evenly.
    std::optional<double> tick;
    /// Ascending times at which the state does not follow from the one before.
    std::vector<double> breaks;
    /// When the autopilot says that it is on the ground.
    std::vector<Range> landed;
    /// With no flight's name yet.
    std::vector<Finding> findings;

    [[nodiscard]] std::array<const Track*, 4> stateTracks() const { return {&position, &attitude, &velocity, &rates}; }

    /// That of the slowest part of the state.
    [[nodiscard]] double spacing() const;
    /// Whether a break lies after `from`, up to `to`.
    [[nodiscard]] bool breaksWithin(double from, double to) const;
};

/// The reading's column of times in a topic, or null.
const Column* timeColumnOf(const Topic& topic, LogKind kind, const Reading& reading);

/// No sample depends on a later state. Throws InputError.
Signals signalsOf(const LogTable& table, const Reading& reading, const Context& context);

/// Removes spikes, and breaks the log where the state jumps. This looks ahead.
void removeGlitches(Signals& logged, const Context& context);

/// For a finding: "1 spike, at 2.5 s" or "3 spikes, the first at 2.5 s".
std::string describeEvents(std::size_t count, std::string_view noun, double firstTime);

} // namespace kestrel::flight
