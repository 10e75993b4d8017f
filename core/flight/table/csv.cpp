#include "core/engine/parallel.h"
#include "core/flight/table/csv_layout.h"
#include "core/flight/table/readers.h"
#include "core/io/error.h"
#include "core/io/text.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

namespace kestrel::flight {

namespace {

using namespace csv;

constexpr std::size_t rowsPerChunk = 1024;

/// What some rows hold in one column.
struct Tally {
    std::size_t numbers = 0;
    std::size_t words = 0;
    /// The first cell that could not be read.
    std::optional<Line> stray;
};

struct Chunk {
    std::vector<Tally> tallies;
    /// The first row with too few or too many cells.
    std::optional<Line> ragged;
};

/// Whether the row has a cell for each name, and nothing but empty ones after them.
bool fits(std::span<const std::string_view> cells, const Layout& layout) {
    return cells.size() >= layout.names.size() &&
           std::ranges::all_of(cells.subspan(layout.names.size()), &std::string_view::empty);
}

/// Whether writing stopped within the last row. `terminated` says that a line break follows it.
bool endsCutOff(const Layout& layout, bool terminated) {
    const std::size_t width = layout.names.size();
    std::vector<std::string_view> cells;
    const char mark = layout.decimalMarks.back();
    std::vector<std::string_view> above;
    for (const Line& row : layout.rows | std::views::reverse | std::views::drop(1) | std::views::take(100)) {
        splitCells(row.text, layout.separator, cells);
        above.push_back(cells.size() < width ? "" : cells[width - 1]);
    }
    splitCells(layout.rows.back().text, layout.separator, cells);
    if (above.empty() || cells.size() < width) {
        return !above.empty();
    }
    const auto isNumber = [&](std::string_view cell) { return std::isfinite(readCell(cell, mark).value_or(NAN)); };
    if (terminated || cells.size() > width || !std::ranges::all_of(above, isNumber)) {
        return false;
    }
    const std::string_view last = cells.back();
    if (last.empty() || last == "-" || !readCell(last, mark)) {
        return true;
    }
    // A column that pads its decimals with zeros shows when its last number lacks some.
    const auto decimals = [&](std::string_view cell) { return cell.size() - std::min(cell.find(mark), cell.size()); };
    const std::size_t usual = decimals(above.front());
    return isNumber(last) && usual > 2 && decimals(last) < usual &&
           std::ranges::all_of(
               above, [&](auto cell) { return decimals(cell) == usual; }) &&
           std::ranges::any_of(above, [](auto cell) { return cell.ends_with('0'); });
}

Chunk readChunk(const Layout& layout, std::size_t first, std::vector<Column>& columns) {
    Chunk chunk{std::vector<Tally>(columns.size()), std::nullopt};
    std::vector<std::string_view> cells;
    for (std::size_t row = first; row < std::min(first + rowsPerChunk, layout.rows.size()); ++row) {
        const Line& line = layout.rows[row];
        splitCells(line.text, layout.separator, cells);
        if (!fits(cells, layout)) {
            chunk.ragged = line;
            break;
        }
        for (auto [cell, mark, column, tally] : std::views::zip(cells, layout.decimalMarks, columns, chunk.tallies)) {
            if (const auto number = readCell(cell, mark)) {
                column.values[row] = *number;
                tally.numbers += std::isnan(*number) ? 0 : 1;
            } else {
                ++(readCell(cell) ? tally.numbers : tally.words);
                tally.stray = tally.stray.value_or(Line{cell, line.number});
            }
        }
    }
    return chunk;
}

[[noreturn]] void refuseRagged(const Line& row, const Layout& layout, const std::filesystem::path& file) {
    std::vector<std::string_view> cells;
    splitCells(row.text, layout.separator, cells);
    const bool commas = layout.separator == ',' && cells.size() > layout.names.size();
    throw InputError(file, row.number,
                     std::format("has {} cells, but the header on line {} names {} columns{}", cells.size(),
                                 layout.headerLine, layout.names.size(),
                                 commas ? "; a comma within a cell needs quotes around that cell" : ""));
}

[[noreturn]] void refuseStray(const Line& cell, const std::string& column, const std::filesystem::path& file) {
    const std::string_view cause = readCell(cell.text)
                                       ? "has another decimal mark than the numbers above it; use one throughout"
                                       : "is not a number; correct it, or leave the cell empty";
    throw InputError(file, cell.number, std::format("'{:.40}' in column '{:.60}' {}", cell.text, column, cause));
}

/// Before any memory is set aside for the cells that the header promises.
void requireRoom(const Layout& layout, const std::filesystem::path& file) {
    const auto tooShort = [&](const Line& row) { return row.text.size() + 1 < layout.names.size(); };
    if (const auto row = std::ranges::find_if(layout.rows, tooShort); row != layout.rows.end()) {
        refuseRagged(*row, layout, file);
    }
    if (layout.rows.size() * layout.names.size() > logNumberLimit) {
        throw InputError(
            file, std::format("has more than the limit of {} cells; split it, or leave out columns", logNumberLimit));
    }
}

/// Fills the columns, and returns what each holds.
std::vector<Tally> readCells(const Layout& layout, std::vector<Column>& columns, const std::filesystem::path& file,
                             const Context& context) {
    std::vector<Chunk> chunks((layout.rows.size() + rowsPerChunk - 1) / rowsPerChunk);
    parallelFor(chunks.size(), [&](std::size_t index) {
        context.throwIfStopped();
        chunks[index] = readChunk(layout, index * rowsPerChunk, columns);
    });
    std::vector<Tally> totals(columns.size());
    for (const Chunk& chunk : chunks) {
        if (chunk.ragged) {
            refuseRagged(*chunk.ragged, layout, file);
        }
        for (auto [total, tally] : std::views::zip(totals, chunk.tallies)) {
            total = {total.numbers + tally.numbers, total.words + tally.words, total.stray ? total.stray : tally.stray};
        }
    }
    return totals;
}

Topic readRows(Layout layout, const std::filesystem::path& file, std::vector<std::string>& remarks,
               const Context& context) {
    requireRoom(layout, file);
    std::vector<Column> columns(layout.names.size());
    parallelFor(columns.size(), [&](std::size_t index) {
        context.throwIfStopped();
        columns[index] = {layout.names[index], std::vector<double>(layout.rows.size())};
    });
    std::vector<Tally> totals = readCells(layout, columns, file, context);
    const auto hasOtherMark = [](const Tally& total) { return total.words == 0 && total.stray; };
    if (std::ranges::any_of(totals, hasOtherMark)) {
        settleMarksByColumn(layout, file, context);
        totals = readCells(layout, columns, file, context);
    }

    Topic topic;
    std::vector<std::string> text;
    for (std::size_t index = 0; index < columns.size(); ++index) {
        const Tally& total = totals[index];
        if (total.words > total.numbers) {
            text.push_back(std::format("'{:.60}' (line {}: '{:.40}')", columns[index].name, total.stray->number,
                                       total.stray->text));
        } else if (total.stray) {
            refuseStray(*total.stray, columns[index].name, file);
        } else {
            topic.columns.push_back(std::move(columns[index]));
        }
    }
    if (topic.columns.empty()) {
        throw InputError(file, layout.headerLine, "no column under this header holds numbers");
    }
    if (!text.empty()) {
        remarks.push_back(std::format("Columns of text are left out: {}.", join(text, ", ")));
    }
    topic.lines = layout.rows | std::views::transform(&Line::number) | std::ranges::to<std::vector>();
    return topic;
}

} // namespace

LogTable readCsv(std::string text, const std::filesystem::path& file, const Context& context) {
    // A power cut leaves zeros after the last write, and DOS programs end a file with Ctrl+Z.
    text.resize(text.find_last_not_of(std::string_view("\0\x1A", 2)) + 1);
    if (std::string_view(text).substr(0, 256).contains('\0')) {
        throw InputError(file, "is not UTF-8 text; save it as CSV in UTF-8");
    }
    Layout layout = findLayout(splitLines(text, file, context), file, context);
    if (layout.rows.empty()) {
        throw InputError(file, layout.headerLine, "has no rows of numbers under this header");
    }

    LogTable table{file, LogKind::Csv, {}};
    const std::string_view lastRow = layout.rows.back().text;
    if (endsCutOff(layout, std::to_address(lastRow.end()) != std::to_address(text.end()))) {
        table.remarks.push_back(
            std::format("The last line, {}, is cut off and is left out.", layout.rows.back().number));
        layout.rows.pop_back();
    }
    table.topics.push_back(readRows(std::move(layout), file, table.remarks, context));
    return table;
}

} // namespace kestrel::flight
