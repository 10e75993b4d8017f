#pragma once

#include "core/engine/study.h"

namespace kestrel::grasp {

/// Tries the frozen network's best grasp, and two baselines, on `eval.scenes` scenes that training never draws.
Report evaluate(const Model& model, const Context& context);

} // namespace kestrel::grasp
