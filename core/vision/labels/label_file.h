#pragma once

#include "core/vision/labels/labels.h"

#include <filesystem>
#include <memory>
#include <optional>

namespace kestrel::vision {

constexpr std::size_t mostClasses = 5000;
/// In one picture.
constexpr std::size_t mostRegions = 10'000;
/// Of one polygon.
constexpr std::size_t mostCorners = 100'000;

/// One picture's labels as a file holds them.
struct LabelFile {
    std::filesystem::path file;
    Labels labels{};
    /// Of the image that was labelled; empty if the file does not say.
    cv::Size size{};
    /// Whether points are fractions of the image's width and height.
    bool relative = false;
    /// The classes that its set declares, in their order; null if it declares none.
    std::shared_ptr<const std::vector<std::string>> classes{};
    /// Of an imported file: all of its set's classes, which it shares in place of its own Labels::complete.
    std::shared_ptr<const std::set<std::string>> classesOfSet{};

    /// Throws InputError past `mostRegions`.
    void add(Region region);

    /// The labels in the pixels of an image, which may be a scaled copy. Throws InputError if it has another shape.
    [[nodiscard]] Labels fittedTo(cv::Size image) const;
};

/// What a search for a picture's labels came to: a file, a problem or neither.
struct FoundLabels {
    std::optional<LabelFile> file{};
    std::string problem{};
};

/// A picture on its way into a label file. Regions lie within the image, and a box's top left corner comes first.
struct ExportedPicture {
    /// Below the output folder.
    std::filesystem::path image;
    cv::Size size;
    std::vector<Region> regions;
};

/// Why a region cannot be used; empty if it can.
std::string faultOf(const Region& region);

/// Whether `inner` is `outer` or lies below it, going by their text.
bool isWithin(const std::filesystem::path& inner, const std::filesystem::path& outer);

/// The image's path with the last folder that is named `from`, in any letter case, renamed `to`.
std::optional<std::filesystem::path> withFolderRenamed(const std::filesystem::path& image, std::string_view from,
                                                       std::string_view to);

} // namespace kestrel::vision
