#pragma once

#include "core/io/archive.h"
#include "core/vision/detector/detector.h"
#include "core/vision/labels/color_corrections.h"

#include <opencv2/core/mat.hpp>

#include <optional>

namespace kestrel::vision {

struct RuleNote {
    /// "+40 if its roundness is at least 0.8".
    std::string sentence;
    /// How much F1 on the training images falls without the rule.
    double loss = 0;
};

/// The study's model.
struct Recognizer {
    detector::Model model;
    /// For each class, one for each of its rules, which are in order of falling loss.
    std::vector<std::vector<RuleNote>> notes{};
    /// That of the run from which this one started.
    std::optional<detector::Model> before{};
    /// The identities of the pictures that any part of it learnt from, ascending.
    std::vector<std::uint64_t> learntFrom{};
};

void save(const Recognizer& recognizer, ArchiveWriter& out);
Recognizer loadRecognizer(ArchiveReader& in);

void saveTrees(const std::vector<detector::Tree>& trees, ArchiveWriter& out);
std::vector<detector::Tree> loadTrees(ArchiveReader& in);

/// Sets the brushed colours of the class in its table.
void applyCorrections(const ColorCorrections& corrections, detector::ClassModel& model);

/// `image` is red, green, blue, and must outlive the frame.
inline detector::Frame frameOf(const cv::Mat3b& image) {
    return {image.data, image.cols, image.rows, static_cast<std::ptrdiff_t>(image.step), detector::PixelFormat::Rgb};
}

} // namespace kestrel::vision
