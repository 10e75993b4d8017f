#include "core/vision/labels/convert.h"

#include "core/engine/parallel.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/io/text.h"
#include "core/vision/labels/class_names.h"
#include "core/vision/labels/clipping.h"
#include "core/vision/labels/coco_file.h"
#include "core/vision/labels/json_file.h"
#include "core/vision/labels/labelme.h"
#include "core/vision/labels/listing.h"
#include "core/vision/labels/voc.h"
#include "core/vision/labels/yolo.h"

#include <fcntl.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <atomic>
#include <format>
#include <ranges>
#include <utility>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

/// In the order of labelFormats.
enum class LabelFormat : std::uint8_t { Yolo, Voc, Coco, LabelMe };

/// What the output does not hold.
struct Losses {
    std::atomic<int> partlyLabelled;
    std::atomic<int> proposals;
    std::atomic<int> ignored;
    std::atomic<int> reshaped;
    std::atomic<int> outside;

    [[nodiscard]] std::vector<std::string> remarks() const {
        std::vector<std::string> lines;
        const auto remark = [&](int count, std::string_view text) {
            if (count > 0) {
                lines.push_back(std::format("{}: {}.", text, count));
            }
        };
        remark(partlyLabelled, "Pictures that were labelled for only some classes, and now count for all");
        remark(proposals, "Pictures whose accepted proposals are no longer told from other labels");
        remark(ignored, "Ignored regions that were left out");
        remark(reshaped, "Regions that were written as a box or a polygon in place of their own shape");
        remark(outside, "Regions that were left out for covering nothing of their image");
        return lines;
    }
};

/// An output folder that is put back as it was unless it is kept.
class OutputFolder {
public:
    explicit OutputFolder(const fs::path& folder) : folder_(fs::absolute(folder)) {
        for (fs::path above = folder_; !fs::exists(above); above = above.parent_path()) {
            made_.push_back(above);
        }
        createEmptyFolder(folder);
    }
    OutputFolder(const OutputFolder&) = delete;
    OutputFolder& operator=(const OutputFolder&) = delete;
    ~OutputFolder() {
        std::error_code ignored;
        for (const fs::path& entry : written_) {
            fs::remove_all(entry, ignored);
        }
        for (const fs::path& folder : made_) {
            fs::remove(folder, ignored);
        }
    }

    /// From any thread.
    void write(const fs::path& name, std::string_view bytes) {
        {
            const std::scoped_lock lock(mutex_);
            written_.insert(folder_ / *name.begin());
            fs::create_directories(folder_ / name.parent_path());
        }
        // Whole or absent, but not flushed: waiting for the disk at every file would take most of the time.
        const fs::path file = folder_ / name;
        const fs::path partial = file.parent_path() / std::format(".{}.partial", begun_++);
        try {
            FileHandle(partial, O_WRONLY | O_CREAT | O_EXCL).write(bytes);
            fs::rename(partial, file);
        } catch (const std::system_error& error) {
            std::error_code ignored;
            fs::remove(partial, ignored);
            throw std::system_error(error.code(), file.string() + ": cannot be written");
        }
    }

    void keep() {
        written_.clear();
        made_.clear();
    }

private:
    fs::path folder_;
    Paths made_;
    std::atomic<std::size_t> begun_ = 0;
    std::mutex mutex_;
    std::set<fs::path> written_;
};

/// The nearest that the format holds.
Region reshaped(Region region, LabelFormat format) {
    const bool ellipse = region.shape == Shape::Ellipse;
    if (format == LabelFormat::Voc || (ellipse && format == LabelFormat::Yolo)) {
        const cv::Rect2d box = region.bounds();
        return {region.className, Shape::Box, {box.tl(), box.br()}, region.ignore};
    }
    if (ellipse && !(format == LabelFormat::LabelMe && isCircle(region))) {
        return {region.className, Shape::Polygon, region.outline(), region.ignore};
    }
    return region;
}

