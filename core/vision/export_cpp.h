#pragma once

#include "core/vision/learning/recognizer.h"

namespace kestrel::vision {

/// One C++17 header that needs only the standard library: the code in `detector/`, and the model as its data.
std::string exportCpp(const Recognizer& recognizer);

} // namespace kestrel::vision
