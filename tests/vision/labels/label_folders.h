#pragma once

#include "core/io/file.h"
#include "core/vision/labels/dataset.h"
#include "tests/support/support.h"

#include <opencv2/imgcodecs.hpp>

#include <format>

namespace kestrel::test {

/// The size of the images that `putImage` writes.
inline cv::Size imageSize() {
    return {200, 100};
}

inline void put(const std::filesystem::path& file, std::string_view bytes) {
    std::filesystem::create_directories(file.parent_path());
    writeAtomically(file, bytes);
}

/// Black, with a red top left quarter.
inline std::string encodedImage(const std::string& extension, cv::Size size = imageSize()) {
    cv::Mat3b image(size, cv::Vec3b());
    image(cv::Rect({}, size / 2)) = cv::Vec3b(0, 0, 255);
    std::vector<std::uint8_t> bytes;
    cv::imencode(extension, image, bytes);
    return {bytes.begin(), bytes.end()};
}

inline void putImage(const std::filesystem::path& file, cv::Size size = imageSize()) {
    put(file, encodedImage(file.extension().string(), size));
}

/// A JPEG whose EXIF orientation, 6, turns it a quarter clockwise.
inline void putTurnedImage(const std::filesystem::path& file) {
    using namespace std::string_view_literals;
    constexpr auto exif = "\xFF\xE1\0\x22"
                          "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"sv;
    put(file, encodedImage(".jpg").insert(2, exif));
}

inline std::string vocObject(std::string_view name, std::array<double, 4> box, bool difficult = false) {
    return std::format("<object><name>{}</name><difficult>{:d}</difficult><bndbox><xmin>{}</xmin><ymin>{}</ymin>"
                       "<xmax>{}</xmax><ymax>{}</ymax></bndbox></object>\n",
                       name, difficult, box[0], box[1], box[2], box[3]);
}

inline std::string vocFile(std::string_view objects, cv::Size size = imageSize()) {
    return std::format("<annotation><filename>stale.jpg</filename><path>C:\\old\\stale.jpg</path>\n"
                       "<size><width>{}</width><height>{}</height></size>\n{}</annotation>",
                       size.width, size.height, objects);
}

/// Such as "ball box 1,2 3,4; robot polygon 0,0 5,0 0,5 ignored".
inline QString describe(const std::vector<vision::Region>& regions) {
    QStringList parts;
    for (const vision::Region& region : regions) {
        const std::array shapes{"box", "ellipse", "polygon"};
        std::string text = std::format("{} {}", region.className, shapes.at(static_cast<std::size_t>(region.shape)));
        for (const cv::Point2d& point : region.points) {
            text +=
                std::format(" {:g},{:g}", std::round(point.x * 1e3) / 1e3 + 0.0, std::round(point.y * 1e3) / 1e3 + 0.0);
        }
        parts << QString::fromStdString(text + (region.ignore ? " ignored" : ""));
    }
    return parts.join("; ");
}

/// The regions of a picture, or why they cannot be read.
inline QString regionsOf(const vision::Dataset& dataset, std::size_t picture = 0) {
    try {
        return describe(dataset.example(picture).labels.regions);
    } catch (const InputError& error) {
        return error.what();
    }
}

inline vision::Dataset openFolder(const std::filesystem::path& root, const std::filesystem::path& annotations = {}) {
    return vision::Dataset({{root}, annotations});
}

/// Everything below a folder, with the contents of files.
inline std::map<std::filesystem::path, std::string> contentsOf(const std::filesystem::path& folder) {
    std::map<std::filesystem::path, std::string> contents;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        contents[entry.path().lexically_relative(folder)] = entry.is_directory() ? "" : readFile(entry, mebibyte);
    }
    return contents;
}

} // namespace kestrel::test
