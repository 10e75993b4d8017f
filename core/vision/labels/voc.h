#pragma once

#include "core/vision/labels/label_file.h"

namespace kestrel::vision {

/// Reads a file of at most 4 MiB. Nothing if it is XML of another kind. Throws InputError.
std::optional<LabelFile> readVoc(const std::filesystem::path& file);

/// Takes boxes.
std::string vocText(const ExportedPicture& picture);

} // namespace kestrel::vision