std::vector<Region> exportedRegions(const Example& example, LabelFormat format, Losses& losses) {
    std::vector<Region> regions;
    for (const Region& region : example.labels.regions) {
        if (region.ignore && format == LabelFormat::Yolo) {
            ++losses.ignored;
        } else if (const auto part = clipped(reshaped(region, format), example.image.size())) {
            losses.reshaped += part->shape != region.shape ? 1 : 0;
            regions.push_back(*part);
        } else {
            ++losses.outside;
        }
    }
    return regions;
}

/// Throws InputError at the first picture whose labels are faulty.
std::vector<std::size_t> labelledPictures(const Dataset& dataset) {
    std::vector<std::size_t> labelled;
    for (std::size_t i = 0; i < dataset.pictures().size(); ++i) {
        const LabelSummary summary = dataset.summary(i);
        if (!summary.problem.empty()) {
            throw InputError(summary.problem);
        }
        if (summary.labelled()) {
            labelled.push_back(i);
        }
    }
    if (labelled.empty()) {
        throw InputError("None of the pictures is labelled, so there is nothing to convert.");
    }
    return labelled;
}

/// Where each picture goes, less its extension: its key, without the name of a lone root. No two are alike, since
/// `a.jpg` and `a.png` would share a label file.
Paths outputStems(const Dataset& dataset, std::span<const std::size_t> chosen, LabelFormat format) {
    const std::string& first = dataset.pictures().front().key;
    const std::string root = first.substr(0, first.find('/') + 1);
    const bool lone =
        std::ranges::all_of(dataset.pictures(), [&](const Picture& picture) { return picture.key.starts_with(root); });
    std::set<fs::path> taken{"classes"};
    Paths stems;
    for (const std::size_t index : chosen) {
        const Picture& picture = dataset.pictures()[index];
        if (!isUtf8(picture.key)) {
            throw InputError(picture.file, "has a path that is not UTF-8, which label files cannot hold; rename it");
        }
        fs::path stem = fs::path(picture.key.substr(lone ? root.size() : 0)).relative_path().replace_extension();
        if (format == LabelFormat::Yolo && !withFolderRenamed(stem, "images", "labels")) {
            stem = "images" / stem;
        }
        fs::path free = stem;
        for (int copy = 2; !taken.insert(free).second; ++copy) {
            free = std::format("{}-{}", stem.string(), copy);
        }
        stems.push_back(free);
    }
    return stems;
}

/// Whether the next listing of the picture's root would take in `folder`.
bool sharesRoot(const Picture& picture, const fs::path& folder) {
    const fs::path root = rootOf(picture);
    return !root.empty() && isWithin(fs::absolute(folder).lexically_normal(), root);
}

/// Whether the file could hold an orientation: it is a TIFF, or names EXIF as JPEG, PNG or WebP do.
bool mayBeTurned(std::string_view bytes) {
    return bytes.starts_with("II") || bytes.starts_with("MM") || bytes.contains("Exif") || bytes.contains("eXIf") ||
           bytes.contains("EXIF");
}

/// Copies an image file, unless its EXIF orientation turns it, since other tools disagree on whether to apply that.
/// Returns its name.
fs::path writeImage(const Picture& picture, const cv::Mat3b& rgb, const std::string& stem, OutputFolder& out) {
    const auto upright = [&] {
        cv::Mat3b bgr;
        cv::cvtColor(rgb, bgr, cv::COLOR_RGB2BGR);
        return bgr;
    };
    const auto isUpright = [&] {
        const cv::Mat stored = readImage(picture.file, cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION);
        return stored.size() == rgb.size() && cv::norm(stored, upright(), cv::NORM_INF) == 0;
    };
    if (picture.frame < 0) {
        if (const std::string bytes = readFile(picture.file, 256 * mebibyte); !mayBeTurned(bytes) || isUpright()) {
            std::string name = stem + picture.file.extension().string();
            out.write(name, bytes);
            return name;
        }
    }
    std::vector<std::uint8_t> png;
    cv::imencode(".png", upright(), png);
    out.write(stem + ".png", {reinterpret_cast<const char*>(png.data()), png.size()});
    return stem + ".png";
}

