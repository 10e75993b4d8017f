#include "core/navigation/khepera/model.h"

#include "core/navigation/khepera/settings.h"

#include <algorithm>

namespace kestrel::navigation::khepera {

void save(const Weights& weights, ArchiveWriter& out) {
    for (const auto& wheel : weights) {
        out.putArray<float>(wheel);
    }
}

Weights loadWeights(ArchiveReader& in) {
    Weights weights{};
    for (auto& wheel : weights) {
        in.getArray<float>(wheel);
        in.require(std::ranges::all_of(wheel, [](float weight) { return std::abs(weight) <= largestWeight; }));
    }
    return weights;
}

Weights evolvedWeights(const Model& model) {
    ArchiveReader in(model.parameters, "the run's model");
    return loadWeights(in);
}

Weights weightsOf(const Model& model) {
    const auto handSet = handSetWeights(model.settings);
    return handSet ? *handSet : evolvedWeights(model);
}

} // namespace kestrel::navigation::khepera
