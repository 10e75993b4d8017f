#pragma once

#include <opencv2/core/mat.hpp>

#include <filesystem>

namespace kestrel {

/// Decodes a file of at most 256 MiB and 40 million pixels. `flags` are those of cv::imread. Throws InputError.
cv::Mat readImage(const std::filesystem::path& file, int flags);

} // namespace kestrel
