#include "core/io/image_file.h"

#include "core/io/error.h"
#include "core/io/file.h"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>

#include <bit>
#include <cstdlib>
#include <cstring>

namespace kestrel {

namespace {

/// Set before any thread starts, since the environment is not safe to change later.
[[maybe_unused]] const int exrEnabled = setenv("OPENCV_IO_ENABLE_OPENEXR", "1", 1);

/// OpenCV tells no size before it decodes, and a small PNG can hold a vast picture. 0 for other formats.
std::uint64_t pixelsOfPng(std::string_view bytes) {
    std::array<std::uint32_t, 2> sides{};
    if (bytes.starts_with("\x89PNG") && bytes.size() > 24) {
        bytes.copy(reinterpret_cast<char*>(sides.data()), sizeof sides, 16);
    }
    return std::uint64_t{std::byteswap(sides[0])} * std::byteswap(sides[1]);
}

} // namespace

cv::Mat readImage(const std::filesystem::path& file, int flags) {
    [[maybe_unused]] static const auto quiet = cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    const auto checkSize = [&](std::uint64_t pixels) {
        if (pixels > 40'000'000) {
            throw InputError(file, "is past the limit of 40 million pixels");
        }
    };
    std::string bytes = readFile(file, 256 * mebibyte);
    checkSize(pixelsOfPng(bytes));
    cv::Mat image;
    try {
        image = cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()), flags);
    } catch (const cv::Exception&) {
        image.release();
    }
    if (image.empty()) {
        throw InputError(file, "is not a whole image in a common format, such as PNG, JPEG or TIFF");
    }
    checkSize(image.total());
    return image;
}

} // namespace kestrel
