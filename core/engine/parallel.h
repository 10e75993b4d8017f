#pragma once

#include "core/engine/context.h"

#include <span>
#include <vector>

namespace kestrel {

/// Limits the whole process to `threads` busy threads; 0 is one for each core. All of them belong to one pool:
/// OpenCV and LibTorch run single-threaded inside its tasks, which also keeps results the same at any count.
void setThreadBudget(int threads);

/// Calls `work` for each index below `count`, in any order and on any thread, and rethrows what it throws.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work);

/// A pure function that writes `width` numbers for each index in [first, last) to `results`.
using BlockFunction = std::function<void(std::size_t first, std::size_t last, std::span<double> results)>;

struct Evaluation {
    std::string phase;
    std::size_t count = 0;
    std::size_t blockSize = 1;
    std::size_t width = 1;
};

/// `count` rows of `width` numbers. Blocks do not depend on the thread count and results land by index, so sums over
/// them are the same everywhere. Reports progress, and throws Cancelled when asked to stop.
std::vector<double> evaluateInBlocks(const Evaluation& evaluation, const BlockFunction& function,
                                     const Context& context);

} // namespace kestrel
