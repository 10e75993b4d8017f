#include "core/vision/labels/video.h"

#include "core/io/error.h"
#include "core/io/module.h"

#include <opencv2/videoio.hpp>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <utility>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t mostIdleDecoders = 8;
/// A seek decodes from a key frame, which costs about as much as this many frames.
constexpr int seekCost = 100;

/// Faults reach the user as InputError. Set before any thread starts.
[[maybe_unused]] const int ffmpegQuiet = setenv("OPENCV_FFMPEG_LOGLEVEL", "-8", 0);
/// FFmpeg goes by a file's contents, and would follow a playlist to other files, pipes and addresses.
[[maybe_unused]] const int ffmpegConfined = setenv(
    "OPENCV_FFMPEG_CAPTURE_OPTIONS",
    "protocol_whitelist;file|format_whitelist;mov,avi,matroska,mpeg,mpegts,mpegvideo,m4v,h264,hevc,mjpeg,flv,asf,ogg",
    1);

std::shared_ptr<cv::VideoCapture> openVideo(const fs::path& video, const std::vector<int>& parameters) {
    std::shared_ptr<cv::VideoCapture> capture(callModule<cv::VideoCapture>("video", "kestrelNewVideoCapture"));
    if (std::error_code absent; fs::is_regular_file(video, absent)) {
        capture->open(fs::absolute(video).string(), cv::CAP_FFMPEG, parameters);
    }
    return capture;
}

/// One thread, since the caller's is the one that the process's budget allows.
std::shared_ptr<cv::VideoCapture> openDecoder(const fs::path& video) {
    auto capture = openVideo(video, {cv::CAP_PROP_N_THREADS, 1});
    if (capture->get(cv::CAP_PROP_FRAME_WIDTH) * capture->get(cv::CAP_PROP_FRAME_HEIGHT) > 40e6) {
        throw InputError(video, "is past the limit of 40 million pixels");
    }
    return capture;
}

} // namespace

int countFrames(const fs::path& video, const Context& context) {
    // The count in a video's header is an estimate, and is wrong for a recording that was cut short.
    const auto packets = openVideo(video, {cv::CAP_PROP_FORMAT, -1});
    std::vector<double> times;
    while (packets->grab()) {
        context.throwIfStopped();
        times.push_back(packets->get(cv::CAP_PROP_POS_MSEC));
    }
    std::ranges::sort(times);
    // A video that was trimmed without encoding it again has packets that give no frame, and so ends early.
    for (std::size_t margin = 1; margin < 4 * times.size(); margin *= 4) {
        const auto decoder = openDecoder(video);
        if (margin < times.size()) {
            decoder->set(cv::CAP_PROP_POS_MSEC, times[times.size() - margin]);
        }
        double end = -1;
        while (decoder->grab()) {
            context.throwIfStopped();
            end = std::max(end, decoder->get(cv::CAP_PROP_POS_MSEC));
        }
        if (end >= 0) {
            return static_cast<int>(std::ranges::upper_bound(times, end + 1) - times.begin());
        }
    }
    return 0;
}

cv::Mat3b VideoFrames::read(const fs::path& video, int frame) {
    Decoder decoder = takeDecoder(video, frame);
    seekTowards(decoder, frame);
    while (decoder.frame < frame && advance(decoder)) {
        context_.throwIfStopped();
    }
    cv::Mat image;
    if (decoder.frame != frame || !decoder.capture->retrieve(image)) {
        throw InputError(video, std::format("cannot be decoded as far as frame {}", frame));
    }
    const std::scoped_lock lock(mutex_);
    idle_.push_front(std::move(decoder));
    idle_.resize(std::min(idle_.size(), mostIdleDecoders));
    return image;
}

VideoFrames::Decoder VideoFrames::takeDecoder(const fs::path& video, int frame) {
    {
        const std::scoped_lock lock(mutex_);
        const auto progress = [&](const Decoder& decoder) {
            return decoder.video == video && decoder.frame <= frame ? decoder.frame : -1;
        };
        const auto nearest = std::ranges::max_element(idle_, {}, progress);
        if (nearest != idle_.end() && progress(*nearest) >= 0) {
            Decoder decoder = std::move(*nearest);
            idle_.erase(nearest);
            return decoder;
        }
    }
    return {video, openDecoder(video)};
}

void VideoFrames::seekTowards(Decoder& decoder, int frame) {
    std::unique_lock lock(mutex_);
    const Times& times = times_[decoder.video];
    // A later frame must be known, or the one at this time might not be the only one.
    const int goal = std::min(frame, static_cast<int>(times.size()) - 2);
    const int start = decoder.frame;
    for (int margin = 1; goal - margin > start + seekCost; margin *= 8) {
        const double aim = times[goal - margin];
        lock.unlock();
        const bool moved = decoder.capture->set(cv::CAP_PROP_POS_MSEC, aim) && decoder.capture->grab();
        const double time = decoder.capture->get(cv::CAP_PROP_POS_MSEC);
        lock.lock();
        const auto landing = std::ranges::lower_bound(times, time);
        if (moved && time > 0 && landing - times.begin() <= goal && *landing == time) {
            decoder.frame = static_cast<int>(landing - times.begin());
            return;
        }
        decoder.frame = -1;
    }
    lock.unlock();
    if (goal - 1 > start + seekCost) {
        decoder.capture = openDecoder(decoder.video);
    }
}

bool VideoFrames::advance(Decoder& decoder) {
    if (!decoder.capture->grab()) {
        return false;
    }
    ++decoder.frame;
    const double time = decoder.capture->get(cv::CAP_PROP_POS_MSEC);
    const std::scoped_lock lock(mutex_);
    Times& times = times_[decoder.video];
    if (std::cmp_equal(decoder.frame, times.size()) && (times.empty() || time > times.back())) {
        times.push_back(time);
    }
    return true;
}

} // namespace kestrel::vision
