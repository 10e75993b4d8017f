#include "core/evolve/neighbourhood.h"

namespace kestrel::evolve {

std::size_t selectNear(std::size_t place, std::span<const double> fitness, std::size_t reach, int contestants,
                       Random& random) {
    const std::size_t size = fitness.size();
    const auto draw = [&] { return (place + size - reach % size + random.below(2 * reach + 1)) % size; };
    std::size_t winner = draw();
    for (int contestant = 1; contestant < contestants; ++contestant) {
        const std::size_t rival = draw();
        winner = fitness[rival] > fitness[winner] ? rival : winner;
    }
    return winner;
}

} // namespace kestrel::evolve
