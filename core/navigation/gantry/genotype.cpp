#include "core/navigation/gantry/genotype.h"

#include "core/io/archive.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>

namespace kestrel::navigation::gantry {

namespace {

using evolve::Chromosome;
using evolve::Gene;

/// A node's name on the chromosome, which it keeps through the generations: the inputs from 1, the motor outputs at
/// the top of the range, and hidden units anywhere between.
using Name = std::uint16_t;
constexpr Name firstHidden = inputCount + 1;
constexpr Name firstMotor = 0x10000 - motorCount;
constexpr std::size_t valuesPerField = 4;
constexpr int largestField = 24;

/// Without a source, the locus of the unit itself.
std::uint32_t locusOf(Name unit, Name source = 0) {
    return static_cast<std::uint32_t>(unit) << 16U | source;
}
Name unitOf(const Gene& gene) {
    return static_cast<Name>(gene.locus >> 16U);
}
Name sourceOf(const Gene& gene) {
    return static_cast<Name>(gene.locus);
}
bool isUnit(const Gene& gene) {
    return sourceOf(gene) == 0;
}

double share(std::uint16_t value) {
    return value / 65535.0;
}

/// Squared, so that weak weights are set finely and strong ones are still in reach.
std::int32_t weightOf(std::uint16_t value, double largest) {
    const double signedShare = 2 * share(value) - 1;
    return static_cast<std::int32_t>(std::lround(signedShare * std::abs(signedShare) * largest * (1 << weightBits)));
}

Field fieldOf(std::span<const std::uint16_t> values) {
    const auto size = [](std::uint16_t value) {
        return 1 + static_cast<int>(std::lround((largestField - 1) * share(value) * share(value)));
    };
    const auto start = [](std::uint16_t centre, int length) {
        return std::clamp(static_cast<int>(std::lround(share(centre) * imageSize - length / 2.0)), 0,
                          imageSize - length);
    };
    const int width = size(values[2]);
    const int height = size(values[3]);
    return {start(values[0], width), start(values[1], height), width, height};
}

std::vector<Name> unitsOf(const Chromosome& brain) {
    return brain | std::views::filter(isUnit) | std::views::transform(unitOf) | std::ranges::to<std::vector>();
}

/// Near the middle of the range, which is a weight or bias of nothing.
std::uint16_t moderate(Random& random) {
    return static_cast<std::uint16_t>(std::clamp(32768 + 12000 * random.normal(), 0.0, 65535.0));
}

void addUnit(Chromosome& brain, Name name, Random& random) {
    evolve::insert(brain, {locusOf(name), {moderate(random), static_cast<std::uint16_t>(random.bits())}});
}

void addLink(Chromosome& brain, Name unit, Name source, Random& random) {
    evolve::insert(brain, {locusOf(unit, source), {moderate(random), 0}});
}

/// Fields are drawn most often, since bumpers are silent on a good run.
Name anySource(std::span<const Name> units, Random& random) {
    const double draw = random.uniform();
    if (draw < 0.6) {
        return static_cast<Name>(1 + (draw < 0.5 ? random.below(fieldCount) : fieldCount + random.below(bumperCount)));
    }
    return units[random.below(units.size())];
}

void growLink(Chromosome& brain, Random& random) {
    const std::vector<Name> units = unitsOf(brain);
    const Name source = anySource(units, random);
    addLink(brain, units[random.below(units.size())], source, random);
}

void growUnit(Chromosome& brain, Random& random) {
    const std::vector<Name> units = unitsOf(brain);
    const auto name = static_cast<Name>(firstHidden + random.below(firstMotor - firstHidden));
    addUnit(brain, name, random);
    addLink(brain, name, anySource(units, random), random);
    addLink(brain, name, anySource(units, random), random);
    addLink(brain, units[random.below(units.size())], name, random);
}

template <class Predicate>
void dropOne(Chromosome& brain, const Predicate& eligible, Random& random) {
    auto candidates = brain | std::views::filter(eligible);
    if (const auto count = static_cast<std::size_t>(std::ranges::distance(candidates)); count > 0) {
        brain.erase(std::ranges::next(candidates.begin(), static_cast<std::ptrdiff_t>(random.below(count))).base());
    }
}

void dropLooseLinks(Chromosome& brain) {
    const std::vector<Name> units = unitsOf(brain);
    const auto missing = [&](Name name) { return name >= firstHidden && !std::ranges::binary_search(units, name); };
    std::erase_if(brain, [&](const Gene& gene) { return missing(unitOf(gene)) || missing(sourceOf(gene)); });
}

void rewire(Chromosome& brain, double chance, Random& random) {
    if (random.chance(chance)) {
        dropOne(brain, std::not_fn(isUnit), random);
    }
    if (random.chance(chance / 3)) {
        dropOne(brain, [](const Gene& gene) { return isUnit(gene) && unitOf(gene) < firstMotor; }, random);
    }
    if (random.chance(chance)) {
        growLink(brain, random);
    }
    if (random.chance(chance / 3)) {
        growUnit(brain, random);
    }
    dropLooseLinks(brain);
}

bool carries(const Gene& gene) {
    return !isUnit(gene) && weightOf(gene.values[0], 16) != 0;
}

/// The motor outputs and all units with a path to one, in order.
std::vector<Name> unitsInUse(const Chromosome& brain) {
    auto used = std::views::iota(int{firstMotor}, firstMotor + motorCount) | std::ranges::to<std::vector<Name>>();
    for (std::size_t next = 0; next < used.size(); ++next) {
        for (const Gene& gene : std::ranges::equal_range(brain, used[next], {}, unitOf)) {
            if (carries(gene) && sourceOf(gene) >= firstHidden && !std::ranges::contains(used, sourceOf(gene))) {
                used.push_back(sourceOf(gene));
            }
        }
    }
    std::ranges::sort(used);
    return used;
}

} // namespace

Genotype randomGenotype(Random& random) {
    Genotype genotype{evolve::randomPopulation(1, fieldCount * valuesPerField, random).front(), {}};
    for (int motor = 0; motor < motorCount; ++motor) {
        addUnit(genotype.brain, static_cast<Name>(firstMotor + motor), random);
    }
    for (std::size_t left = random.below(3); left > 0; --left) {
        growUnit(genotype.brain, random);
    }
    for (int link = 0; link < 8; ++link) {
        growLink(genotype.brain, random);
    }
    return genotype;
}

Genotype offspring(const Genotype& mother, const Genotype& father, const Variation& variation, Random& random) {
    Genotype child = mother;
    if (random.chance(variation.crossover)) {
        child.brain = evolve::cross(mother.brain, father.brain, random);
        for (std::size_t first = 0; first < child.eyes.size(); first += valuesPerField) {
            if (random.chance(0.5)) {
                std::ranges::copy(std::span(father.eyes).subspan(first, valuesPerField), &child.eyes[first]);
            }
        }
    }
    const auto mutate = [&](std::uint16_t& value) {
        if (random.chance(variation.mutation)) {
            evolve::nudge(value, random);
        }
    };
    std::ranges::for_each(child.eyes, mutate);
    for (Gene& gene : child.brain) {
        std::ranges::for_each(std::span(gene.values).first(isUnit(gene) ? 2 : 1), mutate);
    }
    rewire(child.brain, variation.rewiring, random);
    return child;
}

Controller express(const Genotype& genotype) {
    const std::vector<Name> used = unitsInUse(genotype.brain);
    Controller controller{.units = std::vector<Unit>(used.size())};
    for (std::size_t field = 0; field < fieldCount; ++field) {
        controller.fields[field] = fieldOf(std::span(genotype.eyes).subspan(field * valuesPerField));
    }
    const auto nodeOf = [&](Name name) {
        return name < firstHidden ? name - 1
                                  : inputCount + static_cast<int>(std::ranges::lower_bound(used, name) - used.begin());
    };
    for (auto&& [name, unit] : std::views::zip(used, controller.units)) {
        for (const Gene& gene : std::ranges::equal_range(genotype.brain, name, {}, unitOf)) {
            if (isUnit(gene)) {
                unit.bias = weightOf(gene.values[0], 4);
                // The upper half of the range is instant; the lower half spans time constants of up to 32 steps.
                const double slowness = std::max(0.0, 1 - 2 * share(gene.values[1]));
                unit.pace = static_cast<std::int32_t>(std::lround(std::exp2(paceBits - 5 * slowness)));
            } else if (carries(gene) && unit.links.size() < mostLinksIntoUnit) {
                unit.links.push_back({nodeOf(sourceOf(gene)), weightOf(gene.values[0], 16)});
            }
        }
    }
    return controller;
}

void save(const Genotype& genotype, ArchiveWriter& out) {
    out.putArray<std::uint16_t>(genotype.eyes);
    evolve::save(genotype.brain, out);
}

Genotype loadGenotype(ArchiveReader& in) {
    Genotype genotype{evolve::Genome(fieldCount * valuesPerField), {}};
    in.getArray<std::uint16_t>(genotype.eyes);
    genotype.brain = evolve::loadChromosome(in);
    for (int motor = 0; motor < motorCount; ++motor) {
        in.require(evolve::holds(genotype.brain, locusOf(static_cast<Name>(firstMotor + motor))));
    }
    return genotype;
}

} // namespace kestrel::navigation::gantry
