#include "core/io/image_file.h"

#include "core/io/error.h"
#include "core/io/file.h"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>

#include <cstdlib>

namespace kestrel {

namespace {

/// Set before any thread starts, since the environment is not safe to change later.
[[maybe_unused]] const int exrEnabled = setenv("OPENCV_IO_ENABLE_OPENEXR", "1", 1);

constexpr std::int64_t mostPixels = 40'000'000;

thread_local bool decoding = false;

/// OpenCV tells no size before it decodes, and a small file can claim a vast picture. It asks for the memory first,
/// which is where that is refused.
class Allocator : public cv::MatAllocator {
public:
    cv::UMatData* allocate(int dims, const int* sizes, int type, void* data, std::size_t* step, cv::AccessFlag flags,
                           cv::UMatUsageFlags usage) const override {
        if (decoding && dims == 2 && std::int64_t{sizes[0]} * sizes[1] > mostPixels) {
            throw std::length_error("is past the limit of 40 million pixels");
        }
        return standard_->allocate(dims, sizes, type, data, step, flags, usage);
    }
    bool allocate(cv::UMatData* data, cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
        return standard_->allocate(data, flags, usage);
    }
    void deallocate(cv::UMatData* data) const override { standard_->deallocate(data); }

private:
    const cv::MatAllocator* standard_ = cv::Mat::getStdAllocator();
};

/// Likewise before any thread. It outlives every matrix.
[[gnu::constructor]] void limitPictures() {
    cv::Mat::setDefaultAllocator(new Allocator);
}

} // namespace

cv::Mat readImage(const std::filesystem::path& file, int flags) {
    [[maybe_unused]] static const auto quiet = cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    std::string bytes = readFile(file, 256 * mebibyte);
    std::string cause = "is not a whole image in a common format, such as PNG, JPEG or TIFF";
    cv::Mat image;
    decoding = true;
    try {
        image = cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()), flags);
    } catch (const std::length_error& error) {
        cause = error.what();
    } catch (const std::exception&) {
        image.release();
    }
    decoding = false;
    return image.empty() ? throw InputError(file, cause) : image;
}

} // namespace kestrel
