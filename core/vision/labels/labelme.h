#pragma once

#include "core/vision/labels/label_file.h"

namespace kestrel::vision {

/// Nothing if the file is JSON of another kind. Throws InputError.
std::optional<LabelFile> readLabelMe(const std::filesystem::path& file);

/// Whether it is an ellipse that LabelMe can hold.
bool isCircle(const Region& region);

/// Takes boxes, circles and polygons.
std::string labelMeText(const ExportedPicture& picture);

} // namespace kestrel::vision
