#pragma once

#include "core/vision/labels/label_file.h"
#include "core/vision/labels/listing.h"

namespace kestrel::vision {

/// For each picture, its entry in the COCO files of its folder and of those above, up to the second above the root,
/// and of their `annotations/`. Where that is in doubt, or such a file is damaged, the picture has a problem.
std::vector<FoundLabels> findCocoLabels(const Listing& listing, const Context& context);

} // namespace kestrel::vision
