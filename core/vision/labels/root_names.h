#pragma once

#include "core/vision/labels/listing.h"

namespace kestrel::vision {

/// Annotations are kept under the name of their picture's root, and many roots are called `images`. This remembers
/// which root a name was given to: the one at that path or, moved or copied, the one that holds the same picture.
class RootNames {
public:
    /// Throws InputError if its file in the annotations folder is damaged.
    explicit RootNames(const std::filesystem::path& annotations);

    /// Gives the keys of a root whose name is another's a name of their own, such as `images~2`.
    void distinguish(Listing& listing);
    /// Stores the name of the picture's root, unless it is stored.
    void remember(const Picture& picture);

private:
    struct Root {
        std::string name;
        std::filesystem::path path;
        /// One of its files, below `path`, and that file's fingerprint; 0 until the root is stored.
        std::filesystem::path witness{};
        std::uintmax_t fingerprint = 0;
        bool inUse = false;
    };

    std::filesystem::path file_;
    std::vector<Root> roots_;
};

} // namespace kestrel::vision
