#include "core/navigation/khepera/khepera.h"

namespace kestrel::navigation::khepera {

Weights handWired() {
    return {{{0.5F, 2, 3, -4, -3, -1, 0, 0, 1, 0, 0}, {-1, -3, -4, 2, 2, 0.5F, 0, 0, 1, 0, 0}}};
}

} // namespace kestrel::navigation::khepera
