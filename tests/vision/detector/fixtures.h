#pragma once

#include "core/engine/random.h"
#include "core/vision/learning/conditions.h"
#include "core/vision/learning/recognizer.h"

#include <opencv2/imgproc.hpp>

#include <bit>
#include <format>

namespace kestrel::test {

/// A picture in one of the formats that the detector takes, with `padding` stray bytes after each row.
class PackedFrame {
public:
    PackedFrame(const cv::Mat3b& rgb, detector::PixelFormat format, int padding) {
        cv::Mat pixels;
        if (format == detector::PixelFormat::Rgb) {
            pixels = rgb.clone();
        } else {
            cv::cvtColor(rgb, pixels,
                         format == detector::PixelFormat::Bgr ? cv::COLOR_RGB2BGR : cv::COLOR_RGB2YUV_YUYV);
        }
        cv::copyMakeBorder(pixels.reshape(1), bytes_, 0, 0, 0, padding, cv::BORDER_CONSTANT, 0xA5);
        frame_ = {bytes_.data, rgb.cols, rgb.rows, bytes_.cols, format};
    }

    [[nodiscard]] const detector::Frame& frame() const { return frame_; }

private:
    cv::Mat bytes_;
    detector::Frame frame_;
};

/// A table that rises with a colour's red less its blue.
inline detector::ColorTable warmColors() {
    detector::ColorTable table(detector::colorCodes);
    for (int code = 0; std::cmp_less(code, table.size()); ++code) {
        table[code] = cv::saturate_cast<std::uint8_t>(14 * (code / 1024 - code % 32));
    }
    return table;
}

/// Of no use as a detector, but it takes every path: blobs and stances, with trees and without, and a rule on every
/// built-in condition.
inline vision::Recognizer arbitraryRecognizer() {
    using namespace detector;
    Random random(1, "recognizer");
    const auto number = [&](double low, double high) { return static_cast<float>(random.uniform(low, high)); };
    const auto index = [&](std::size_t count) { return static_cast<std::uint8_t>(random.below(count)); };
    const auto probe = [&] { return Probe{index(Patch::side), index(Patch::side), index(3)}; };
    std::vector<vision::NamedCondition> conditions = vision::builtInConditions(true);
    conditions.push_back(vision::parseCondition("not (x < 0.1 or y >= 0.9) and min(width, 1e-7) * 3 != 2"));

    vision::Recognizer recognizer{{.height = 240, .step = 2}};
    for (int kind = 0; kind < 4; ++kind) {
        ClassModel model{.name = std::format("class {}", kind), .table = warmColors(), .threshold = -100};
        model.fit = {number(1, 1.2), number(0, 2), number(-0.1, 0.1), number(1, 1.2), number(0, 2), number(-0.1, 0.1)};
        if (kind >= 2) {
            model.stances = {{number(0.05, 0.1), number(0.1, 0.2), 0, 0.7F, 0.01F}, {0.3F, 0.4F, 0.4F, 1, 0}};
        }
        model.trees.resize(kind % 2 == 1 ? 100 : 0);
        for (Tree& tree : model.trees) {
            std::ranges::generate(tree.comparisons, [&] {
                return Comparison{probe(), probe(), static_cast<std::int16_t>(index(60) - 30)};
            });
            std::ranges::generate(tree.leaves, [&] { return number(-0.3, 0.3); });
            tree.floor = number(-3, -1);
        }
        std::vector<vision::RuleNote>& notes = recognizer.notes.emplace_back();
        for (const vision::NamedCondition& condition : conditions) {
            model.rules.push_back({condition.terms, random.chance(0.3) ? -unbounded : number(0, 0.5),
                                   random.chance(0.5) ? unbounded : number(0.5, 20), index(41) - 20});
            notes.push_back({vision::sentenceOf(condition, model.rules.back())});
        }
        recognizer.model.classes.push_back(std::move(model));
    }
    return recognizer;
}

/// A line for each, with the bits of its numbers.
inline std::string exactly(const std::vector<detector::Detection>& detections) {
    std::string text;
    for (const auto& [classIndex, box, score] : detections) {
        text += std::to_string(classIndex);
        for (const float value : {box.x, box.y, box.width, box.height, score}) {
            text += std::format(" {}", std::bit_cast<std::uint32_t>(value));
        }
        text += '\n';
    }
    return text;
}

} // namespace kestrel::test
