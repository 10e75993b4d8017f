#include "core/vision/labels/coco_file.h"

#include "core/io/file.h"
#include "core/vision/labels/class_names.h"
#include "core/vision/labels/json_file.h"

#include <algorithm>
#include <deque>
#include <format>
#include <fstream>
#include <ranges>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

/// Judges by the file's beginning, so that a large or broken file of another kind is left alone.
bool looksLikeCoco(const fs::path& file) {
    std::error_code absent;
    std::string head(std::min(mebibyte, fs::file_size(file, absent)), '\0');
    head.resize(std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head)).gcount());
    // UTF-16 is recognised, to be refused with a message.
    std::erase(head, '\0');
    const auto has = [&](std::string_view key) { return head.contains(std::format("\"{}\"", key)); };
    return (has("images") && has("file_name")) || (has("annotations") && has("image_id"));
}

/// Numbers or text, in the order of their values.
template <class Value>
using ById = std::map<Json, Value>;

/// Without its class, since the categories often come last.
Region parseAnnotation(const Json& annotation, const fs::path& file, const std::string& place) {
    const auto isSet = [&](const char* key) {
        const Json flag = annotation.value(key, Json(0));
        return flag == 1 || flag == true;
    };
    Region region{.className = "", .ignore = isSet("iscrowd") || isSet("ignore")};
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
    return region;
}

/// Throws Json::exception for a list or an object.
Json idAt(const Json& entry, const char* key) {
    const Json& id = entry.at(key);
    return id.is_structured() ? Json(id.get<double>()) : id;
}

template <class Value>
void addById(ById<Value>& known, const Json& entry, Value value, const fs::path& file, const std::string& place) {
    if (!known.emplace(idAt(entry, "id"), std::move(value)).second) {
        throw InputError(file, place + " has the id of an earlier one");
    }
}

std::string placeOf(std::size_t number, std::string_view list) {
    return std::format("entry {} of {}", number, list);
}

/// Takes a file's entries as they come, in any order of its lists.
class CocoReader {
public:
    explicit CocoReader(const fs::path& file) : file_(file) {}

    void take(const std::string& list, const Json& entry) {
        if (fault_) {
            return;
        }
        const std::string place = placeOf(++counts_[list], list);
        try {
            readingJson(file_, place, [&] { parse(list, entry, place); });
        } catch (const InputError& error) {
            fault_ = error.what();
        }
    }

    std::vector<CocoImage> finish(const Context& context) && {
        if (fault_) {
            throw InputError(*fault_);
        }
        const auto classes =
            std::make_shared<const std::vector<std::string>>(std::from_range, categories_ | std::views::values);
        for (CocoImage& image : images_ | std::views::values) {
            image.labels.file->classes = classes;
        }
        for (std::size_t number = 1; !annotations_.empty(); ++number, annotations_.pop_front()) {
            context.throwIfStopped();
            const auto image = images_.find(annotations_.front().image);
            if (image == images_.end()) {
                throw InputError(file_,
                                 placeOf(number, "annotations") + " has an image_id that is not among the images");
            }
            try {
                if (auto& labels = image->second.labels.file) {
                    labels->add(regionOf(std::move(annotations_.front()), number));
                }
            } catch (const InputError& error) {
                image->second.labels = {.problem = error.what()};
            }
        }
        return images_ | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
    }

private:
    struct Annotation {
        Json image;
        Json category{};
        Region region{};
        std::string problem{};
    };

