#include "core/vision/labels/label_search.h"

#include "core/io/text.h"
#include "core/vision/labels/label_file.h"

#include <algorithm>
#include <unordered_map>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

/// The label files that could belong to the images in one folder, by their names less the extension.
using Neighbours = std::unordered_map<std::string, std::vector<std::string>>;

void addFolder(const fs::path& folder, Neighbours& neighbours, const Context& context) {
    std::error_code absent;
    for (fs::directory_iterator entry(folder, absent); entry != end(entry); entry.increment(absent)) {
        context.throwIfStopped();
        const std::string extension = lowerCase(entry->path().extension().string());
        if ((extension == ".json" || extension == ".xml" || extension == ".txt") && entry->is_regular_file(absent)) {
            neighbours[entry->path().stem().string()].push_back(entry->path().string());
        }
    }
}

Neighbours neighboursOf(const fs::path& image, const Context& context) {
    Neighbours neighbours;
    addFolder(image.parent_path(), neighbours, context);
    for (const std::string_view from : {"images", "JPEGImages"}) {
        for (const std::string_view to : {"labels", "Labels", "annotations", "Annotations"}) {
            if (const auto moved = withFolderRenamed(image, from, to)) {
                addFolder(moved->parent_path(), neighbours, context);
            }
        }
    }
    return neighbours;
}

} // namespace

std::vector<std::vector<std::string>> findLabelFiles(const Listing& listing, const Context& context) {
    std::vector<std::vector<std::string>> files(listing.pictures.size());
    Neighbours neighbours;
    for (std::size_t i = 0; i < files.size(); ++i) {
        const Picture& picture = listing.pictures[i];
        if (picture.frame >= 0) {
            continue;
        }
        if (i == 0 || picture.sequence != listing.pictures[i - 1].sequence) {
            neighbours = neighboursOf(picture.file, context);
        }
        if (const auto own = neighbours.find(picture.file.stem().string()); own != neighbours.end()) {
            files[i] = own->second;
        }
    }
    return files;
}

} // namespace kestrel::vision
