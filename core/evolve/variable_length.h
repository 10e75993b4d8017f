#pragma once

#include "core/engine/random.h"

#include <array>
#include <vector>

namespace kestrel {
class ArchiveReader;
class ArchiveWriter;
} // namespace kestrel

namespace kestrel::evolve {

struct Gene {
    /// What the gene describes. Two chromosomes of different lengths line up by it.
    std::uint32_t locus = 0;
    std::array<std::uint16_t, 2> values{};
    bool operator==(const Gene&) const = default;
};

/// Any number of genes, in rising order of locus and with no locus twice.
using Chromosome = std::vector<Gene>;

bool holds(const Chromosome& chromosome, std::uint32_t locus);

/// Changes nothing, and returns false, if the locus is taken.
bool insert(Chromosome& chromosome, const Gene& gene);

/// Two-point crossover between lengths that differ: the genes of `other` from locus `first` to `last`, both included,
/// and those of `one` on either side.
Chromosome splice(const Chromosome& one, const Chromosome& other, std::uint32_t first, std::uint32_t last);

/// `splice` between the loci of two genes drawn from the parents.
Chromosome cross(const Chromosome& one, const Chromosome& other, Random& random);

/// Moves a value by a step whose scale is itself drawn: typically a sixteenth of the range, and at times all of it.
void nudge(std::uint16_t& value, Random& random);

void save(const Chromosome& chromosome, ArchiveWriter& out);
Chromosome loadChromosome(ArchiveReader& in);

} // namespace kestrel::evolve