    void parse(const std::string& list, const Json& entry, const std::string& place) {
        if (list == "categories") {
            const std::string name = trimmed(entry.at("name").get<std::string>());
            if (!isClassName(name)) {
                throw InputError(file_, std::format("{} needs a class name: {}", place, classNameRule));
            }
            requireAtMost(mostClasses, categories_.size(), list);
            addById(categories_, entry, name, file_, place);
        } else if (list == "images") {
            auto name = entry.at("file_name").get<std::string>();
            if (name.size() > 4096) {
                throw InputError(file_, place + " has a file_name that is past the limit of 4096 bytes");
            }
            std::ranges::replace(name, '\\', '/');
            requireAtMost(1'000'000, images_.size(), list);
            addById(images_, entry, {name, {LabelFile{.file = file_, .size = sizeAt(entry, "width", "height")}}}, file_,
                    place);
        } else if (list == "annotations") {
            requireAtMost(5'000'000, annotations_.size(), list);
            Annotation& annotation = annotations_.emplace_back(idAt(entry, "image_id"));
            try {
                readingJson(file_, place, [&] {
                    annotation.category = idAt(entry, "category_id");
                    annotation.region = parseAnnotation(entry, file_, place);
                });
            } catch (const InputError& error) {
                annotation.problem = error.what();
            }
        }
    }

    void requireAtMost(std::size_t most, std::size_t before, std::string_view list) const {
        if (before == most) {
            throw InputError(file_, std::format("is past the limit of {} {}", most, list));
        }
    }

    [[nodiscard]] Region regionOf(Annotation&& annotation, std::size_t number) const {
        if (!annotation.problem.empty()) {
            throw InputError(annotation.problem);
        }
        const auto category = categories_.find(annotation.category);
        if (category == categories_.end()) {
            throw InputError(file_,
                             placeOf(number, "annotations") + " has a category_id that is not among the categories");
        }
        annotation.region.className = category->second;
        if (const std::string fault = faultOf(annotation.region); !fault.empty()) {
            throw InputError(file_, placeOf(number, "annotations") + " " + fault);
        }
        return std::move(annotation.region);
    }

    const fs::path& file_;
    std::map<std::string, std::size_t> counts_;
    /// The first. It counts only if the file turns out to be COCO.
    std::optional<std::string> fault_;
    ById<std::string> categories_;
    ById<CocoImage> images_;
    std::deque<Annotation> annotations_;
};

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

std::vector<CocoImage> readCoco(const fs::path& file, const Context& context) {
    if (!looksLikeCoco(file)) {
        return {};
    }
    CocoReader reader(file);
    const Json rest = streamJson(file, std::bind_front(&CocoReader::take, &reader), context);
    constexpr std::array lists{"images", "annotations", "categories"};
    if (!std::ranges::all_of(lists, [&](const char* list) { return rest.contains(list); })) {
        return {};
    }
    for (const char* list : lists) {
        readingJson(file, list, [&] { listAt(rest, list); });
    }
    return std::move(reader).finish(context);
}

std::string cocoText(std::span<const ExportedPicture> pictures, const std::vector<std::string>& classes,
                     const Context& context) {
    // Each entry becomes text at once, since a whole document would take ten times the memory.
    const auto append = [](std::string& list, const Json& entry) { list += (list.empty() ? "" : ",") + entry.dump(); };
    std::string categories;
    for (const auto [index, name] : std::views::enumerate(classes)) {
        append(categories, {{"id", index + 1}, {"name", name}, {"supercategory", ""}});
    }
    std::string images;
    std::string annotations;
    for (std::size_t count = 0; const auto [index, picture] : std::views::enumerate(pictures)) {
        context.throwIfStopped();
        append(images, {{"id", index + 1},
                        {"file_name", picture.image.string()},
                        {"width", picture.size.width},
                        {"height", picture.size.height}});
        for (const Region& region : picture.regions) {
            Json annotation{{"id", ++count},
                            {"image_id", index + 1},
                            {"category_id", std::ranges::find(classes, region.className) - classes.begin() + 1}};
            annotation.update(annotationOf(region));
            append(annotations, annotation);
        }
    }
    return std::format(R"({{"info":{{}},"licenses":[],"images":[{}],"annotations":[{}],"categories":[{}]}}{})", images,
                       annotations, categories, '\n');
}

} // namespace kestrel::vision
