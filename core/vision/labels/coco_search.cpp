#include "core/vision/labels/coco_search.h"

#include "core/io/error.h"
#include "core/io/text.h"
#include "core/vision/labels/coco_file.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <unordered_set>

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
    std::vector<Entry> entries;
    /// Those below it.
    std::vector<std::size_t> pictures;
    std::string problem;
};

Shelf readShelf(const fs::path& folder, const std::unordered_set<std::string>& imageStems, const Context& context) {
    Shelf shelf;
    for (const fs::path& place : {folder, folder / "annotations", folder / "Annotations"}) {
        std::error_code absent;
        for (const fs::path& file : fs::directory_iterator(place, absent)) {
            context.throwIfStopped();
            // One that is named after an image is that image's own.
            if (lowerCase(file.extension().string()) != ".json" || file.filename().string().starts_with('.') ||
                imageStems.contains((place / file.stem()).string()) || !fs::is_regular_file(file, absent)) {
                continue;
            }
            try {
                for (CocoImage& image : readCoco(file, context)) {
                    shelf.entries.push_back({file, std::move(image)});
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
    const auto parts = split(image.native(), "/");
    const auto statedParts = split(name.native(), "/");
    const auto folders = std::span(parts).first(parts.size() - 1).subspan(split(base.native(), "/").size());
    const auto inPath = [&](std::string_view hint) { return std::ranges::contains(folders, hint); };
    const Fit fit{stated == image,
                  std::mismatch(parts.rbegin(), parts.rend(), statedParts.rbegin(), statedParts.rend()).first -
                      parts.rbegin(),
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
    Entry* entry = nullptr;
    Fit fit;
};

/// Such as `1.jpg/train/`, so that paths that end alike sort together.
std::string backwards(const fs::path& path) {
    std::string text;
    for (const std::string_view part : split(path.native(), "/") | std::views::reverse) {
        text.append(part) += '/';
    }
    return text;
}

/// Tries each entry on the pictures whose paths share the longest ending with its own, and not on all of its name,
/// which every folder of video frames repeats.
void addMatches(Shelf& shelf, const fs::path& base, const Listing& listing, std::vector<Match>& matches,
                const Context& context) {
    std::map<std::string, std::size_t> pictures;
    for (const std::size_t picture : shelf.pictures) {
        pictures.emplace(backwards(listing.pictures[picture].file), picture);
    }
    for (Entry& entry : shelf.entries) {
        for (std::string ending = backwards(entry.image.name); !ending.empty();) {
            const auto first = pictures.lower_bound(ending);
            auto next = first;
            for (; next != pictures.end() && next->first.starts_with(ending); ++next) {
                context.throwIfStopped();
                if (const auto fit = fitOf(entry, base, listing.pictures[next->second].file)) {
                    matches.push_back({next->second, &entry, *fit});
                }
            }
            ending.resize(next != first ? 0 : ending.rfind('/', ending.size() - 2) + 1);
        }
    }
}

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
        Entry& entry = *best.front().entry;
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
            found[picture] = std::move(entry.image.labels);
        }
    }
}

} // namespace

std::vector<FoundLabels> findCocoLabels(const Listing& listing, const Context& context) {
    std::unordered_set<std::string> imageStems;
    for (const Picture& picture : listing.pictures) {
        imageStems.insert(picture.file.native().substr(0, picture.file.native().rfind('.')));
    }
    const fs::path top = listing.folder.parent_path().parent_path();
    std::map<fs::path, Shelf> shelves;
    std::vector<FoundLabels> found(listing.pictures.size());
    std::vector<Shelf*> above;
    for (std::size_t i = 0; i < found.size(); ++i) {
        const Picture& picture = listing.pictures[i];
        if (i == 0 || picture.sequence != listing.pictures[i - 1].sequence) {
            above.clear();
            for (fs::path folder = picture.file; picture.frame < 0 && folder != top;) {
                folder = folder.parent_path();
                if (!shelves.contains(folder)) {
                    shelves.emplace(folder, readShelf(folder, imageStems, context));
                }
                above.push_back(&shelves.at(folder));
            }
        }
        for (Shelf* shelf : above) {
            if (!shelf->problem.empty()) {
                found[i].problem = shelf->problem;
            }
            if (!shelf->entries.empty()) {
                shelf->pictures.push_back(i);
            }
        }
    }
    std::vector<Match> matches;
    for (auto& [folder, shelf] : shelves) {
        addMatches(shelf, folder, listing, matches, context);
    }
    assign(matches, listing, found);
    return found;
}

} // namespace kestrel::vision
