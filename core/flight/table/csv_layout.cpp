#include "core/flight/table/csv_layout.h"

#include "core/flight/table/readers.h"
#include "core/io/error.h"
#include "core/io/text.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <unordered_set>

namespace kestrel::flight::csv {

namespace {

using Cells = std::vector<std::string_view>;

/// Titles and comments may take this many lines above the header.
constexpr std::size_t longestPreamble = 2000;
constexpr std::size_t nameLimit = 1000;

bool isBracketed(std::string_view cell) {
    return (cell.starts_with('[') && cell.ends_with(']')) || (cell.starts_with('(') && cell.ends_with(')'));
}

bool isUnit(std::string_view cell) {
    static const auto units = split("s sec secs second seconds ms us usec \u00B5s \u03BCs ns hz m meter meters metre "
                                    "metres cm mm km ft rad radian radians deg degree degrees \u00B0 dps mps rpm g v a "
                                    "n nm pa hpa pwm % - 1 norm unitless",
                                    " ");
    return isBracketed(cell) || std::ranges::contains(units, lowerCase(cell.substr(0, cell.find('/'))));
}

/// The cells of a line or comment, up to the last that is not empty.
Cells filledCells(std::string_view line, char separator) {
    Cells cells;
    splitCells(commentOf(line).value_or(line), separator, cells);
    while (!cells.empty() && cells.back().empty()) {
        cells.pop_back();
    }
    return cells;
}

/// Between blanks, `x [m]` is one name.
Cells headerCells(std::string_view line, char separator) {
    Cells names;
    for (const std::string_view cell : filledCells(line, separator)) {
        if (separator == ' ' && !names.empty() && isBracketed(cell)) {
            names.back() = {names.back().begin(), cell.end()};
        } else {
            names.push_back(cell);
        }
    }
    return names;
}

/// What a row's cells hold.
struct Census {
    std::size_t width = 0;
    std::size_t numbers = 0;
    std::size_t words = 0;
    /// The digits within the numbers.
    std::size_t digits = 0;
    bool units = false;
};

Census censusOf(const Cells& cells) {
    Census census{.width = cells.size()};
    std::size_t units = 0;
    bool onlyOnes = true;
    for (const std::string_view cell : cells) {
        const auto number = readCell(cell);
        if (!number || cell == "-") {
            census.words += number ? 0 : 1;
            units += isUnit(cell) ? 1 : 0;
        } else if (!std::isnan(*number)) {
            ++census.numbers;
            census.digits += std::ranges::count_if(cell, [](char letter) { return letter >= '0' && letter <= '9'; });
            onlyOnes = onlyOnes && cell == "1";
        }
    }
    census.units = onlyOnes && 2 * units > census.words;
    return census;
}

/// The lines as they read under one separator.
struct Reading {
    char separator = ',';
    std::size_t digits = 0;
    std::size_t firstRow = 0;
    std::optional<std::size_t> header{};
    bool headerFits = false;
};

/// The median of rows from all over the file, so that a long title block does not count.
Census typicalRow(std::span<const Line> lines, char separator) {
    std::vector<Census> sample;
    std::size_t digits = 0;
    for (const Line& line : lines | std::views::reverse | std::views::stride(lines.size() / 100 + 1)) {
        const Census census = commentOf(line.text) ? Census{} : censusOf(filledCells(line.text, separator));
        if (census.numbers > 0 && census.width > 1) {
            sample.push_back(census);
            digits += census.digits;
        }
    }
    if (sample.empty()) {
        return {};
    }
    // Weighted by the numbers in each row, since rows such as `rate,100` may outnumber those of a short table.
    std::ranges::sort(sample, {}, [](const Census& census) { return std::pair(census.numbers, census.width); });
    std::size_t total = 0;
    for (const Census& census : sample) {
        total += census.numbers;
    }
    std::size_t below = 0;
    Census typical =
        *std::ranges::find_if(sample, [&](const Census& row) { return 2 * (below += row.numbers) > total; });
    typical.digits = digits;
    return typical;
}

Reading readWith(std::span<const Line> lines, char separator, const Context& context) {
    const Census typical = typicalRow(lines, separator);
    Reading reading{.separator = separator, .digits = typical.digits};
    int bestRank = 0;
    for (const Line& line : lines | std::views::take(typical.digits > 0 ? longestPreamble : 0)) {
        context.throwIfStopped();
        const bool comment = commentOf(line.text).has_value();
        const Census census = censusOf(filledCells(line.text, separator));
        if (!comment && !census.units && 2 * census.numbers > typical.numbers && census.width > 1 &&
            census.words <= std::max(census.numbers, typical.words + 1)) {
            break;
        }
        const std::size_t width = headerCells(line.text, separator).size();
        const bool names = 2 * census.words > typical.width && census.numbers < census.words;
        const bool fits = width == typical.width;
        // A header may be wider than the rows, whose last cells can be empty, but a comment so wide is prose.
        const int rank = 1 + (fits ? 4 : 0) + (width >= typical.width ? 1 : 0) + (comment ? 0 : 2);
        if (names && (fits || !comment) && rank >= bestRank && !(census.units && reading.header)) {
            bestRank = rank;
            reading.header = reading.firstRow;
            reading.headerFits = width >= typical.width;
        }
        ++reading.firstRow;
    }
    return reading;
}

/// The separators to try: that of a first line such as `sep=;`, which is then removed, or else all the usual ones.
std::string takeSeparators(std::vector<Line>& lines) {
    const std::string_view first = lines.empty() ? "" : lines.front().text;
    const auto unquoted = first.substr(first.starts_with('"') ? 1 : 0);
    if (unquoted.size() > 4 && lowerCase(unquoted.substr(0, 4)) == "sep=") {
        lines.erase(lines.begin());
        return {unquoted[4]};
    }
    return "\t;,| ";
}

std::vector<std::string> columnNames(const Cells& header, const Cells& units) {
    std::vector<std::string> names;
    for (const auto [index, cell] : std::views::enumerate(header)) {
        std::string name = cell.empty() ? std::format("column {}", index + 1) : std::string(cell);
        for (auto quote = name.find("\"\""); quote != std::string::npos; quote = name.find("\"\"", quote + 1)) {
            name.erase(quote, 1);
        }
        std::string_view unit = index < std::ssize(units) ? units[index] : "";
        unit = isBracketed(unit) ? unit.substr(1, unit.size() - 2) : unit;
        names.push_back(unit.empty() || unit == "-" || unit == "1" ? name : std::format("{} [{}]", name, unit));
    }
    return names;
}

/// The decimal mark of some cells. The first number that can be read in only one way decides: `0,5` does, `1,500`
/// does not.
class MarkFinder {
public:
    /// `pointsGroup` says that a point is as likely to set off thousands as a comma is.
    explicit MarkFinder(bool pointsGroup) : pointsGroup_(pointsGroup) {}

