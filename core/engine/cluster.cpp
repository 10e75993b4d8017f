#include "core/engine/cluster.h"

namespace kestrel {

std::vector<double> evaluateOnCluster(const Evaluation& evaluation, const BlockFunction& function,
                                      const Context& context) {
    return evaluateInBlocks(evaluation, function, context);
}

} // namespace kestrel
