#pragma once

#include "core/vision/detector/detector.h"
#include "core/vision/learning/color_tables.h"

namespace kestrel::vision {

/// A model that proposes candidates and has no trees or rules yet: the sampling step and, for each class, its table
/// and how its blobs relate to its boxes. With `feet`, a class that blobs outline badly gets stances instead.
detector::Model learnProposer(const TrainingSet& set, const std::vector<ClassColors>& colors, bool feet,
                              const Context& context);

} // namespace kestrel::vision
