#pragma once

#include "core/flight/trials.h"

namespace kestrel::flight {

/// What `eval` says of a policy, from `count` fresh flights of each course.
Report reportOn(const Trials& trials, std::size_t count, const Context& context);

/// Throws InputError, saying what to do next, if the policy crashes or fails to finish in any of the models.
void requireFitToExport(const Trials& trials);

} // namespace kestrel::flight