void writeLabels(std::span<const ExportedPicture> pictures, const std::vector<std::string>& classes, LabelFormat format,
                 OutputFolder& out, const Context& context) {
    if (format == LabelFormat::Coco) {
        out.write("annotations/instances.json", cocoText(pictures, classes, context));
        return;
    }
    out.write("classes.txt", classesText(classes));
    if (format == LabelFormat::Yolo) {
        out.write("data.yaml", classesYaml(classes));
    }
    parallelFor(pictures.size(), [&](std::size_t i) {
        context.throwIfStopped();
        fs::path file = pictures[i].image;
        if (format == LabelFormat::Yolo) {
            out.write(withFolderRenamed(file, "images", "labels").value().replace_extension(".txt"),
                      yoloText(pictures[i], classes));
        } else if (format == LabelFormat::Voc) {
            out.write(file.replace_extension(".xml"), vocText(pictures[i]));
        } else {
            out.write(file.replace_extension(".json"), labelMeText(pictures[i]));
        }
    });
}

} // namespace

std::vector<std::string> labelFormats() {
    return {"yolo", "voc", "coco", "labelme"};
}

Report convertLabels(const Dataset& dataset, const std::string& format, const fs::path& out, const Context& context) {
    const std::vector<std::string> formats = labelFormats();
    const auto named = std::ranges::find(formats, lowerCase(format));
    if (named == formats.end()) {
        throw InputError(std::format("There is no label format '{}'; choose from {}.", format, join(formats, ", ")));
    }
    const auto target = static_cast<LabelFormat>(named - formats.begin());
    const std::vector<std::string> classes = dataset.classes();
    const std::vector<std::size_t> chosen = labelledPictures(dataset);
    const Paths stems = outputStems(dataset, chosen, target);

    OutputFolder folder(out);
    Losses losses;
    std::vector<ExportedPicture> exported(chosen.size());
    const auto exportPictures = [&](std::size_t first, std::size_t last, std::span<double> regionCounts) {
        for (std::size_t i = first; i < last; ++i) {
            context.throwIfStopped();
            const Example example = dataset.example(chosen[i]);
            exported[i] = {writeImage(dataset.pictures()[chosen[i]], example.image, stems[i].string(), folder),
                           example.image.size(), exportedRegions(example, target, losses)};
            losses.partlyLabelled += example.labels.complete.size() < classes.size() ? 1 : 0;
            losses.proposals += example.labels.accepted.empty() ? 0 : 1;
            regionCounts[i - first] = static_cast<double>(exported[i].regions.size());
        }
    };
    const auto regionCounts = evaluateInBlocks({"Converting", chosen.size(), 8}, exportPictures, context);
    writeLabels(exported, classes, target, folder, context);
    folder.keep();

    Report report{{"out", out.string()},
                  {"format", *named},
                  {"images", chosen.size()},
                  {"unlabelled", dataset.pictures().size() - chosen.size()},
                  {"regions", std::llround(std::ranges::fold_left(regionCounts, 0.0, std::plus()))},
                  {"classes", classes}};
    std::vector<std::string> remarks = losses.remarks();
    auto sequences = dataset.pictures() |
                     std::views::chunk_by([](const Picture& a, const Picture& b) { return a.sequence == b.sequence; });
    if (std::ranges::any_of(sequences, [&](const auto& sequence) { return sharesRoot(sequence.front(), out); })) {
        remarks.emplace_back("The output lies inside the data; move it out, or each picture will be there twice.");
    }
    if (!remarks.empty()) {
        report["message"] = join(remarks, " ");
    }
    return report;
}

} // namespace kestrel::vision
