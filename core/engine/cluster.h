#pragma once

#include "core/engine/parallel.h"

namespace kestrel {

/// As evaluateInBlocks, and with the same numbers, but a run that `mpirun` trains shares the blocks among its ranks.
/// Every rank builds the study and takes every step, so all must make the same calls in the same order: call it from
/// the thread that runs `create` or `step`, outside parallelFor, and keep no side effect of `function`, which each rank
/// runs on its own blocks only. What it throws ends the job. Anywhere else it is evaluateInBlocks.
std::vector<double> evaluateOnCluster(const Evaluation& evaluation, const BlockFunction& function,
                                      const Context& context);

} // namespace kestrel
