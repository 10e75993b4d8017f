#pragma once

#include "core/flight/control/policy.h"

namespace kestrel::flight {

/// The policy as one C99 header that includes nothing. It flies the route's legs one after another. `controlNames` are
/// the logs' columns. Throws InputError if a leg does not begin where the one before it ends.
std::string exportC(const Policy& policy, const Fit& fit, const std::array<std::string, 4>& controlNames);

} // namespace kestrel::flight
