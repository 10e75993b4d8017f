#include "core/vision/labels/import.h"

#include "core/engine/parallel.h"
#include "core/io/error.h"
#include "core/vision/labels/class_names.h"
#include "core/vision/labels/coco_search.h"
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
std::vector<LabelFile> readAll(const fs::path& image, std::optional<LabelFile> coco, ClassLists& lists) {
    const auto listOf = [&](const fs::path& file) -> const ClassList& {
        const ClassList& ofLabels = lists.of(file.parent_path());
        return ofLabels.names.empty() ? lists.of(image.parent_path()) : ofLabels;
    };
    std::vector<LabelFile> files;
    const auto readNamed = [&](const std::string& extension, const auto& reader) {
        for (const fs::path& file : labelFilesOf(image, extension)) {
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
    for (const fs::path& file : labelFilesOf(image, ".txt")) {
        if (const ClassList& list = listOf(file); file != list.file) {
            files.push_back(readYolo(file, list));
        }
    }
    return files;
}

FoundLabels findLabels(const fs::path& image, FoundLabels coco, ClassLists& lists) {
    if (!coco.problem.empty()) {
        return coco;
    }
    try {
        std::vector<LabelFile> files = readAll(image, std::move(coco.file), lists);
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
    std::map<std::vector<std::string>, std::set<std::string>> sets;
    std::set<std::string> used;
    for (const LabelFile& file : files) {
        const auto [set, isNew] = sets.try_emplace(file.classes, file.classes.begin(), file.classes.end());
        if (isNew) {
            addNames(imported.classes, file.classes);
        }
        for (const Region& region : file.labels.regions) {
            set->second.insert(region.className);
            used.insert(region.className);
        }
    }
    addNames(imported.classes, {used.begin(), used.end()});
    for (LabelFile& file : files) {
        file.labels.complete = sets.at(file.classes);
    }
}

} // namespace

Import importLabels(const Listing& listing) {
    Import imported{findCocoLabels(listing)};
    ClassLists lists;
    parallelFor(listing.pictures.size(), [&](std::size_t i) {
        if (listing.pictures[i].frame < 0) {
            imported.labels[i] = findLabels(listing.pictures[i].file, std::move(imported.labels[i]), lists);
        }
    });
    completeSets(imported);
    return imported;
}

} // namespace kestrel::vision
