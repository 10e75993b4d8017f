#pragma once

#include "core/engine/context.h"
#include "core/engine/settings.h"
#include "core/vision/labels/labels.h"

#include <memory>

namespace kestrel::vision {

/// An image file, a frame of a video, or a picture that Kestrel draws.
struct Picture {
    /// The name of its data root and its path below that, such as `train/day1/0001.jpg` or `match.mp4/000120`.
    std::string key;
    /// The key less its last part: the folder or video. Its pictures follow each other in the order of time.
    std::string sequence;
    /// Empty if drawn.
    std::filesystem::path file{};
    /// In the video or among the drawn pictures; -1 for an image file.
    int frame = -1;
};

struct DatasetSpec {
    /// Folder trees of images and videos, or single ones. Without any the pictures are drawn.
    Paths roots;
    /// The project's folder of annotations, which need not exist yet. Empty for none.
    std::filesystem::path annotations{};
    /// One frame in this many of a video is a picture.
    int videoStep = 10;
    /// How many pictures are drawn in each of the sequences `drawn/training` and `drawn/unseen`.
    int drawn = 500;
    /// Without it no label file is read, and pictures in files are all unlabelled.
    bool importsLabels = true;
};

/// What can be told of a picture's labels without decoding it.
struct LabelSummary {
    /// As Labels::complete, and shared by the pictures of an imported set. Null without labels.
    std::shared_ptr<const std::set<std::string>> complete{};
    /// The classes with a region that is not ignored.
    std::set<std::string> marked{};
    /// Why its labels cannot be read, with file, place and cause; empty if they can.
    std::string problem{};

    [[nodiscard]] LabelState state(const std::string& className) const;
    /// For any class.
    [[nodiscard]] bool labelled() const { return complete && !complete->empty(); }
};

LabelSummary summaryOf(const Labels& labels);

struct Example {
    /// Red, green, blue, with the EXIF orientation applied.
    cv::Mat3b image;
    Labels labels;
};

/// Pictures with their labels: the project's annotation of a picture if there is one, and otherwise what another tool
/// left with it. It writes only in the annotations folder. Every method may be called
/// from any thread, and copies share their state.
class Dataset {
public:
    /// Lists the pictures and reads their labels, but decodes no image. Throws InputError if a root is missing or holds
    /// no picture. A picture's faulty labels are only its LabelSummary::problem. Once `context` asks to stop,
    /// it throws Cancelled, and so does a later search for a frame of a video.
    explicit Dataset(const DatasetSpec& spec, const Context& context = {});

    /// By sequence, then in natural order of their names.
    [[nodiscard]] const std::vector<Picture>& pictures() const;
    /// The imported classes in their own order, then the project's. The order never changes.
    [[nodiscard]] std::vector<std::string> classes() const;
    [[nodiscard]] LabelSummary summary(std::size_t picture) const;

    /// Throws InputError if the image cannot be decoded.
    [[nodiscard]] cv::Mat3b image(std::size_t picture) const;
    /// `size` is that of its image. Throws InputError if the labels are faulty, or were made on an image of another
    /// shape.
    [[nodiscard]] Labels labels(std::size_t picture, cv::Size size) const;
    [[nodiscard]] Example example(std::size_t picture) const;

    /// Stores the picture's annotation at once, atomically. Throws, and then changes nothing: std::system_error if the
    /// disk refuses, and InputError if the picture's labels have a problem.
    void annotate(std::size_t picture, const Labels& labels, cv::Size size);
    /// Does nothing if it is there. Throws InputError for an empty name or one with a line break.
    void addClass(const std::string& name);
    /// Takes back `addClass`. A class that labels still use is listed again when the dataset is next opened.
    void removeClass(const std::string& name);

private:
    struct State;
    std::shared_ptr<State> state_;
};

/// By extension, in any letter case.
bool isImageFile(const std::filesystem::path& file);
bool isVideoFile(const std::filesystem::path& file);

} // namespace kestrel::vision
