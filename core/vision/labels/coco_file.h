#pragma once

#include "core/engine/context.h"
#include "core/vision/labels/label_file.h"

#include <span>

namespace kestrel::vision {

struct CocoImage {
    /// Its `file_name`, with forward slashes.
    std::filesystem::path name;
    FoundLabels labels;
};

/// None if the file is JSON of another kind. A faulty annotation is only its image's problem; for any other fault it
/// throws InputError.
std::vector<CocoImage> readCoco(const std::filesystem::path& file, const Context& context);

/// Takes boxes and polygons.
std::string cocoText(std::span<const ExportedPicture> pictures, const std::vector<std::string>& classes,
                     const Context& context);

} // namespace kestrel::vision
