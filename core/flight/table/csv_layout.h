#pragma once

#include "core/flight/table/csv_text.h"

namespace kestrel::flight::csv {

/// How a file arranges its table.
struct Layout {
    char separator = ',';
    /// One for each column.
    std::string decimalMarks{};
    std::uint32_t headerLine = 0;
    /// With the units of a units row, and all different.
    std::vector<std::string> names;
    /// The lines of data: no title, header, repeat of these or comment.
    std::vector<Line> rows;
};

/// Throws InputError if the lines hold no table with a header, or one that can be read in two ways.
Layout findLayout(std::vector<Line> lines, const std::filesystem::path& file, const Context& context);

/// Gives each column the decimal mark that its own numbers show, for a file that has both. A spreadsheet saves such a
/// file when it took some columns for text. Throws InputError if a column's numbers can be read in two ways.
void settleMarksByColumn(Layout& layout, const std::filesystem::path& file, const Context& context);

} // namespace kestrel::flight::csv
