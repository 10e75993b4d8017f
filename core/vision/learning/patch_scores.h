#pragma once

#include "core/vision/detector/detector.h"
#include "core/vision/learning/training_set.h"

namespace kestrel::vision {

/// For each fold, trees that never saw it. Rules evolve on their scores, since trees are far too sure of the images
/// that they were grown on.
using BlindTrees = std::array<std::vector<detector::Tree>, 2>;

/// Gives each class of `model` its trees, in rounds: each adds the false candidates that the last let through.
std::vector<BlindTrees> learnPatchScores(detector::Model& model, const TrainingSet& set, const Context& context);

} // namespace kestrel::vision
