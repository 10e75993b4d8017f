#include "core/navigation/khepera/khepera.h"

namespace kestrel::navigation::khepera {

Weights handWired() {
    // A sensor slows the far wheel and speeds the near one by half as much. Both that look ahead turn it to the right,
    // so that it does not dither before a wall or in a corner.
    return {{{1, 5, 3, 3, -10, -2, 0, 0, 2, 0, 0}, {-2, -10, -6, -6, 5, 1, 0, 0, 2, 0, 0}}};
}

} // namespace kestrel::navigation::khepera
