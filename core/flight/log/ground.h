#pragma once

#include "core/flight/log/flight.h"

#include <optional>

namespace kestrel::flight {

struct Ground {
    /// The rows on the ground, or so near it that it may touch.
    std::vector<RowSpan> rows;
    /// The height at which the aircraft stands with its controls at idle, if it does.
    std::optional<double> level{};
    /// Whether it flies below that height, and never well above it.
    bool overhead = false;
};

/// Finds where the aircraft is at rest, and how far up that reaches. With `height`, it is the rows at or below that.
Ground findGround(const Flight& flight, std::optional<double> height);

} // namespace kestrel::flight
