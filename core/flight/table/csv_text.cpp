#include "core/flight/table/csv_text.h"

#include "core/io/error.h"
#include "core/io/text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <limits>

namespace kestrel::flight::csv {

namespace {

using namespace std::string_view_literals;

constexpr auto npos = std::string_view::npos;
constexpr std::size_t lineLimit = 20'000'000;
constexpr std::size_t lineLengthLimit = 1'000'000;
constexpr double missing = std::numeric_limits<double>::quiet_NaN();
constexpr auto byteOrderMark = "\uFEFF"sv;
constexpr auto noBreakSpace = "\u00A0"sv;

bool isBlank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r';
}

bool isDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

std::string_view trimmed(std::string_view text) {
    while (!text.empty() && (isBlank(text.front()) || text.starts_with(noBreakSpace))) {
        text.remove_prefix(isBlank(text.front()) ? 1 : noBreakSpace.size());
    }
    while (!text.empty() && (isBlank(text.back()) || text.ends_with(noBreakSpace))) {
        text.remove_suffix(isBlank(text.back()) ? 1 : noBreakSpace.size());
    }
    return text;
}

/// The quote that closes the one at `opening`, past doubled ones.
std::size_t closingQuote(std::string_view text, std::size_t opening) {
    std::size_t quote = text.find(text[opening], opening + 1);
    while (quote != npos && quote + 1 < text.size() && text[quote + 1] == text[opening]) {
        quote = text.find(text[opening], quote + 2);
    }
    return quote;
}

/// The length of the row that `text` begins with, which is more than a line if a quoted cell has a line break.
std::size_t rowLength(std::string_view text) {
    constexpr std::size_t longestCell = 1000;
    const auto isBorder = [&](std::size_t at) { return at >= text.size() || ",;|\t\r\n"sv.contains(text[at]); };
    std::size_t end = std::min(text.find('\n'), text.size());
    if (commentOf(text.substr(0, end))) {
        return end;
    }
    for (auto quote = text.substr(0, end).find('"'); quote != npos; quote = text.substr(0, end).find('"', quote + 1)) {
        if (quote > 0 && !isBorder(quote - 1)) {
            continue;
        }
        const auto closing = closingQuote(text.substr(0, quote + longestCell), quote);
        if (closing != npos && isBorder(closing + 1)) {
            quote = closing;
            end = closing < end ? end : std::min(text.find('\n', closing), text.size());
        }
    }
    return end;
}

/// The length of the thousands mark that `text` begins with, or 0.
std::size_t thousandsMark(std::string_view text, char decimalMark) {
    for (const auto mark : {decimalMark == '.' ? ","sv : "."sv, " "sv, "'"sv, "\u2019"sv, noBreakSpace, "\u202F"sv}) {
        if (text.starts_with(mark)) {
            return mark.size();
        }
    }
    return 0;
}

/// Reads what from_chars cannot: a decimal comma, groups of thousands and a typographic minus.
std::optional<double> readTypeset(std::string_view cell, char decimalMark) {
    std::array<char, 64> plain{};
    if (cell.size() > plain.size()) {
        return std::nullopt;
    }
    char* end = plain.data();
    const auto takeDigits = [&] {
        const auto count = static_cast<std::size_t>(std::ranges::find_if_not(cell, isDigit) - cell.begin());
        end = std::copy_n(cell.begin(), count, end);
        cell.remove_prefix(count);
        return count;
    };
    for (const auto sign : {"-"sv, "\u2212"sv, "+"sv}) {
        if (cell.starts_with(sign)) {
            *end++ = sign == "+" ? '+' : '-';
            cell.remove_prefix(sign.size());
            break;
        }
    }
    const bool leadingZero = cell.starts_with('0');
    if (const std::size_t digits = takeDigits(); digits >= 1 && digits <= 3 && !leadingZero) {
        while (const std::size_t mark = thousandsMark(cell, decimalMark)) {
            cell.remove_prefix(mark);
            if (takeDigits() != 3) {
                return std::nullopt;
            }
        }
    }
    if (cell.starts_with(decimalMark) && cell != ",") {
        *end++ = '.';
        cell.remove_prefix(1);
    } else if (cell.starts_with('.')) {
        return std::nullopt;
    }
    end = std::ranges::copy(cell, end).out;
    return parseNumber<double>({plain.data(), end});
}

bool saysMissing(std::string_view cell) {
    constexpr std::array words{""sv, "-"sv, "--"sv, "na"sv, "n/a"sv, "#n/a"sv, "<na>"sv, "null"sv, "none"sv};
    return cell.size() <= 4 && std::ranges::contains(words, lowerCase(cell));
}

} // namespace

