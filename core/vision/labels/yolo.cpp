#include "core/vision/labels/yolo.h"

#include "core/io/error.h"
#include "core/io/file.h"
#include "core/io/text.h"
#include "core/vision/labels/class_names.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

std::vector<double> numbersIn(std::span<const std::string_view> words, const fs::path& file, std::size_t line) {
    std::vector<double> numbers;
    for (const std::string_view word : words) {
        const auto number = parseNumber<double>(word);
        if (!number || !std::isfinite(*number)) {
            const bool printable = std::ranges::all_of(word, [](char letter) { return letter > ' ' && letter <= '~'; });
            throw InputError(file, line,
                             std::format("{} is not a number; YOLO labels are plain UTF-8 text, with spaces between "
                                         "numbers and a decimal point",
                                         printable ? std::format("'{:.40}'", word) : "a value"));
        }
        numbers.push_back(*number);
    }
    return numbers;
}

/// Whether these are a box and then key points of x, y and a visibility of 0, 1 or 2, which no polygon could be taken
/// for. Key points without visibility look like any polygon.
bool isPose(std::span<const double> values) {
    if (values.size() < 7 || values.size() % 3 != 1) {
        return false;
    }
    bool certain = values.size() % 2 != 0;
    bool inBox = values.size() >= 16;
    for (std::size_t i = 4; i < values.size(); i += 3) {
        const double visibility = values[i + 2];
        if (visibility != 0 && visibility != 1 && visibility != 2) {
            return false;
        }
        certain = certain || visibility == 2;
        inBox = inBox && (visibility == 0 || (std::abs(values[i] - values[0]) <= 0.6 * values[2] &&
                                              std::abs(values[i + 1] - values[1]) <= 0.6 * values[3]));
    }
    return certain || inBox;
}

Region parseRegion(std::span<const double> numbers, const ClassList& classes, const fs::path& file, std::size_t line) {
    const double number = numbers.front();
    auto values = numbers.subspan(1);
    if (classes.poseNumbers > 0 && values.size() != 4 && values.size() != 4 + classes.poseNumbers) {
        throw InputError(file, line,
                         std::format("has {} numbers, and a pose takes {} by the set's kpt_shape", numbers.size(),
                                     5 + classes.poseNumbers));
    }
    if (classes.poseNumbers > 0 || isPose(values)) {
        values = values.first(4);
    }
    if (values.size() < 4 || values.size() % 2 != 0) {
        throw InputError(file, line,
                         std::format("has {} numbers; a box takes its class, centre x and y, width and height, and a "
                                     "polygon its class and then x and y of each corner",
                                     numbers.size()));
    }
    if (number < 0 || number > 1e6 || number != std::floor(number)) {
        throw InputError(file, line, std::format("begins with {}, which is not the number of a class", number));
    }
    const auto index = static_cast<std::size_t>(number);
    if (classes.names && index >= classes.names->size()) {
        throw InputError(file, line,
                         std::format("has class {}, and {} names only classes 0 to {}", index, classes.file.string(),
                                     classes.names->size() - 1));
    }
    // Other tools let a box stick out of the image a little.
    if (std::ranges::any_of(values, [](double value) { return std::abs(value) > 1.5; })) {
        throw InputError(file, line, "lies far outside the image; YOLO takes fractions of its size, from 0 to 1");
    }
    Region region{.className = classes.names ? (*classes.names)[index] : std::to_string(index)};
    if (values.size() == 4) {
        const cv::Point2d center(values[0], values[1]);
        const cv::Point2d half(std::abs(values[2]) / 2, std::abs(values[3]) / 2);
        region.points = {center - half, center + half};
        return region;
    }
    region.shape = Shape::Polygon;
    for (std::size_t i = 0; i < values.size(); i += 2) {
        region.points.emplace_back(values[i], values[i + 1]);
    }
    const auto& corners = region.points;
    if (corners.size() == 4 && corners[1] == cv::Point2d(corners[2].x, corners[0].y) &&
        corners[3] == cv::Point2d(corners[0].x, corners[2].y)) {
        return {region.className, Shape::Box, {corners[0], corners[2]}};
    }
    return region;
}

} // namespace

LabelFile readYolo(const fs::path& file, const ClassList& classes) {
    LabelFile read{.file = file, .relative = true, .classes = classes.names};
    const std::string text = readText(file, 16 * mebibyte);
    std::size_t line = 0;
    for (const std::string_view row : linesOf(text)) {
        ++line;
        if (row.size() > 4 * mostCorners) {
            throw InputError(file, line, std::format("is past the limit of {} bytes in a line", 4 * mostCorners));
        }
        const auto words = split(row, " \t\r");
        if (!words.empty() && !words.front().starts_with('#')) {
            read.add(parseRegion(numbersIn(words, file, line), classes, file, line));
        }
    }
    return read;
}

std::string yoloText(const ExportedPicture& picture, const std::vector<std::string>& classes) {
    // Ultralytics takes every line of a file for a polygon once one of them is.
    const bool polygons = std::ranges::contains(picture.regions, Shape::Polygon, &Region::shape);
    std::string text;
    for (const Region& region : picture.regions) {
        text += std::to_string(std::ranges::find(classes, region.className) - classes.begin());
        const cv::Rect2d box = region.bounds();
        const std::vector<cv::Point2d> centerAndSize{(box.tl() + box.br()) / 2, {box.width, box.height}};
        for (const cv::Point2d& pair : polygons ? region.outline() : centerAndSize) {
            text += std::format(" {:.9f} {:.9f}", pair.x / picture.size.width, pair.y / picture.size.height);
        }
        text += '\n';
    }
    return text;
}

} // namespace kestrel::vision
