#include "core/vision/learning/training_set.h"

#include "core/io/error.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <ranges>

namespace kestrel::vision {

Truth truthOf(const Labels& labels, const Names& classes) {
    Truth truth;
    for (const std::string& name : classes) {
        truth.push_back(labels.complete.contains(name) ? std::optional(referencesOf(labels, name)) : std::nullopt);
    }
    return truth;
}

Labels scaled(Labels labels, double factor) {
    for (Region& region : labels.regions) {
        for (cv::Point2d& point : region.points) {
            point *= factor;
        }
    }
    return labels;
}

cv::Mat3b relit(const cv::Mat3b& image, double strength, Random& random) {
    const auto factor = [&](double most) { return std::exp(strength * random.uniform(-most, most)); };
    const double saturation = factor(0.45);
    const double exposure = factor(0.35);
    const double gamma = factor(0.3);
    const double haze = strength * random.uniform(-12, 24);
    const cv::Vec3d gains{factor(0.13), factor(0.08), factor(0.16)};
    cv::Mat3b curves(1, 256);
    for (int level = 0; level < curves.cols; ++level) {
        curves(level) = gains * (exposure * (255 - haze) * std::pow(level / 255.0, gamma)) + cv::Vec3d::all(haze);
    }
    const cv::Matx33d toGrey = cv::Matx31d::ones() * cv::Matx13d(0.3, 0.59, 0.11);
    cv::Mat3b result;
    cv::transform(image, result, toGrey + saturation * (cv::Matx33d::eye() - toGrey));
    cv::LUT(result, curves, result);
    return result;
}

std::uint64_t identityOf(const Picture& picture) {
    std::error_code unreadable;
    return Random(picture.file.empty() ? 0 : std::filesystem::file_size(picture.file, unreadable), picture.key).bits();
}

TrainingSet::TrainingSet(Spec spec) : spec_(std::move(spec)), kept_(size()) {
    if (spec_.height == 0) {
        constexpr int tallest = 1080;
        std::vector<int> heights;
        for (const std::size_t index : spread(5)) {
            heights.push_back(spec_.pictures[index].dataset.image(spec_.pictures[index].index).rows);
        }
        std::ranges::sort(heights);
        spec_.height = std::min(heights[heights.size() / 2], tallest);
    }
}

TrainingSet::Sample TrainingSet::sample(std::size_t index) const {
    constexpr std::size_t budget = std::size_t{600} << 20U;
    if (const std::scoped_lock lock(mutex_); kept_[index]) {
        return *kept_[index];
    }
    const Source& source = spec_.pictures[index];
    Example example = source.dataset.example(source.index);
    const cv::Size original = example.image.size();
    if (original.aspectRatio() > 10) {
        throw InputError(source.picture().file, "is past the limit of 10 times as wide as it is high");
    }
    if (original.height != spec_.height) {
        const double factor = static_cast<double>(spec_.height) / original.height;
        cv::Mat3b resized;
        cv::resize(example.image, resized, {std::max(1, cvRound(factor * original.width)), spec_.height}, 0, 0,
                   cv::INTER_LINEAR);
        example = {resized, scaled(std::move(example.labels), factor)};
    }
    if (const std::scoped_lock lock(mutex_); keptBytes_ < budget && !kept_[index]) {
        keptBytes_ += 3 * example.image.total();
        kept_[index] = {example, original};
    }
    return {example, original};
}

TrainingSet::View TrainingSet::view(std::size_t index, int copy, const Example& example) const {
    View view{example.image, truthOf(example.labels, spec_.classes), copy % 2 == 1};
    if (copy > 0) {
        const Picture& picture = spec_.pictures[index].picture();
        const auto repeats = std::ranges::count(spec_.pictures | std::views::take(index) |
                                                    std::views::drop(index - std::min<std::size_t>(index, 16)),
                                                &picture, [](const Source& source) { return &source.picture(); });
        Random random(spec_.seed + repeats, picture.key, copy);
        view.image = relit(example.image, spec_.relighting, random);
    }
    if (view.isMirrored) {
        cv::flip(view.image, view.image, 1);
        for (std::optional<References>& references : view.truth) {
            if (references) {
                for (auto* boxes : {&references->objects, &references->ignored}) {
                    std::ranges::transform(*boxes, boxes->begin(),
                                           [&](const detector::Box& box) { return mirrored(box, view.image.cols); });
                }
            }
        }
    }
    return view;
}

int TrainingSet::copies() const {
    return std::clamp(static_cast<int>(400 / size()), 2, 16);
}

std::vector<std::size_t> TrainingSet::spread(std::size_t most) const {
    std::vector<std::size_t> indices(std::min(most, size()));
    for (std::size_t i = 0; i < indices.size(); ++i) {
        indices[i] = (2 * i + 1) * size() / (2 * indices.size());
    }
    return indices;
}

} // namespace kestrel::vision
