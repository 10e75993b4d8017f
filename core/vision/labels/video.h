#pragma once

#include "core/engine/context.h"

#include <opencv2/core/mat.hpp>

#include <filesystem>
#include <list>
#include <map>
#include <memory>
#include <mutex>

namespace cv {
class VideoCapture;
} // namespace cv

namespace kestrel::vision {

/// Reads through the file, and decodes only its end. 0 if it is not a video. Throws InputError if it is too large.
int countFrames(const std::filesystem::path& video, const Context& context);

/// Frames of videos by number. A frame's number is how many are decoded before it from the start: seeking, which goes
/// by time and misses when the frame rate varies, only ever returns to a frame whose time stamp was seen that way.
/// Any thread may ask, and each that walks forward through a video keeps finding a decoder where it left off.
class VideoFrames {
public:
    explicit VideoFrames(std::stop_token stop) : context_{std::move(stop)} {}

    /// Blue, green, red. Throws InputError and Cancelled.
    cv::Mat3b read(const std::filesystem::path& video, int frame);

private:
    struct Decoder {
        std::filesystem::path video;
        std::shared_ptr<cv::VideoCapture> capture{};
        /// The one that it decoded last.
        int frame = -1;
    };
    /// The time stamps of a video's first frames, for as long as they rise.
    using Times = std::vector<double>;

    Decoder takeDecoder(const std::filesystem::path& video, int frame);
    void seekTowards(Decoder& decoder, int frame);
    bool advance(Decoder& decoder);

    Context context_;
    std::mutex mutex_;
    /// The most recently used first.
    std::list<Decoder> idle_;
    std::map<std::filesystem::path, Times> times_;
};

} // namespace kestrel::vision
