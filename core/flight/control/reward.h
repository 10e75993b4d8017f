#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace kestrel::flight {

/// The parts of a step's cost, which is minus its reward. All but the last are sums of squares.
enum class CostTerm : std::uint8_t { Position, Velocity, Attitude, Rates, Effort, Envelope, Progress };
constexpr std::size_t termCount = 7;
constexpr std::array<std::string_view, termCount> termNames{"position", "velocity", "attitude", "rates",
                                                            "controls", "envelope", "progress"};
/// How many squares there are in all.
constexpr std::size_t residualCount = 21;

/// The `reward.*` settings: the weights of the squares, and of the progress.
struct Reward {
    float position = 1;
    float velocity = 0;
    float heading = 0;
    float tilt = 0;
    float rates = 0;
    float controls = 0;
    float controlChanges = 0;
    float envelope = 0;
    float progress = 0;
};

/// The cost of the step that crashes and of every later one, as in the hover benchmark.
constexpr double crashCost = 1748.78;

} // namespace kestrel::flight
