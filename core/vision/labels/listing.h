#pragma once

#include "core/vision/labels/dataset.h"

namespace kestrel::vision {

/// The pictures of one data root.
struct Listing {
    /// The root, or the folder that holds it if it is a file. Absolute, as the pictures' files are.
    std::filesystem::path folder;
    std::vector<Picture> pictures{};
};

/// Single images of one folder share a listing. Throws InputError if a root is missing, holds no picture, or lies
/// within another.
std::vector<Listing> listPictures(const Paths& roots, int videoStep, const Context& context);

/// The folder or video that the first part of the picture's key names.
std::filesystem::path rootOf(const Picture& picture);

/// The order of Dataset::pictures, in which `frame9` comes before `frame10`.
bool comesBefore(const Picture& first, const Picture& second);

} // namespace kestrel::vision
