#pragma once

#include "core/engine/random.h"
#include "core/flight/log/flight.h"
#include "core/flight/sim/course.h"

namespace kestrel::flight {

/// What a pilot flies so that a model can be fitted to the log.
struct TestCard {
    /// Hover, then in a random order: legs at about 3 m/s in every direction, turns at about 70°/s, and an arc.
    Course course;
    /// Added to the pilot's sticks at each step: frequency sweeps and doublets, on one stick at a time.
    std::vector<Controls> inputs;
};

/// A card of at least `steps` steps. Each minute of it has every kind of move, and both inputs on every stick.
TestCard drawTestCard(std::size_t steps, double period, Random random);

} // namespace kestrel::flight
