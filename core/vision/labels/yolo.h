#pragma once

#include "core/vision/labels/label_file.h"

namespace kestrel::vision {

struct ClassList;

/// Reads a file of at most 16 MiB. Without a list, a class is named by its number. A pose is read as its box.
/// Throws InputError.
LabelFile readYolo(const std::filesystem::path& file, const ClassList& classes);

/// Takes boxes and polygons that are not ignored.
std::string yoloText(const ExportedPicture& picture, const std::vector<std::string>& classes);

} // namespace kestrel::vision
