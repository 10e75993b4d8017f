#pragma once

#include "core/engine/context.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kestrel::flight::csv {

struct Line {
    std::string_view text;
    /// Counted from 1.
    std::uint32_t number = 0;
};

/// The lines that hold more than separators and blanks. Line breaks within quotes, and carriage returns, are
/// rewritten in `text`, which the lines point into. Throws InputError past the limit on rows.
std::vector<Line> splitLines(std::string& text, const std::filesystem::path& file, const Context& context);

/// What follows the `#`, `%` or `//` of a comment line.
std::optional<std::string_view> commentOf(std::string_view line);

/// Replaces `cells` by those of the line, less padding and outer quotes. A `separator` of ' ' is any run of blanks.
void splitCells(std::string_view line, char separator, std::vector<std::string_view>& cells);

/// The cell's number under a decimal mark of '.' or ','; the other may set off thousands. NaN if the cell is empty,
/// infinite or says that it has no number, and nothing if it is text.
std::optional<double> readCell(std::string_view cell, char decimalMark);

/// As readCell, under whichever mark gives a number.
std::optional<double> readCell(std::string_view cell);

} // namespace kestrel::flight::csv
