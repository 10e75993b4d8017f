#pragma once

#include "core/evolve/genetic_algorithm.h"
#include "core/evolve/variable_length.h"
#include "core/navigation/gantry/controller.h"

namespace kestrel::navigation::gantry {

/// The two chromosomes of a robot.
struct Genotype {
    /// For each field, the column and row of its centre, its width and its height.
    evolve::Genome eyes;
    /// Each unit's gene, followed by a gene for each link into it.
    evolve::Chromosome brain;
    bool operator==(const Genotype&) const = default;
};

struct Variation {
    /// The chance that a child has two parents.
    double crossover = 0;
    /// The chance that a value moves.
    double mutation = 0;
    /// The chance that a child gains a link, and that it loses one; for hidden units, a third of it.
    double rewiring = 0;
};

Genotype randomGenotype(Random& random);

Genotype offspring(const Genotype& mother, const Genotype& father, const Variation& variation, Random& random);

/// Leaves out links without weight, and hidden units that have no path to a motor.
Controller express(const Genotype& genotype);

void save(const Genotype& genotype, ArchiveWriter& out);
Genotype loadGenotype(ArchiveReader& in);

} // namespace kestrel::navigation::gantry
