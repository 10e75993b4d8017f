#pragma once

#include "core/flight/log/reading.h"
#include "core/flight/table/log_table.h"

namespace kestrel::flight {

/// Columns whose names say that together they are one quantity.
struct Candidate {
    Fields fields;
    /// As in a Mapping.
    std::array<std::string, 4> columns{};
    /// The lower, the more plainly the names say so.
    int rank = 0;
    /// Of a velocity whose names tell.
    std::optional<VelocityFrame> frame{};
    bool operator==(const Candidate&) const = default;
};

/// What the names of a CSV file's columns could mean. `frame` decides which of north and east is x.
std::vector<Candidate> candidatesByName(const Topic& topic, std::optional<Frame> frame);

} // namespace kestrel::flight
