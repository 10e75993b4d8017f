#pragma once

#include "core/vision/labels/label_file.h"
#include "core/vision/labels/listing.h"

namespace kestrel::vision {

/// What other tools left with the pictures of one root.
struct Import {
    /// By picture. Each file is complete for every class of its set.
    std::vector<FoundLabels> labels;
    /// Those that class lists declare, in their order, and then the others alphabetically.
    std::vector<std::string> classes{};
};

/// The pictures are in the order of `comesBefore`. Throws Cancelled.
Import importLabels(const Listing& listing, const Context& context);

} // namespace kestrel::vision
