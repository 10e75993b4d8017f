#pragma once

#include "core/engine/study.h"
#include "core/navigation/khepera/khepera.h"

namespace kestrel::navigation::khepera {

/// A generation, as the study publishes it. A preview holds the model's controller alone.
struct Generation : Snapshot {
    /// In the order of the score that they are selected on, best first.
    std::vector<Weights> population;
    /// NaN in a preview.
    std::vector<double> fitness;
    /// The controller that a model of this generation holds.
    Weights champion{};
};

void save(const Weights& weights, ArchiveWriter& out);
Weights loadWeights(ArchiveReader& in);

/// The best controller that evolution had found.
Weights evolvedWeights(const Model& model);

/// The weights set by hand in the model's settings, or else the evolved ones.
Weights weightsOf(const Model& model);

} // namespace kestrel::navigation::khepera
