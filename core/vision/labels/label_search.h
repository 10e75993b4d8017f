#pragma once

#include "core/vision/labels/listing.h"

namespace kestrel::vision {

/// For each picture, the `.json`, `.xml` and `.txt` files of its name, with the extension in any letter case: beside
/// it, and then in the folders that stand to `labels/` or `Annotations/` as it does to `images/` or `JPEGImages/`.
std::vector<std::vector<std::string>> findLabelFiles(const Listing& listing, const Context& context);

} // namespace kestrel::vision
