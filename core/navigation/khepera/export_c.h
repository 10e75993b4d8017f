#pragma once

#include "core/navigation/khepera/khepera.h"

namespace kestrel::navigation::khepera {

/// The controller as one C99 header that includes nothing.
std::string exportC(const Weights& weights);

} // namespace kestrel::navigation::khepera
