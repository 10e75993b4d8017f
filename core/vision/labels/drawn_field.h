#pragma once

#include "core/engine/random.h"
#include "core/vision/labels/dataset.h"

namespace kestrel::vision {

/// "ball", "goal" and "beacon".
std::vector<std::string> drawnClasses();

/// A robot's view of a four-legged-league field, 320×240, with complete labels.
Example drawField(Random random);

} // namespace kestrel::vision
