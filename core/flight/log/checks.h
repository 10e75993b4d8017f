#pragma once

#include "core/flight/log/signals.h"

namespace kestrel::flight {

enum class Verdict : std::uint8_t {
    /// The log lacks a quantity, or moves too little to tell.
    Undecided,
    Agrees,
    /// It agrees in shape, but not quite in size.
    Doubtful,
    Contradicts,
};

struct Check {
    Verdict verdict = Verdict::Undecided;
    /// A sentence, with no full stop.
    std::string text{};
    /// The share of the motion that is left unexplained: 0 at best, and 1 if there is nothing to go by.
    double misfit = 1;
};

/// A log's quantities, compared with each other.
struct Checks {
    /// Against differenced position.
    Check velocity;
    /// Against differenced attitude.
    Check rates;
    /// Horizontal acceleration against the tilt of the body's z axis, along which a rotor pushes.
    Check tilt;
    /// The frame that the sign of that shows.
    std::optional<Frame> frame{};

    [[nodiscard]] std::array<const Check*, 3> all() const { return {&velocity, &rates, &tilt}; }
    /// The first that does, or null.
    [[nodiscard]] const Check* contradiction() const;
};

/// The reading's own frame plays no part.
Checks checkSignals(const Signals& logged);

} // namespace kestrel::flight