    /// Returns whether it is decided.
    bool see(std::string_view cell, std::uint32_t line) {
        if (mark_ || cell.find_first_of(".,") == std::string_view::npos) {
            return mark_.has_value();
        }
        const auto withPoint = readCell(cell, '.');
        const auto withComma = readCell(cell, ',');
        if (withPoint.has_value() != withComma.has_value()) {
            mark_ = withPoint ? '.' : ',';
        } else if (withPoint != withComma && !doubtful_ && (pointsGroup_ || cell.contains(','))) {
            doubtful_ = {cell, line};
        }
        return mark_.has_value();
    }

    [[nodiscard]] char mark(const std::filesystem::path& file) const {
        if (!mark_ && doubtful_) {
            const std::string_view cell = doubtful_->text;
            throw InputError(file, doubtful_->number,
                             std::format("'{}' could be {} or {}, and no other number settles it; save the file with "
                                         "commas between cells, decimal points and no thousands marks",
                                         cell, *readCell(cell, '.'), *readCell(cell, ',')));
        }
        return mark_.value_or('.');
    }

private:
    bool pointsGroup_;
    std::optional<char> mark_;
    std::optional<Line> doubtful_;
};

char findDecimalMark(const Layout& layout, const std::filesystem::path& file, const Context& context) {
    // Only where semicolons separate the cells is a point likely to set off thousands.
    MarkFinder finder(layout.separator == ';');
    Cells cells;
    for (const Line& row : layout.rows) {
        context.throwIfStopped();
        if (row.text.find_first_of(layout.separator == ',' ? ".\"'" : ".,") == std::string_view::npos) {
            continue;
        }
        splitCells(row.text, layout.separator, cells);
        if (std::ranges::any_of(cells, [&](std::string_view cell) { return finder.see(cell, row.number); })) {
            break;
        }
    }
    return finder.mark(file);
}

void requireSoundNames(const Layout& layout, const std::filesystem::path& file) {
    if (layout.names.size() > logColumnLimit) {
        throw InputError(file, layout.headerLine,
                         std::format("names more than the limit of {} columns; leave some out", logColumnLimit));
    }
    std::unordered_set<std::string_view> seen;
    for (const std::string& name : layout.names) {
        if (name.size() > nameLimit) {
            throw InputError(file, layout.headerLine,
                             std::format("the name '{:.60}…' is longer than the limit of {} bytes", name, nameLimit));
        }
        if (!seen.insert(name).second) {
            throw InputError(file, layout.headerLine, std::format("two columns are named '{:.60}'; rename one", name));
        }
    }
}

} // namespace

void settleMarksByColumn(Layout& layout, const std::filesystem::path& file, const Context& context) {
    std::vector finders(layout.names.size(), MarkFinder(true));
    Cells cells;
    for (const Line& row : layout.rows) {
        context.throwIfStopped();
        splitCells(row.text, layout.separator, cells);
        for (auto [finder, cell] : std::views::zip(finders, cells)) {
            finder.see(cell, row.number);
        }
    }
    std::ranges::transform(finders, layout.decimalMarks.begin(), [&](const MarkFinder& own) { return own.mark(file); });
}

Layout findLayout(std::vector<Line> lines, const std::filesystem::path& file, const Context& context) {
    std::vector<Reading> readings;
    for (const char separator : takeSeparators(lines)) {
        readings.push_back(readWith(lines, separator, context));
    }
    const Reading best = *std::ranges::max_element(
        readings, {}, [](const Reading& reading) { return std::pair(reading.headerFits, reading.digits); });
    if (best.digits == 0 || best.firstRow == lines.size()) {
        throw InputError(file, "has no rows of numbers in two or more columns");
    }
    if (!best.header) {
        throw InputError(file, lines[best.firstRow].number,
                         "the numbers begin with no header above them; add a line that names each column");
    }

    std::size_t body = *best.header + 1;
    const Line header = lines[*best.header];
    Cells units = filledCells(lines[body].text, best.separator);
    if (body < best.firstRow && censusOf(units).units) {
        ++body;
    } else {
        units.clear();
    }
    Layout layout{.separator = best.separator,
                  .headerLine = header.number,
                  .names = columnNames(headerCells(header.text, best.separator), units),
                  .rows = {}};
    requireSoundNames(layout, file);

    const auto preamble = lines | std::views::take(body) | std::views::transform(&Line::text) |
                          std::ranges::to<std::unordered_set<std::string_view>>();
    const std::size_t longest = std::ranges::max(preamble, {}, &std::string_view::size).size();
    std::erase_if(lines, [&](const Line& line) {
        return commentOf(line.text) || (line.text.size() <= longest && preamble.contains(line.text));
    });
    layout.rows = std::move(lines);
    layout.decimalMarks.assign(layout.names.size(), findDecimalMark(layout, file, context));
    return layout;
}

} // namespace kestrel::flight::csv
