#pragma once

#include "core/engine/study.h"
#include "core/vision/labels/dataset.h"

namespace kestrel::vision {

/// "yolo", "voc", "coco" and "labelme".
std::vector<std::string> labelFormats();

/// Writes the labelled pictures, with their labels in that format, into a new or empty folder that opens as a dataset
/// again. A `message` in the report tells what the format could not hold. Throws InputError, and then leaves nothing.
Report convertLabels(const Dataset& dataset, const std::string& format, const std::filesystem::path& out,
                     const Context& context);

} // namespace kestrel::vision
