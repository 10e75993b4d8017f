#pragma once

#include "core/navigation/gantry/controller.h"
#include "core/navigation/gantry/trial.h"

namespace kestrel::navigation::gantry {

/// One C99 header that includes nothing, and computes what the simulator does to the bit.
std::string headerOf(const Controller& controller, const Conditions& conditions);

} // namespace kestrel::navigation::gantry