std::vector<Line> splitLines(std::string& text, const std::filesystem::path& file, const Context& context) {
    for (auto at = text.find('\r'); at != npos;) {
        context.throwIfStopped();
        const auto next = std::min(text.find_first_not_of('\r', at), text.size());
        if (text[next] != '\n') {
            text.replace(at, next - at, next - at, '\n');
        }
        at = text.find('\r', next);
    }
    std::vector<Line> lines;
    std::uint32_t number = 1;
    for (std::size_t start = 0; start < text.size(); ++number) {
        context.throwIfStopped();
        // Files that were joined end to end each bring their byte-order mark.
        start += std::string_view(text).substr(start).starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
        const std::size_t length = rowLength(std::string_view(text).substr(start, lineLengthLimit + 1));
        if (number > lineLimit) {
            throw InputError(file, std::format("has more than the limit of {} lines; split it", lineLimit));
        }
        if (length > lineLengthLimit) {
            throw InputError(file, number, std::format("is longer than the limit of {} bytes", lineLengthLimit));
        }
        std::string_view line(&text[start], length);
        line = line.substr(0, line.find_last_not_of('\r') + 1);
        if (line.find_first_not_of(",;|\"\t ") != npos) {
            lines.push_back({line, number});
        }
        for (auto at = text.find('\n', start); at < start + length; at = text.find('\n', at)) {
            text[at] = ' ';
            ++number;
        }
        start += length + 1;
    }
    return lines;
}

std::optional<std::string_view> commentOf(std::string_view line) {
    line = line.substr(std::min(line.find_first_not_of(' '), line.size()));
    const auto unquoted = line.substr(line.starts_with('"') ? 1 : 0);
    if (!unquoted.starts_with('#') && !unquoted.starts_with('%') && !unquoted.starts_with("//")) {
        return std::nullopt;
    }
    constexpr std::array spreadsheetErrors{"#N/A"sv, "#DIV/0!"sv, "#VALUE!"sv, "#REF!"sv, "#NUM!"sv, "#NAME?"sv};
    if (std::ranges::any_of(spreadsheetErrors, [&](auto error) { return unquoted.starts_with(error); })) {
        return std::nullopt;
    }
    return line.substr(std::min(line.find_first_not_of("#%/"), line.size()));
}

void splitCells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
    cells.clear();
    const bool blanks = separator == ' ';
    line = blanks ? trimmed(line) : line;
    const auto cellEnd = [&](std::size_t from) {
        return std::min(blanks ? line.find_first_of(" \t", from) : line.find(separator, from), line.size());
    };
    for (std::size_t start = 0; start <= line.size();) {
        while (start < line.size() && isBlank(line[start]) && (blanks || line[start] != separator)) {
            ++start;
        }
        const bool quoted = start < line.size() && (line[start] == '"' || line[start] == '\'');
        const std::size_t closing = quoted ? closingQuote(line, start) : npos;
        if (closing != npos && trimmed(line.substr(closing + 1, cellEnd(closing) - closing - 1)).empty()) {
            cells.push_back(trimmed(line.substr(start + 1, closing - start - 1)));
            start = cellEnd(closing) + 1;
        } else {
            const std::size_t end = cellEnd(start);
            cells.push_back(trimmed(line.substr(start, end - start)));
            start = end + 1;
        }
    }
}

std::optional<double> readCell(std::string_view cell, char decimalMark) {
    // A spreadsheet with decimal commas may leave 1.5e-06 as it found it, and no thousands mark has an exponent.
    const bool plain = decimalMark == '.' || cell.contains('e') || cell.contains('E');
    auto number = plain ? parseNumber<double>(cell) : std::nullopt;
    number = number ? number : readTypeset(cell, decimalMark);
    if (number) {
        return std::isfinite(*number) ? *number : missing;
    }
    return saysMissing(cell) ? std::optional(missing) : std::nullopt;
}

std::optional<double> readCell(std::string_view cell) {
    return readCell(cell, '.').or_else([&] { return readCell(cell, ','); });
}

} // namespace kestrel::flight::csv
