#pragma once

#include "core/engine/settings.h"

namespace kestrel::navigation {

/// One entry of a Names setting: an optional word, then numbers, apart by spaces, commas or colons.
struct Entry {
    /// `index` counts from 0. Throws InputError if anything but the first piece is no finite number, or if a comma
    /// could be a decimal one.
    Entry(std::string_view settingName, std::size_t index, std::string_view text);

    /// Throws InputError, naming setting and entry, unless `condition` holds.
    void require(bool condition, std::string_view expectation) const;

    /// In lower case.
    std::string word;
    std::vector<double> numbers;

private:
    std::string place_;
};

} // namespace kestrel::navigation
