#include "core/vision/labels/root_names.h"

#include "core/io/file.h"
#include "core/vision/labels/json_file.h"

#include <algorithm>
#include <format>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

constexpr Format rootsFormat{"roots"};
constexpr std::size_t mostRoots = 10'000;

std::string nameIn(const std::string& key) {
    return key.substr(0, key.find('/'));
}

/// Of a file's size and, unless it is long as a video is, its checksum; 1 if there is none.
std::uintmax_t fingerprintOf(const fs::path& file) {
    constexpr std::uintmax_t longest = 64 * mebibyte;
    if (std::error_code absent; !fs::is_regular_file(file, absent)) {
        return 1;
    }
    const std::uintmax_t size = fs::file_size(file);
    return 2 + size + (size <= longest ? checksum(readFile(file, longest)) : 0);
}

} // namespace

RootNames::RootNames(const fs::path& annotations) : file_(annotations.empty() ? "" : annotations / "roots.json") {
    if (const auto document = file_.empty() ? std::nullopt : readDocument(file_, rootsFormat)) {
        readingJson(file_, "roots", [&] {
            for (const Json& root : listAt(*document, "roots")) {
                roots_.push_back({root.at("name").get<std::string>(), root.at("path").get<std::string>(),
                                  root.at("witness").get<std::string>(), root.at("fingerprint").get<std::uintmax_t>()});
                // Names become folders, of annotations and of converted pictures.
                if (const std::string& name = roots_.back().name;
                    name == "." || name == ".." || name.contains('/') || name.contains('\0')) {
                    throw InputError(
                        file_, std::format("root {} needs the name of one folder, and not a path", roots_.size()));
                }
                if (roots_.size() > mostRoots) {
                    throw InputError(file_, std::format("is past the limit of {} roots", mostRoots));
                }
            }
        });
    }
}

void RootNames::distinguish(Listing& listing) {
    const fs::path path = rootOf(listing.pictures.front());
    const std::string plain = nameIn(listing.pictures.front().key);
    auto root = std::ranges::find(roots_, path, &Root::path);
    if (root == roots_.end()) {
        root = std::ranges::find_if(roots_, [&](const Root& known) {
            return !known.inUse &&
                   fingerprintOf(known.witness == "." ? path : path / known.witness) == known.fingerprint;
        });
    }
    if (root == roots_.end()) {
        std::string name = plain;
        for (int number = 2; std::ranges::contains(roots_, name, &Root::name); ++number) {
            name = std::format("{}~{}", plain, number);
        }
        root = roots_.insert(root, {name, path});
    }
    root->path = path;
    root->inUse = true;
    for (Picture& picture : listing.pictures) {
        picture.key.replace(0, plain.size(), root->name);
        picture.sequence.replace(0, plain.size(), root->name);
    }
}

void RootNames::remember(const Picture& picture) {
    std::vector<Root> roots = roots_;
    const auto root = std::ranges::find(roots, nameIn(picture.key), &Root::name);
    if (file_.empty() || root == roots.end() || root->fingerprint > 0) {
        return;
    }
    if (!isUtf8(picture.file.string())) {
        throw InputError(picture.file, "has a path that is not UTF-8, which annotations cannot hold; rename it");
    }
    root->witness = picture.file.lexically_relative(root->path);
    root->fingerprint = fingerprintOf(picture.file);
    Json document = newDocument(rootsFormat);
    for (const Root& known : roots) {
        if (known.fingerprint > 0) {
            document["roots"].push_back({{"name", known.name},
                                         {"path", known.path.string()},
                                         {"witness", known.witness.string()},
                                         {"fingerprint", known.fingerprint}});
        }
    }
    writeDocument(file_.parent_path(), file_, document);
    roots_ = std::move(roots);
}

} // namespace kestrel::vision
