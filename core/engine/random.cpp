#include "core/engine/random.h"

#include <cmath>
#include <numbers>

namespace kestrel {

Random::Random(std::uint64_t seed, std::string_view purpose, std::uint64_t index) : state_(seed) {
    for (const char letter : purpose) {
        state_ = bits() ^ static_cast<unsigned char>(letter);
    }
    state_ = bits() ^ index;
    state_ = bits();
}

double Random::normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
}

} // namespace kestrel
