#include "core/vision/labels/annotation_store.h"

#include "core/vision/labels/class_names.h"
#include "core/vision/labels/json_file.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

constexpr Format annotationFormat{"annotation"};
constexpr Format classesFormat{"classes"};
constexpr std::string_view classesFile = "classes.json";
/// In the order of Shape.
constexpr std::array<std::string_view, 3> shapeNames{"box", "ellipse", "polygon"};

void checkNames(const std::vector<std::string>& names, const fs::path& file) {
    if (!std::ranges::all_of(names, isClassName)) {
        throw InputError(file, std::format("a class name must be {}", classNameRule));
    }
}

void check(const LabelFile& annotation) {
    if (annotation.size.empty()) {
        throw InputError(annotation.file, "needs the width and height of its image");
    }

    for (const auto [index, region] : std::views::enumerate(annotation.labels.regions)) {
        if (const std::string fault = faultOf(region); !fault.empty()) {
            throw InputError(annotation.file, std::format("region {} {}", index + 1, fault));
        }
    }
    checkNames(classesIn(annotation.labels), annotation.file);
}

Region parseRegion(const Json& entry, const fs::path& file, const std::string& place) {
    const auto shape = std::ranges::find(shapeNames, entry.at("shape").get<std::string>());
    if (shape == shapeNames.end()) {
        throw InputError(file, place + " must have the shape box, ellipse or polygon");
    }
    return {entry.at("class").get<std::string>(), static_cast<Shape>(shape - shapeNames.begin()),
            pointsFromJson(entry.at("points")), entry.value("ignore", false)};
}

LabelFile parseAnnotation(const Json& document, const fs::path& file) {
    LabelFile annotation{.file = file, .size = sizeAt(document, "width", "height")};
    Labels& labels = annotation.labels;
    document.at("complete").get_to(labels.complete);
    document.at("accepted").get_to(labels.accepted);
    for (const Json& entry : document.at("regions").get_ref<const Json::array_t&>()) {
        const std::string place = std::format("region {}", labels.regions.size() + 1);
        annotation.add(readingJson(file, place, [&] { return parseRegion(entry, file, place); }));
    }
    check(annotation);
    return annotation;
}

} // namespace

std::optional<LabelFile> AnnotationStore::load(const std::string& key) const {
    const fs::path file = fileOf(key);
    const auto document = folder_.empty() ? std::nullopt : readDocument(file, annotationFormat);
    return document.transform(
        [&](const Json& stored) { return readingJson(file, "", [&] { return parseAnnotation(stored, file); }); });
}

LabelFile AnnotationStore::prepare(const std::string& key, const Labels& labels, cv::Size size) const {
    requireFolder();
    // The file may have been damaged, or written by a newer Kestrel, since it was last read.
    std::ignore = load(key);
    LabelFile annotation{fileOf(key), {{}, labels.complete, labels.accepted}, size};
    for (const Region& region : labels.regions) {
        annotation.add(region);
    }
    check(annotation);
    return annotation;
}

void AnnotationStore::save(const LabelFile& annotation) const {
    const Labels& labels = annotation.labels;
    Json document = newDocument(annotationFormat);
    document["width"] = annotation.size.width;
    document["height"] = annotation.size.height;
    document["complete"] = labels.complete;
    document["accepted"] = labels.accepted;
    document["regions"] = Json::array();
    for (const Region& region : labels.regions) {
        document["regions"].push_back({{"class", region.className},
                                       {"shape", shapeNames.at(std::to_underlying(region.shape))},
                                       {"points", pointsToJson(region.points)},
                                       {"ignore", region.ignore}});
    }
    addClasses(classesIn(labels));
    writeDocument(folder_, annotation.file, document);
}

std::vector<std::string> AnnotationStore::loadClasses() const {
    const fs::path file = folder_ / classesFile;
    std::vector<std::string> names;
    if (const auto document = folder_.empty() ? std::nullopt : readDocument(file, classesFormat)) {
        readingJson(file, "classes", [&] { document->at("classes").get_to(names); });
    }
    checkNames(names, file);
    return names;
}

void AnnotationStore::addClasses(const std::vector<std::string>& names) const {
    requireFolder();
    std::vector<std::string> stored = loadClasses();
    const std::size_t before = stored.size();
    addNames(stored, names);
    if (stored.size() != before) {
        saveClasses(stored);
    }
}

void AnnotationStore::removeClass(const std::string& name) const {
    if (std::vector<std::string> stored = loadClasses(); std::erase(stored, name) > 0) {
        saveClasses(stored);
    }
}

void AnnotationStore::saveClasses(const std::vector<std::string>& names) const {
    Json document = newDocument(classesFormat);
    document["classes"] = names;
    writeDocument(folder_, folder_ / classesFile, document);
}

fs::path AnnotationStore::fileOf(const std::string& key) const {
    return folder_ / "pictures" / fs::path(key + ".json").relative_path();
}

void AnnotationStore::requireFolder() const {
    if (folder_.empty()) {
        throw InputError("Annotations are kept in a project, and these pictures were opened without one.");
    }
}

std::vector<std::string> classesIn(const Labels& labels) {
    std::set<std::string> names = labels.complete;
    names.insert(labels.accepted.begin(), labels.accepted.end());
    for (const Region& region : labels.regions) {
        names.insert(region.className);
    }
    return {names.begin(), names.end()};
}

} // namespace kestrel::vision
