#pragma once

#include <array>
#include <cstddef>

namespace kestrel::navigation {

/// The widest vector. Narrower ones take a batch of robots in several passes.
constexpr std::size_t laneCount = 16;

/// One number for each robot of a batch.
template <class Number>
struct alignas(64) Lanes : std::array<Number, laneCount> {};

} // namespace kestrel::navigation
