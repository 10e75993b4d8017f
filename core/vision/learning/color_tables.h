#pragma once

#include "core/vision/detector/segmentation.h"
#include "core/vision/learning/training_set.h"

namespace kestrel::vision {

/// Both hold 32 × the base 2 logarithm of how much likelier a colour is in a class's objects than elsewhere.
struct ClassColors {
    /// Against the whole background, from 12, for blobs.
    detector::ColorTable againstAll;
    /// The objects' lower part against the ground under them, around 128, for feet.
    detector::ColorTable againstGround;
};

/// For each class, from the colours in and around its regions, each under many lights.
std::vector<ClassColors> learnColors(const TrainingSet& set, const Context& context);

} // namespace kestrel::vision
