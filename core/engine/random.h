#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kestrel {

/// A stream of random numbers (SplitMix64) keyed by seed, purpose and index. Streams share no state, so what one part
/// of a study draws never shifts another's numbers, and a checkpoint need not store any.
class Random {
public:
    Random(std::uint64_t seed, std::string_view purpose, std::uint64_t index = 0);

    std::uint64_t bits() {
        std::uint64_t z = state_ += 0x9E3779B97F4A7C15U;
        z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
        z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
        return z ^ (z >> 31U);
    }
    /// In [0, 1).
    double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
    double uniform(double low, double high) { return low + (high - low) * uniform(); }
    /// In [0, count).
    std::size_t below(std::size_t count) { return static_cast<std::size_t>(uniform() * static_cast<double>(count)); }
    bool chance(double probability) { return uniform() < probability; }
    /// Mean 0, standard deviation 1.
    double normal();

private:
    std::uint64_t state_;
};

} // namespace kestrel
