#include "core/engine/cluster.h"

#include "core/engine/lockstep.h"

#include <utility>

namespace kestrel {

namespace {

thread_local Lockstep* active = nullptr;

} // namespace

ClusterScope::ClusterScope(Lockstep* lockstep) : outer_(std::exchange(active, lockstep)) {}

ClusterScope::~ClusterScope() {
    active = outer_;
}

std::vector<double> evaluateOnCluster(const Evaluation& evaluation, const BlockFunction& function,
                                      const Context& context) {
    Lockstep* lockstep = active;
    const ClusterScope nested(nullptr);
    return lockstep != nullptr ? lockstep->evaluate(evaluation, function, context)
                               : evaluateInBlocks(evaluation, function, context);
}

} // namespace kestrel
