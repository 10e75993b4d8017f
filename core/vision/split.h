#pragma once

#include "core/vision/labels/dataset.h"

namespace kestrel::vision {

struct Recognizer;

enum class Role : std::uint8_t {
    Training,
    HeldOut,
    /// Next in time to a held-out picture, and so used for neither.
    Gap,
};

/// One for each picture, by the `holdout.*` settings. Labels have no say in it, so it stays put as they arrive.
std::vector<Role> splitOf(const std::vector<Picture>& pictures, const Settings& settings);

/// The held-out pictures, less any that the recognizer learnt from before pictures were added or the settings changed.
std::vector<std::size_t> unseenBy(const Recognizer& recognizer, const std::vector<Picture>& pictures,
                                  const std::vector<Role>& roles);

} // namespace kestrel::vision
