#include "core/vision/labels/listing.h"

#include "core/engine/run_store.h"
#include "core/io/error.h"
#include "core/io/text.h"
#include "core/vision/labels/label_file.h"
#include "core/vision/labels/video.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t mostPictures = 1'000'000;
constexpr int deepestFolder = 32;

bool hasExtension(const fs::path& file, std::initializer_list<std::string_view> extensions) {
    return std::ranges::contains(extensions, lowerCase(file.extension().string()));
}

/// Takes a number, less its leading zeros, or else one letter from the front of `text`.
std::string_view takeToken(std::string_view& text) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    std::string_view token = text.substr(0, std::max(digits, 1UZ));
    text.remove_prefix(token.size());
    token.remove_prefix(std::min(token.find_first_not_of('0'), token.size() - 1));
    return token;
}

bool naturallyLess(std::string_view first, std::string_view second) {
    const auto rank = [](std::string_view token) {
        const bool number = token.front() >= '0' && token.front() <= '9';
        return std::tuple(number ? "0" : token, token.size(), token);
    };
    // What the two share decides nothing, unless it ends within a number.
    auto shared = static_cast<std::size_t>(std::ranges::mismatch(first, second).in1 - first.begin());
    shared = first.substr(0, shared).find_last_not_of("0123456789") + 1;
    std::string_view left = first.substr(shared);
    std::string_view right = second.substr(shared);
    while (!left.empty() && !right.empty()) {
        if (const auto order = rank(takeToken(left)) <=> rank(takeToken(right)); std::is_neq(order)) {
            return std::is_lt(order);
        }
    }
    return left.empty() && right.empty() ? first < second : left.empty();
}

class Walk {
public:
    Walk(Listing& listing, int videoStep, const Context& context)
        : listing_(listing), videoStep_(videoStep), context_(context) {}

    void addFile(const fs::path& file, const std::string& key) {
        if (isImageFile(file)) {
            add({key, key.substr(0, key.rfind('/')), file});
        } else if (isVideoFile(file)) {
            // A damaged video, like a damaged image, is a picture that cannot be shown.
            const int frames = std::max(countFrames(file, context_), 1);
            for (std::int64_t frame = 0; frame < frames; frame += videoStep_) {
                add({std::format("{}/{:06}", key, frame), key, file, static_cast<int>(frame)});
            }
        }
    }

    void addFolder(const fs::path& folder, const std::string& key) {
        if (std::ranges::count(key, '/') > deepestFolder) {
            throw InputError(folder, std::format("is past the limit of {} levels of folders", deepestFolder));
        }
        if (!visited_.insert(fs::canonical(folder)).second) {
            return;
        }
        std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
        // A folder that a link also leads to keeps its own name.
        std::ranges::sort(entries, {}, [](const fs::directory_entry& entry) {
            return std::pair(entry.is_symlink(), std::string_view(entry.path().native()));
        });
        for (const fs::directory_entry& entry : entries) {
            context_.throwIfStopped();
            const std::string name = entry.path().filename().string();
            if (name.starts_with('.') || name == "lost+found") {
                continue;
            }
            if (std::error_code brokenLink; !entry.is_directory(brokenLink)) {
                addFile(entry.path(), std::format("{}/{}", key, name));
            } else if (!isRun(entry.path())) {
                addFolder(entry.path(), std::format("{}/{}", key, name));
            }
        }
    }

private:
    void add(Picture picture) {
        if (listing_.pictures.size() == mostPictures) {
            throw InputError(listing_.folder, "is past the limit of a million pictures");
        }
        listing_.pictures.push_back(std::move(picture));
    }

    Listing& listing_;
    int videoStep_;
    const Context& context_;
    std::set<fs::path> visited_;
};

fs::path plainPath(const fs::path& root) {
    const fs::path path = fs::absolute(root).lexically_normal();
    return path.has_filename() ? path : path.parent_path();
}

/// What the keys of a root's pictures begin with. A single image has the key that it would have with its folder.
std::string nameOf(const fs::path& root) {
    const bool image = isImageFile(root) && !fs::is_directory(root);
    return (image ? root.parent_path().filename() / root.filename() : root.filename()).string();
}

void checkApart(Paths roots) {
    // What lies within a folder sorts right after it.
    std::ranges::sort(roots);
    const auto outer = std::ranges::adjacent_find(
        roots, [](const fs::path& one, const fs::path& next) { return isWithin(next, one); });
    if (outer != roots.end()) {
        throw InputError(outer[1], "is already part of the data, as " + outer->string() + "; give it once");
    }
}

Listing listRoot(const fs::path& root, int videoStep, const Context& context) {
    if (!fs::exists(root)) {
        throw InputError(root, "does not exist");
    }
    const bool folder = fs::is_directory(root);
    if (!folder && isVideoFile(root) && countFrames(root, context) == 0) {
        throw InputError(root, "is not a video that can be decoded");
    }
    Listing listing{folder ? root : root.parent_path()};
    Walk walk(listing, videoStep, context);
    folder ? walk.addFolder(root, nameOf(root)) : walk.addFile(root, nameOf(root));
    if (listing.pictures.empty()) {
        throw InputError(root, "holds no image (JPEG, PNG, BMP, TIFF, WebP, PPM) and no video (MP4, AVI, MOV, MKV)");
    }
    return listing;
}

} // namespace

bool isImageFile(const fs::path& file) {
    return hasExtension(file, {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm"});
}

bool isVideoFile(const fs::path& file) {
    return hasExtension(file, {".mp4", ".m4v", ".avi", ".mov", ".mkv", ".webm", ".mpg", ".mpeg"});
}

std::vector<Listing> listPictures(const Paths& roots, int videoStep, const Context& context) {
    if (videoStep < 1) {
        throw InputError("The step between a video's pictures must be at least 1 frame.");
    }
    try {
        const auto plain = roots | std::views::transform(plainPath) | std::ranges::to<Paths>();
        checkApart(plain);
        std::vector<Listing> listings;
        std::map<fs::path, std::size_t> ofSingles;
        for (const fs::path& root : plain) {
            context.throwIfStopped();
            Listing listing = listRoot(root, videoStep, context);
            const bool single = listing.folder != root && isImageFile(root);
            const std::size_t place =
                single ? ofSingles.try_emplace(listing.folder, listings.size()).first->second : listings.size();
            if (place < listings.size()) {
                listings[place].pictures.push_back(std::move(listing.pictures.front()));
            } else {
                listings.push_back(std::move(listing));
            }
        }
        return listings;
    } catch (const fs::filesystem_error& error) {
        throw InputError(error.path1(), "cannot be read: " + error.code().message());
    }
}

fs::path rootOf(const Picture& picture) {
    fs::path root = picture.file;
    for (auto depth = std::ranges::count(picture.frame < 0 ? picture.key : picture.sequence, '/'); depth > 0; --depth) {
        root = root.parent_path();
    }
    return root;
}

bool comesBefore(const Picture& first, const Picture& second) {
    const std::size_t shared = first.sequence.size();
    return first.sequence == second.sequence
               ? naturallyLess(std::string_view(first.key).substr(shared), std::string_view(second.key).substr(shared))
               : naturallyLess(first.sequence, second.sequence);
}

} // namespace kestrel::vision
