#include "core/vision/labels/label_file.h"

#include "core/io/error.h"
#include "core/io/text.h"
#include "core/vision/labels/class_names.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

namespace kestrel::vision {

namespace fs = std::filesystem;

void LabelFile::add(Region region) {
    if (labels.regions.size() == mostRegions) {
        throw InputError(file, std::format("is past the limit of {} regions in a picture", mostRegions));
    }
    labels.regions.push_back(std::move(region));
}

Labels LabelFile::fittedTo(cv::Size image) const {
    Labels fitted = labels;
    if (classesOfSet) {
        fitted.complete = *classesOfSet;
    }
    const cv::Size2d from = relative ? cv::Size(1, 1) : size.empty() ? image : size;
    const cv::Size2d to = image;
    if (from == to) {
        return fitted;
    }
    // Scaling rounds each side to whole pixels.
    const double slack = std::max(from.width + from.height, to.width + to.height);
    if (!relative && std::abs(from.width * to.height - from.height * to.width) > slack) {
        const bool turned = size == cv::Size(image.height, image.width);
        throw InputError(file, std::format("was made on an image of {}×{} pixels, and the image has {}×{}{}",
                                           size.width, size.height, image.width, image.height,
                                           turned ? "; if the labelling tool ignored the image's EXIF orientation, "
                                                    "remove that tag from the image"
                                                  : ""));
    }
    for (Region& region : fitted.regions) {
        for (cv::Point2d& point : region.points) {
            point = {point.x * to.width / from.width, point.y * to.height / from.height};
        }
    }
    return fitted;
}

std::string faultOf(const Region& region) {
    if (region.shape == Shape::Polygon ? region.points.size() < 3 : region.points.size() != 2) {
        return std::format("has {} points; a box or an ellipse takes 2, and a polygon at least 3",
                           region.points.size());
    }
    if (region.points.size() > mostCorners) {
        return std::format("is past the limit of {} corners", mostCorners);
    }
    const auto sound = [](cv::Point2d point) { return std::abs(point.x) <= 1e6 && std::abs(point.y) <= 1e6; };
    if (!std::ranges::all_of(region.points, sound)) {
        return "has a coordinate that is not a number within a million pixels of the image";
    }
    return isClassName(region.className) ? "" : "needs a class name: " + std::string(classNameRule);
}

bool isWithin(const fs::path& inner, const fs::path& outer) {
    return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

std::optional<fs::path> withFolderRenamed(const fs::path& image, std::string_view from, std::string_view to) {
    fs::path below = image.filename();
    for (fs::path folder = image.parent_path(); folder.has_filename(); folder = folder.parent_path()) {
        if (lowerCase(folder.filename().string()) == lowerCase(from)) {
            return folder.parent_path() / to / below;
        }
        below = folder.filename() / below;
    }
    return std::nullopt;
}

} // namespace kestrel::vision
