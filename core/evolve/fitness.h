#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace kestrel::evolve {

/// Throws std::runtime_error, beginning with `what`, if any value is NaN or infinite.
void requireFinite(std::span<const double> values, std::string_view what);

/// The individuals, fittest first. Equals keep their order.
std::vector<std::size_t> rankingOf(std::span<const double> fitness);

struct Spread {
    double mean = 0;
    /// The standard deviation.
    double deviation = 0;
};

Spread spreadOf(std::span<const double> fitness);

} // namespace kestrel::evolve
