#pragma once

#include "core/flight/log/reading.h"
#include "core/flight/table/log_table.h"

namespace kestrel::flight {

/// A reading that a file's headers and the settings allow. Its frame is the stated one, or else north-east-down.
struct Proposal {
    Reading reading;
    /// The lower, the more plainly the headers speak for its columns.
    int rank = 0;
    /// How many of its units and frames are not the ones that would be assumed.
    int departures = 0;
};

/// Reads a file, less the estimates that it marks as invalid. Throws InputError.
LogTable openLog(const std::filesystem::path& file, const Context& context);

/// At least one, by ascending rank and then departures. Throws InputError if a stated column is not there.
std::vector<Proposal> proposeReadings(const LogTable& table, const Choices& choices);

/// Throws InputError, with the setting to give, unless the reading has a time, a control and some of the state.
void requireComplete(const Reading& reading, const std::filesystem::path& file);

/// Frees the columns that no proposal uses.
void keepProposed(LogTable& table, std::span<const Proposal> proposals);

} // namespace kestrel::flight
