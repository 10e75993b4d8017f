#include "core/vision/labels/coco_search.h"

#include "core/io/error.h"
#include "core/io/text.h"
#include "core/vision/labels/coco_file.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

/// How surely an entry means an image. Later members only break ties.
struct Fit {
    bool exactPath = false;
    std::ptrdiff_t sharedParts = 0;
    /// As `instances_train.json` does that of `train/1.jpg`.
    bool fileNamesFolder = false;
    /// As against the captions and key points of the same images.
    bool instances = false;

    auto operator<=>(const Fit&) const = default;
};

struct Entry {
    fs::path file;
    CocoImage image;
};

/// The COCO files that speak for a folder and all below it.
struct Shelf {
    /// By the image's file name.
    std::multimap<fs::path, Entry> entries;
    std::string problem;
};

Shelf readShelf(const fs::path& folder, const std::set<fs::path>& imageStems) {
    Shelf shelf;
    for (const fs::path& place : {folder, folder / "annotations", folder / "Annotations"}) {
        std::error_code absent;
        for (const fs::path& file : fs::directory_iterator(place, absent)) {
            // One that is named after an image is that image's own.
            if (file.extension() != ".json" || file.filename().string().starts_with('.') ||
                imageStems.contains(place / file.stem()) || !fs::is_regular_file(file, absent)) {
                continue;
            }
            try {
                for (CocoImage& image : readCoco(file)) {
                    const fs::path name = image.name.filename();
                    shelf.entries.emplace(name, Entry{file, std::move(image)});
                }
            } catch (const InputError& error) {
                shelf.problem = error.what();
            }
        }
    }
    return shelf;
}

/// Nothing if the entry means a like-named image elsewhere. `base` is the folder of its shelf.
std::optional<Fit> fitOf(const Entry& entry, const fs::path& base, const fs::path& image) {
    const fs::path& name = entry.image.name;
    const fs::path stated = (base / name).lexically_normal();
    const std::string stem = entry.file.stem().string();
    auto hints = split(stem, "_-. ");
    hints.emplace_back(stem);
    const auto backwards = [](const fs::path& path) {
        return Paths(path.begin(), path.end()) | std::views::reverse | std::ranges::to<Paths>();
    };
    const Paths parts = backwards(image);
    const auto inPath = [&](std::string_view hint) {
        return std::ranges::contains(image.parent_path().lexically_relative(base), fs::path(hint));
    };
    const Fit fit{stated == image, std::ranges::mismatch(parts, backwards(name)).in1 - parts.begin(),
                  std::ranges::any_of(hints, inPath), stem.starts_with("instances")};
    if (fit.exactPath) {
        return fit;
    }
    std::error_code absent;
    if (name.is_relative() && fs::exists(stated, absent)) {
        return std::nullopt;
    }
    // The file's name, or the path in it, may point to a folder beside one of the image's own.
    const std::string statedFolder = name.parent_path().filename().string();
    hints.resize(fit.fileNamesFolder ? 0 : hints.size());
    if (!statedFolder.empty() && fit.sharedParts == 1) {
        hints.emplace_back(statedFolder);
    }
    for (fs::path own = image.parent_path(); own != base; own = own.parent_path()) {
        const fs::path below = image.lexically_relative(own);
        const auto holdsNamesake = [&](std::string_view hint) {
            const fs::path namesake = (own.parent_path() / hint / below).lexically_normal();
            return namesake != image && fs::exists(namesake, absent);
        };
        if (std::ranges::any_of(hints, holdsNamesake)) {
            return std::nullopt;
        }
    }
    return fit;
}

struct Match {
    std::size_t picture = 0;
    const Entry* entry = nullptr;
    Fit fit;
};

/// Keeps, of the matches that share a key, those that fit best, and groups them by it.
template <class Key>
std::map<Key, std::vector<Match>> bestBy(const std::vector<Match>& matches, Key Match::* key) {
    std::map<Key, std::vector<Match>> groups;
    for (const Match& match : matches) {
        auto& best = groups[match.*key];
        if (best.empty() || match.fit > best.front().fit) {
            best = {match};
        } else if (match.fit == best.front().fit) {
            best.push_back(match);
        }
    }
    return groups;
}

/// Pairs entries and pictures that are each other's best fit.
void assign(const std::vector<Match>& matches, const Listing& listing, std::vector<FoundLabels>& found) {
    const auto byEntry = bestBy(matches, &Match::entry);
    const auto claims = byEntry | std::views::values | std::views::join | std::ranges::to<std::vector>();
    for (const auto& [picture, best] : bestBy(claims, &Match::picture)) {
        const Entry& entry = *best.front().entry;
        const auto& rivals = byEntry.at(&entry);
        const std::string name = entry.image.name.string();
        if (best.size() > 1) {
            found[picture] = {.problem = std::format("{}: labels {}, and so does another entry in {}; keep one",
                                                     entry.file.string(), name, best[1].entry->file.string())};
        } else if (rivals.size() > 1) {
            found[picture] = {.problem = std::format("{}: {} could be {} or {}; put its folder in file_name",
                                                     entry.file.string(), name, listing.pictures[rivals[0].picture].key,
                                                     listing.pictures[rivals[1].picture].key)};
        } else {
            found[picture] = entry.image.labels;
        }
    }
}

} // namespace

std::vector<FoundLabels> findCocoLabels(const Listing& listing) {
    std::set<fs::path> imageStems;
    for (const Picture& picture : listing.pictures) {
        imageStems.insert(fs::path(picture.file).replace_extension());
    }
    const fs::path top = listing.folder.parent_path().parent_path();
    std::map<fs::path, Shelf> shelves;
    std::vector<Match> matches;
    std::vector<FoundLabels> found(listing.pictures.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
        const fs::path& image = listing.pictures[i].file;
        for (fs::path folder = image; listing.pictures[i].frame < 0 && folder != top;) {
            folder = folder.parent_path();
            if (!shelves.contains(folder)) {
                shelves.emplace(folder, readShelf(folder, imageStems));
            }
            const Shelf& shelf = shelves.at(folder);
            if (!shelf.problem.empty()) {
                found[i].problem = shelf.problem;
            }
            const auto [first, last] = shelf.entries.equal_range(image.filename());
            for (const Entry& entry : std::ranges::subrange(first, last) | std::views::values) {
                if (const auto fit = fitOf(entry, folder, image)) {
                    matches.push_back({i, &entry, *fit});
                }
            }
        }
    }
    assign(matches, listing, found);
    return found;
}

} // namespace kestrel::vision
