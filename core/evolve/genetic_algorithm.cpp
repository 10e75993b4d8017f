#include "core/evolve/genetic_algorithm.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace kestrel::evolve {

namespace {

constexpr std::size_t valueBits = 16;

/// Visits each index below `count` with that chance, by drawing the gaps between them.
template <class Visit>
void forSome(std::size_t count, double chance, Random& random, const Visit& visit) {
    const auto gap = [&] { return std::floor(std::log1p(-random.uniform()) / std::log1p(-chance)); };
    for (double index = chance > 0 ? gap() : static_cast<double>(count); index < static_cast<double>(count);) {
        visit(static_cast<std::size_t>(index));
        index += 1 + gap();
    }
}

void mutate(Genome& genome, const Breeding& breeding, Random& random) {
    forSome(genome.size() * valueBits, breeding.mutation, random,
            [&](std::size_t bit) { genome[bit / valueBits] ^= 0x8000U >> bit % valueBits; });
    forSome(genome.size(), breeding.creep, random, [&](std::size_t index) {
        genome[index] = static_cast<std::uint16_t>(std::clamp(genome[index] + 5000 * random.normal(), 0.0, 65535.0));
    });
}

} // namespace

std::vector<Genome> randomPopulation(std::size_t individuals, std::size_t values, Random& random) {
    std::vector population(individuals, Genome(values));
    for (Genome& genome : population) {
        std::ranges::generate(genome, [&] { return static_cast<std::uint16_t>(random.bits()); });
    }
    return population;
}

std::vector<double> scaleLinearly(std::span<const double> fitness) {
    const double mean = std::reduce(fitness.begin(), fitness.end()) / static_cast<double>(fitness.size());
    const auto [worst, best] = std::ranges::minmax(fitness);
    // Less steep where the worst would otherwise fall below 0.
    const double slope = best > worst ? 1 / std::max(best - mean, mean - worst) : 0;
    return fitness | std::views::transform([&](double value) { return std::max(0.0, 1 + slope * (value - mean)); }) |
           std::ranges::to<std::vector>();
}

void exchangeBits(Genome& one, Genome& other, std::size_t first, std::size_t last) {
    for (std::size_t index = first / valueBits; index * valueBits < last; ++index) {
        const auto from = [&](std::size_t bit) {
            return 0xFFFFU >> (std::clamp(bit, index * valueBits, (index + 1) * valueBits) - index * valueBits);
        };
        const auto differing = static_cast<std::uint16_t>((one[index] ^ other[index]) & from(first) & ~from(last));
        one[index] ^= differing;
        other[index] ^= differing;
    }
}

std::vector<Genome> breed(std::span<const Genome> population, std::span<const double> fitness, const Breeding& breeding,
                          Random& random) {
    const std::size_t size = population.size();
    std::vector<double> wheel = scaleLinearly(fitness);
    std::partial_sum(wheel.begin(), wheel.end(), wheel.begin());
    const auto fitnessOf = [&](std::size_t index) { return fitness[index]; };
    const auto select = [&] {
        if (breeding.selection == Selection::Tournament) {
            return std::ranges::max({random.below(size), random.below(size), random.below(size), random.below(size)},
                                    {}, fitnessOf);
        }
        return std::min<std::size_t>(size - 1,
                                     std::ranges::upper_bound(wheel, random.uniform() * wheel.back()) - wheel.begin());
    };

    auto ranking = std::views::iota(std::size_t{0}, size) | std::ranges::to<std::vector>();
    std::ranges::stable_sort(ranking, std::greater(), fitnessOf);
    std::vector<Genome> next;
    for (const std::size_t index : ranking | std::views::take(breeding.elite)) {
        next.push_back(population[index]);
    }
    while (next.size() < size) {
        Genome one = population[select()];
        Genome other = population[select()];
        if (random.chance(breeding.crossover)) {
            const std::size_t points = one.size() * valueBits + 1;
            const auto [first, last] = std::minmax({random.below(points), random.below(points)});
            exchangeBits(one, other, first, last);
        }
        for (Genome* child : {&one, &other}) {
            mutate(*child, breeding, random);
            next.push_back(std::move(*child));
        }
    }
    next.resize(size);
    return next;
}

} // namespace kestrel::evolve
