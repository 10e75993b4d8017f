#pragma once

#include "core/engine/parallel.h"
#include "core/engine/random.h"
#include "core/vision/labels/dataset.h"
#include "core/vision/learning/matching.h"

#include <mutex>
#include <optional>

namespace kestrel::vision {

/// For each class that is learnt; empty where the image is unlabelled for it.
using Truth = std::vector<std::optional<References>>;

Truth truthOf(const Labels& labels, const Names& classes);

/// Labels of an image that is scaled by `factor`.
Labels scaled(Labels labels, double factor);

/// The same box in the mirror image.
inline detector::Box mirrored(detector::Box box, int imageWidth) {
    box.x = static_cast<float>(imageWidth) - box.right();
    return box;
}

/// The image under the light and the camera of another hall: white balance, exposure, gamma, saturation and haze.
cv::Mat3b relit(const cv::Mat3b& image, double strength, Random& random);

/// A picture of some dataset.
struct Source {
    Dataset dataset;
    std::size_t index = 0;

    [[nodiscard]] const Picture& picture() const { return dataset.pictures()[index]; }
};

/// Tells pictures apart by key and file size, which stay when the data is moved.
std::uint64_t identityOf(const Picture& picture);

/// The labelled pictures that a run learns from, all scaled to one height.
class TrainingSet {
public:
    struct Spec {
        /// One that is there several times weighs more.
        std::vector<Source> pictures;
        Names classes;
        std::uint64_t seed = 0;
        /// The strength of `relit`.
        double relighting = 1;
        /// 0 takes that of a typical picture.
        int height = 0;
    };
    explicit TrainingSet(Spec spec);

    [[nodiscard]] const Spec& spec() const { return spec_; }
    [[nodiscard]] std::size_t size() const { return spec_.pictures.size(); }
    /// 0 or 1, in long stretches, so that neighbours in time share one.
    [[nodiscard]] int fold(std::size_t index) const { return static_cast<int>(4 * index / size() % 2); }

    struct Sample {
        Example example;
        /// Before scaling.
        cv::Size original;
    };
    [[nodiscard]] Sample sample(std::size_t index) const;

    struct View {
        cv::Mat3b image;
        Truth truth;
        bool isMirrored = false;
    };
    /// Copy 0 is the picture itself. Others are relit, and the odd ones mirrored.
    [[nodiscard]] View view(std::size_t index, int copy) const { return view(index, copy, sample(index).example); }
    /// The same, from the picture's sample.
    [[nodiscard]] View view(std::size_t index, int copy, const Example& example) const;

    /// How many copies of each picture make a few hundred views.
    [[nodiscard]] int copies() const;

    /// At most `most` indices, evenly spread.
    [[nodiscard]] std::vector<std::size_t> spread(std::size_t most) const;

private:
    Spec spec_;
    /// Learning makes several passes, so pictures stay decoded as far as a budget allows.
    mutable std::mutex mutex_;
    mutable std::vector<std::optional<Sample>> kept_;
    mutable std::size_t keptBytes_ = 0;
};

/// `work(i)` for each i below `count`, in parallel and with progress. Throws Cancelled.
template <class Work>
auto gather(const std::string& phase, std::size_t count, const Context& context, const Work& work) {
    std::vector<decltype(work(count))> results(count);
    evaluateInBlocks(
        {.phase = phase, .count = count, .width = 0},
        [&](std::size_t i, std::size_t, std::span<double>) { results[i] = work(i); }, context);
    return results;
}

} // namespace kestrel::vision
