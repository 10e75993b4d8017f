#include "core/evolve/fitness.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <stdexcept>

namespace kestrel::evolve {

void requireFinite(std::span<const double> values, std::string_view what) {
    if (const auto bad = std::ranges::find_if_not(values, [](double value) { return std::isfinite(value); });
        bad != values.end()) {
        throw std::runtime_error(
            std::format("{} has diverged to {}, so nothing was stored or reported of it", what, *bad));
    }
}

std::vector<std::size_t> rankingOf(std::span<const double> fitness) {
    auto ranking = std::views::iota(0UZ, fitness.size()) | std::ranges::to<std::vector>();
    std::ranges::stable_sort(ranking, std::greater(), [&](std::size_t one) { return fitness[one]; });
    return ranking;
}

Spread spreadOf(std::span<const double> fitness) {
    const auto count = static_cast<double>(fitness.size());
    const double mean = std::ranges::fold_left(fitness, 0.0, std::plus()) / count;
    const double squares =
        std::ranges::fold_left(fitness, 0.0, [&](double sum, double one) { return sum + (one - mean) * (one - mean); });
    return {mean, std::sqrt(squares / count)};
}

} // namespace kestrel::evolve
