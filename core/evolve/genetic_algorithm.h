#pragma once

#include "core/engine/random.h"

#include <span>
#include <vector>

namespace kestrel::evolve {

/// A string of bits, read as 16-bit values with the most significant bit first.
using Genome = std::vector<std::uint16_t>;

enum class Selection : std::uint8_t {
    /// In proportion to fitness, scaled linearly so that the best expects twice the offspring of the mean.
    Proportionate,
    /// The best of four drawn at random.
    Tournament,
};

struct Breeding {
    Selection selection = Selection::Proportionate;
    /// The chance that a pair exchanges the bits between two points.
    double crossover = 0;
    /// The chance that a bit flips.
    double mutation = 0;
    /// The chance that a value takes a small step, which flips alone seldom manage across a power of two.
    double creep = 0;
    /// How many of the best survive unchanged.
    std::size_t elite = 0;
};

std::vector<Genome> randomPopulation(std::size_t individuals, std::size_t values, Random& random);

/// Each individual's expected number of offspring under Selection::Proportionate. None is negative, and their mean
/// is 1.
std::vector<double> scaleLinearly(std::span<const double> fitness);

/// Exchanges bits `first` up to `last` of two genomes of one length.
void exchangeBits(Genome& one, Genome& other, std::size_t first, std::size_t last);

/// The next generation, of the same size, with the elite first. Higher fitness is better.
std::vector<Genome> breed(std::span<const Genome> population, std::span<const double> fitness, const Breeding& breeding,
                          Random& random);

} // namespace kestrel::evolve
