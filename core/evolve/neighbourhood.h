#pragma once

#include "core/engine/random.h"

#include <span>

namespace kestrel::evolve {

/// Selection for a population that lives on a ring: the fittest of `contestants` drawn from those at most `reach`
/// places from `place`. A good genome spreads slowly, so distant parts of the ring explore different solutions.
std::size_t selectNear(std::size_t place, std::span<const double> fitness, std::size_t reach, int contestants,
                       Random& random);

} // namespace kestrel::evolve
