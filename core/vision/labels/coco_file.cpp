#include "core/vision/labels/coco_file.h"

#include "core/io/file.h"
#include "core/vision/labels/class_names.h"
#include "core/vision/labels/json_file.h"

#include <algorithm>
#include <format>
#include <fstream>
#include <ranges>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

/// Judges by the file's beginning, so that a large or broken file of another kind is left alone.
bool looksLikeCoco(const fs::path& file) {
    std::string head(mebibyte, '\0');
    head.resize(std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head)).gcount());
    // UTF-16 is recognised, to be refused with a message.
    std::erase(head, '\0');
    const auto has = [&](std::string_view key) { return head.contains(std::format("\"{}\"", key)); };
    return (has("images") && has("file_name")) || (has("annotations") && has("image_id"));
}

/// Numbers or text, in the order of their values.
template <class Value>
using ById = std::map<Json, Value>;

Region parseAnnotation(const Json& annotation, const ById<std::string>& categories, const fs::path& file,
                       const std::string& place) {
    const auto category = categories.find(annotation.at("category_id"));
    if (category == categories.end()) {
        throw InputError(file, place + " has a category_id that is not among the categories");
    }
    const auto isSet = [&](const char* key) {
        const Json flag = annotation.value(key, Json(0));
        return flag == 1 || flag == true;
    };
    Region region{.className = category->second, .ignore = isSet("iscrowd") || isSet("ignore")};
    // A mask, or an outline in several parts, is taken as its box.
    const auto parts = annotation.find("segmentation");
    if (parts != annotation.end() && parts->is_array() && parts->size() == 1 && parts->front().size() >= 6) {
        region.shape = Shape::Polygon;
        const Json& numbers = parts->front();
        for (std::size_t i = 0; i < numbers.size(); i += 2) {
            region.points.emplace_back(numbers.at(i).get<double>(), numbers.at(i + 1).get<double>());
        }
    } else {
        const auto box = annotation.at("bbox").get<std::vector<double>>();
        if (box.size() != 4) {
            throw InputError(file, place + " needs a bbox of four numbers: x, y, width and height");
        }
        region.points = {{box[0], box[1]}, {box[0] + box[2], box[1] + box[3]}};
    }
    if (const std::string fault = faultOf(region); !fault.empty()) {
        throw InputError(file, place + " " + fault);
    }
    return region;
}

/// Calls `read` with each entry of a list, and how a message names it.
template <class Read>
void forEachEntry(const Json& document, const std::string& key, const fs::path& file, const Read& read) {
    const auto* list = readingJson(file, key, [&] { return &listAt(document, key); });
    for (std::size_t i = 0; i < list->size(); ++i) {
        const std::string place = std::format("entry {} of {}", i + 1, key);
        readingJson(file, place, [&] { read((*list)[i], place); });
    }
}

template <class Value>
void addById(ById<Value>& known, const Json& entry, Value value, const fs::path& file, const std::string& place) {
    if (!known.emplace(entry.at("id"), std::move(value)).second) {
        throw InputError(file, place + " has the id of an earlier one");
    }
}

Json annotationOf(const Region& region) {
    const cv::Rect2d box = region.bounds();
    const std::vector<cv::Point2d> outline = region.outline();
    Json corners = Json::array();
    double twiceArea = 0;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        corners.insert(corners.end(), {outline[i].x, outline[i].y});
        twiceArea += outline[i].cross(outline[(i + 1) % outline.size()]);
    }
    return {{"bbox", {box.x, box.y, box.width, box.height}},
            {"area", std::abs(twiceArea) / 2},
            {"segmentation", region.shape == Shape::Box ? Json::array() : Json::array({corners})},
            {"iscrowd", region.ignore ? 1 : 0}};
}

} // namespace

std::vector<CocoImage> readCoco(const fs::path& file) {
    const Json document = looksLikeCoco(file) ? readJson(file) : Json();
    if (!document.contains("images") || !document.contains("annotations") || !document.contains("categories")) {
        return {};
    }
    ById<std::string> categories;
    forEachEntry(document, "categories", file, [&](const Json& entry, const std::string& place) {
        const std::string name = trimmed(entry.at("name").get<std::string>());
        if (!isClassName(name)) {
            throw InputError(file, std::format("{} needs a class name: {}", place, classNameRule));
        }
        addById(categories, entry, name, file, place);
    });
    const auto classes = categories | std::views::values | std::ranges::to<std::vector>();

    ById<CocoImage> images;
    forEachEntry(document, "images", file, [&](const Json& entry, const std::string& place) {
        auto name = entry.at("file_name").get<std::string>();
        std::ranges::replace(name, '\\', '/');
        const LabelFile labels{.file = file, .size = sizeAt(entry, "width", "height"), .classes = classes};
        addById(images, entry, {name, {labels}}, file, place);
    });

    forEachEntry(document, "annotations", file, [&](const Json& entry, const std::string& place) {
        const auto image = images.find(entry.at("image_id"));
        if (image == images.end()) {
            throw InputError(file, place + " has an image_id that is not among the images");
        }
        FoundLabels& found = image->second.labels;
        try {
            if (found.file) {
                found.file->labels.regions.push_back(
                    readingJson(file, place, [&] { return parseAnnotation(entry, categories, file, place); }));
            }
        } catch (const InputError& error) {
            found = {.problem = error.what()};
        }
    });
    return images | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
}

std::string cocoText(std::span<const ExportedPicture> pictures, const std::vector<std::string>& classes) {
    Json categories = Json::array();
    for (const std::string& name : classes) {
        categories.push_back({{"id", categories.size() + 1}, {"name", name}, {"supercategory", ""}});
    }
    Json images = Json::array();
    Json annotations = Json::array();
    for (const ExportedPicture& picture : pictures) {
        images.push_back({{"id", images.size() + 1},
                          {"file_name", picture.image.string()},
                          {"width", picture.size.width},
                          {"height", picture.size.height}});
        for (const Region& region : picture.regions) {
            Json annotation{{"id", annotations.size() + 1},
                            {"image_id", images.size()},
                            {"category_id", std::ranges::find(classes, region.className) - classes.begin() + 1}};
            annotation.update(annotationOf(region));
            annotations.push_back(std::move(annotation));
        }
    }
    const Json document{{"info", Json::object()},
                        {"licenses", Json::array()},
                        {"images", std::move(images)},
                        {"annotations", std::move(annotations)},
                        {"categories", std::move(categories)}};
    return document.dump() + "\n";
}

} // namespace kestrel::vision
