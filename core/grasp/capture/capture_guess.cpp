#include "core/grasp/capture/capture_files.h"
#include "core/io/text.h"

#include <algorithm>

namespace kestrel::grasp {

namespace fs = std::filesystem;

namespace {

using Role = fs::path CaptureFiles::*;

std::optional<Role> roleOf(const fs::path& file) {
    const std::string name = lowerCase(file.stem().string());
    const std::string extension = lowerCase(file.extension().string());
    const auto is = [&](std::initializer_list<std::string_view> extensions) {
        return std::ranges::contains(extensions, extension);
    };
    if (is({".pcd", ".ply"})) {
        return &CaptureFiles::cloud;
    }
    if (is({".exr", ".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp"}) && !name.contains("mask")) {
        return name.contains("depth") || is({".exr"}) ? &CaptureFiles::depth : &CaptureFiles::color;
    }
    if (is({".txt", ".csv", ".yaml", ".yml", ".json", ".xml"}) && name != "project" && name != "run" &&
        name != "about" && name != "readme" && name != "license") {
        return name.contains("pose") ? &CaptureFiles::pose : &CaptureFiles::camera;
    }
    return std::nullopt;
}

/// How many of the words and numbers of one name are in the other.
std::ptrdiff_t likeness(const fs::path& first, const fs::path& second) {
    const std::string one = lowerCase(first.stem().string());
    const std::string other = lowerCase(second.stem().string());
    const auto words = split(other, " ._-");
    return std::ranges::count_if(split(one, " ._-"),
                                 [&](std::string_view word) { return std::ranges::contains(words, word); });
}

} // namespace

bool showsCapture(const fs::path& file) {
    const auto role = roleOf(file);
    return role == &CaptureFiles::cloud || role == &CaptureFiles::depth || role == &CaptureFiles::color;
}

CaptureFiles guessCaptureFiles(std::span<const fs::path> picked) {
    CaptureFiles files;
    for (const fs::path& file : picked) {
        if (const auto role = roleOf(file); role && (files.**role).empty()) {
            files.** role = file;
        }
    }
    const fs::path known = files.color.empty() ? files.depth : files.color;
    if (!files.cloud.empty()) {
        return {.camera = files.camera, .cloud = files.cloud, .pose = files.pose};
    }
    if (known.empty()) {
        return files;
    }
    std::error_code unreadable;
    const std::vector<fs::path> neighbours(fs::directory_iterator(fs::absolute(known).parent_path(), unreadable), {});
    for (const Role role : {&CaptureFiles::color, &CaptureFiles::depth, &CaptureFiles::camera, &CaptureFiles::pose}) {
        if (!(files.*role).empty()) {
            continue;
        }
        // A pose belongs to one picture, so its name must show that; the other files need only be the likeliest.
        std::ptrdiff_t best = role == &CaptureFiles::pose ? 0 : -1;
        for (const fs::path& file : neighbours) {
            if (roleOf(file) != role) {
                continue;
            }
            if (const auto score = likeness(file, known); score >= best) {
                files.*role = score > best ? file : fs::path();
                best = score;
            }
        }
    }
    return files;
}

} // namespace kestrel::grasp
