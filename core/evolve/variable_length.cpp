#include "core/evolve/variable_length.h"

#include "core/io/archive.h"

#include <algorithm>
#include <cmath>

namespace kestrel::evolve {

bool holds(const Chromosome& chromosome, std::uint32_t locus) {
    return std::ranges::binary_search(chromosome, locus, {}, &Gene::locus);
}

bool insert(Chromosome& chromosome, const Gene& gene) {
    const auto place = std::ranges::lower_bound(chromosome, gene.locus, {}, &Gene::locus);
    if (place != chromosome.end() && place->locus == gene.locus) {
        return false;
    }
    chromosome.insert(place, gene);
    return true;
}

Chromosome splice(const Chromosome& one, const Chromosome& other, std::uint32_t first, std::uint32_t last) {
    Chromosome child(one.begin(), std::ranges::lower_bound(one, first, {}, &Gene::locus));
    child.insert(child.end(), std::ranges::lower_bound(other, first, {}, &Gene::locus),
                 std::ranges::upper_bound(other, last, {}, &Gene::locus));
    child.insert(child.end(), std::ranges::upper_bound(one, last, {}, &Gene::locus), one.end());
    return child;
}

Chromosome cross(const Chromosome& one, const Chromosome& other, Random& random) {
    if (one.empty() && other.empty()) {
        return {};
    }
    const auto anyLocus = [&] {
        const std::size_t index = random.below(one.size() + other.size());
        return (index < one.size() ? one[index] : other[index - one.size()]).locus;
    };
    const auto [first, last] = std::minmax({anyLocus(), anyLocus()});
    return splice(one, other, first, last);
}

void nudge(std::uint16_t& value, Random& random) {
    constexpr double top = 65535;
    const double size = top * std::exp2(random.uniform(-9, -1) / 2 + random.uniform(-9, -1) / 2 + 1);
    const double moved = value + size * random.normal();
    value = static_cast<std::uint16_t>(std::lround(std::clamp(moved, 0.0, top)));
}

void save(const Chromosome& chromosome, ArchiveWriter& out) {
    out.put(static_cast<std::uint32_t>(chromosome.size()));
    for (const Gene& gene : chromosome) {
        out.put(gene.locus);
        out.put(gene.values[0]);
        out.put(gene.values[1]);
    }
}

Chromosome loadChromosome(ArchiveReader& in) {
    Chromosome chromosome;
    for (auto left = in.get<std::uint32_t>(); left > 0; --left) {
        const Gene gene{in.get<std::uint32_t>(), {in.get<std::uint16_t>(), in.get<std::uint16_t>()}};
        in.require(chromosome.empty() || chromosome.back().locus < gene.locus);
        chromosome.push_back(gene);
    }
    return chromosome;
}

} // namespace kestrel::evolve
