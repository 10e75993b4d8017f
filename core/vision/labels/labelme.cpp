#include "core/vision/labels/labelme.h"

#include "core/io/text.h"
#include "core/vision/labels/class_names.h"
#include "core/vision/labels/json_file.h"

#include <format>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

Region parseShape(const Json& shape, const fs::path& file, const std::string& place) {
    Region region{trimmed(shape.at("label").get<std::string>()), Shape::Box, pointsFromJson(shape.at("points"))};
    const Json flags = shape.value("flags", Json());
    region.ignore = flags.is_object() && flags.value("ignore", false);
    const Json stated = shape.value("shape_type", Json());
    const std::string type = stated.is_null() ? "polygon" : lowerCase(trimmed(stated.get<std::string>()));
    if (type == "polygon" || type == "oriented_rectangle") {
        region.shape = Shape::Polygon;
    } else if (type == "circle") {
        region.shape = Shape::Ellipse;
    } else if (type != "rectangle" && type != "mask") {
        throw InputError(file, std::format("{} has the shape_type '{:.40}'; make it a rectangle, a circle or a "
                                           "polygon, or remove it",
                                           place, type));
    }
    if (region.shape == Shape::Ellipse && region.points.size() == 2) {
        const cv::Point2d center = region.points[0];
        const cv::Point2d half = cv::Point2d(1, 1) * cv::norm(region.points[1] - center);
        region.points = {center - half, center + half};
    } else if (region.shape == Shape::Box && region.points.size() == 4) {
        // Tools that derive from LabelMe give all four corners.
        const cv::Rect2d box = region.bounds();
        region.points = {box.tl(), box.br()};
    }
    if (const std::string fault = faultOf(region); !fault.empty()) {
        throw InputError(file, place + " " + fault);
    }
    return region;
}

Json shapeOf(const Region& region) {
    const cv::Rect2d box = region.bounds();
    const cv::Point2d center = (box.tl() + box.br()) / 2;
    const auto [type, points] = isCircle(region)
                                    ? std::pair("circle", std::vector{center, {box.br().x, center.y}})
                                    : std::pair(region.shape == Shape::Box ? "rectangle" : "polygon", region.points);
    return {{"label", region.className},
            {"points", pointsToJson(points)},
            {"group_id", nullptr},
            {"shape_type", type},
            {"flags", region.ignore ? Json{{"ignore", true}} : Json::object()}};
}

} // namespace

std::optional<LabelFile> readLabelMe(const fs::path& file) {
    const Json document = readJson(file);
    if (!document.contains("shapes")) {
        return std::nullopt;
    }
    return readingJson(file, "", [&] {
        LabelFile read{.file = file, .size = readingJson(file, "imageWidth or imageHeight", [&] {
                                         return sizeAt(document, "imageWidth", "imageHeight");
                                     })};
        for (const Json& shape : listAt(document, "shapes")) {
            const std::string place = std::format("shape {}", read.labels.regions.size() + 1);
            read.add(readingJson(file, place, [&] { return parseShape(shape, file, place); }));
        }
        return read;
    });
}

bool isCircle(const Region& region) {
    const cv::Rect2d box = region.bounds();
    return region.shape == Shape::Ellipse && std::abs(box.width - box.height) < 1e-4;
}

std::string labelMeText(const ExportedPicture& picture) {
    Json shapes = Json::array();
    for (const Region& region : picture.regions) {
        shapes.push_back(shapeOf(region));
    }
    const Json document{{"version", "5.0.0"},
                        {"flags", Json::object()},
                        {"shapes", shapes},
                        {"imagePath", picture.image.filename().string()},
                        {"imageData", nullptr},
                        {"imageHeight", picture.size.height},
                        {"imageWidth", picture.size.width}};
    return document.dump(2) + "\n";
}

} // namespace kestrel::vision
