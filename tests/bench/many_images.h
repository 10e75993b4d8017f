#pragma once

#include "core/io/file.h"
#include "core/vision/labels/class_names.h"
#include "core/vision/labels/coco_file.h"
#include "core/vision/labels/dataset.h"
#include "core/vision/labels/voc.h"
#include "core/vision/labels/yolo.h"

#include <format>
#include <fstream>

namespace kestrel::test {

/// Fills `folder` with `count` hard links to copies of the source's images, which are 608×800. One in `step` is
/// labelled, in the format "yolo", "voc" or "coco".
inline void linkImages(const vision::Dataset& source, const std::filesystem::path& folder, std::size_t count,
                       std::string_view format, std::size_t step = 1) {
    namespace fs = std::filesystem;
    const Names classes = source.classes();
    const std::size_t originals = source.pictures().size();
    const auto nameOf = [](std::size_t i) { return std::format("{:06}.jpg", i); };
    fs::create_directories(folder);
    std::vector<vision::ExportedPicture> labelled;
    for (std::size_t i = 0; i < count; ++i) {
        if (i < originals) {
            fs::copy_file(source.pictures()[i].file, folder / nameOf(i));
        } else {
            fs::create_hard_link(folder / nameOf(i % originals), folder / nameOf(i));
        }
        if (i % step == 0) {
            labelled.push_back({nameOf(i), {608, 800}, source.labels(i % originals, {608, 800}).regions});
        }
    }
    if (format == "coco") {
        writeAtomically(folder / "instances.json", cocoText(labelled, classes, {}));
        return;
    }
    writeAtomically(folder / "classes.txt", vision::classesText(classes));
    const auto fileOf = [&](std::size_t i) {
        return (folder / labelled[i].image).replace_extension(format == "voc" ? ".xml" : ".txt");
    };
    for (std::size_t i = 0; i < labelled.size(); ++i) {
        if (i < originals) {
            std::ofstream(fileOf(i)) << (format == "voc" ? vocText(labelled[i]) : yoloText(labelled[i], classes));
        } else {
            fs::create_hard_link(fileOf(i % originals), fileOf(i));
        }
    }
}

} // namespace kestrel::test
