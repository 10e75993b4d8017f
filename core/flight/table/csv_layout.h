#pragma once

#include "core/flight/table/csv_text.h"

namespace kestrel::flight::csv {

/// How a file arranges its table.
struct Layout {
    char separator = ',';
    char decimalMark = '.';
    /// Where the decimal mark was first seen.
    std::uint32_t decimalMarkLine = 0;
    std::uint32_t headerLine = 0;
    /// With the units of a units row, and all different.
    std::vector<std::string> names;
    /// The lines of data: no title, header, repeat of these or comment.
    std::vector<Line> rows;
};

/// Throws InputError if the lines hold no table with a header, or one that can be read in two ways.
Layout findLayout(std::vector<Line> lines, const std::filesystem::path& file);

} // namespace kestrel::flight::csv
