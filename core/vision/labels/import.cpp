#include "core/vision/labels/import.h"

#include "core/engine/parallel.h"
#include "core/io/error.h"
#include "core/io/text.h"
#include "core/vision/labels/class_names.h"
#include "core/vision/labels/coco_search.h"
#include "core/vision/labels/label_search.h"
#include "core/vision/labels/labelme.h"
#include "core/vision/labels/voc.h"
#include "core/vision/labels/yolo.h"

#include <algorithm>
#include <ranges>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

/// Whether one could be a conversion of the other. Converters round to whole pixels and differ on VOC's first pixel.
bool agree(const LabelFile& first, const LabelFile& second) {
    const cv::Size stated = first.size.empty() ? second.size : first.size;
    const cv::Size size = stated.empty() ? cv::Size(1000, 1000) : stated;
    const auto counted = [&](const LabelFile& file) {
        std::vector<Region> regions = file.fittedTo(size).regions;
        std::erase_if(regions, [](const Region& region) { return region.ignore; });
        return regions;
    };
    const auto alike = [](const Region& one, const Region& other) {
        const cv::Rect2d a = one.bounds();
        const cv::Rect2d b = other.bounds();
        return one.className == other.className && cv::norm(a.tl() - b.tl()) <= 3 && cv::norm(a.br() - b.br()) <= 3;
    };
    return std::ranges::is_permutation(counted(first), counted(second), alike);
}

/// The formats that hold more come first.
std::vector<LabelFile> readAll(const fs::path& image, std::span<const std::string> named, std::optional<LabelFile> coco,
                               ClassLists& lists) {
    const auto listOf = [&](const fs::path& file) -> const ClassList& {
        const ClassList& ofLabels = lists.of(file.parent_path());
        return ofLabels.names || ofLabels.poseNumbers > 0 ? ofLabels : lists.of(image.parent_path());
    };
    const auto withExtension = [&](std::string_view extension) {
        Paths files;
        std::ranges::copy_if(named, std::back_inserter(files),
                             [&](const std::string& file) { return lowerCase(file).ends_with(extension); });
        return files;
    };
    std::vector<LabelFile> files;
    const auto readNamed = [&](const std::string& extension, const auto& reader) {
        for (const fs::path& file : withExtension(extension)) {
            if (std::optional<LabelFile> read = reader(file)) {
                read->classes = listOf(file).names;
                files.push_back(std::move(*read));
            }
        }
    };
    readNamed(".json", readLabelMe);
    if (coco) {
        files.push_back(std::move(*coco));
    }
    readNamed(".xml", readVoc);
    for (const fs::path& file : withExtension(".txt")) {
        if (const ClassList& list = listOf(file); file != list.file) {
            files.push_back(readYolo(file, list));
        }
    }
    return files;
}

FoundLabels findLabels(const fs::path& image, std::span<const std::string> named, FoundLabels coco, ClassLists& lists) {
    if (!coco.problem.empty()) {
        return coco;
    }
    try {
        std::vector<LabelFile> files = readAll(image, named, std::move(coco.file), lists);
        for (const LabelFile& other : files | std::views::drop(1)) {
            if (!agree(files.front(), other)) {
                throw InputError(other.file, "labels " + image.filename().string() + " otherwise than " +
                                                 files.front().file.string() + " does; move one of them away");
            }
        }
        return files.empty() ? FoundLabels{} : FoundLabels{std::move(files.front())};
    } catch (const InputError& error) {
        return {.problem = error.what()};
    }
}

/// A set is the files that declare the same classes, or none. It has those, and any other that its files use.
void completeSets(Import& imported) {
    auto files = imported.labels | std::views::filter([](const FoundLabels& found) { return found.file.has_value(); }) |
                 std::views::transform([](FoundLabels& found) -> LabelFile& { return *found.file; });
    using Classes = std::shared_ptr<std::set<std::string>>;
    std::map<Names, Classes> sets;
    // Most files share one list, which need not be compared name by name.
    std::map<const Names*, Classes> byList;
    std::set<std::string> used;
    for (LabelFile& file : files) {
        Classes& set = byList[file.classes.get()];
        if (!set) {
            const Names declared = file.classes ? *file.classes : Names();
            set = sets.try_emplace(declared, std::make_shared<std::set<std::string>>(std::from_range, declared))
                      .first->second;
            addNames(imported.classes, declared);
        }
        for (const Region& region : file.labels.regions) {
            set->insert(region.className);
            used.insert(region.className);
        }
        file.classesOfSet = set;
    }
    addNames(imported.classes, {used.begin(), used.end()});
}

} // namespace

Import importLabels(const Listing& listing, const Context& context) {
    Import imported{findCocoLabels(listing, context)};
    const auto named = findLabelFiles(listing, context);
    ClassLists lists;
    const auto read = [&](std::size_t first, std::size_t last, std::span<double>) {
        for (std::size_t i = first; i < last; ++i) {
            if (!named[i].empty()) {
                imported.labels[i] =
                    findLabels(listing.pictures[i].file, named[i], std::move(imported.labels[i]), lists);
            }
        }
    };
    evaluateInBlocks({"reading labels", named.size(), 32, 0}, read, context);
    completeSets(imported);
    return imported;
}

} // namespace kestrel::vision
