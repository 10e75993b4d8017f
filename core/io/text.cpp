#include "core/io/text.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace kestrel {

namespace {

std::size_t editDistance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::ranges::iota(row, 0U);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == to[i - 1] ? 0 : 1)});
            diagonal = std::exchange(row[i], best);
        }
    }
    return row.back();
}

} // namespace

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    for (auto start = text.find_first_not_of(separators); start != std::string_view::npos;) {
        const auto end = text.find_first_of(separators, start);
        pieces.push_back(text.substr(start, end - start));
        start = text.find_first_not_of(separators, end);
    }
    return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
    return pieces | std::views::join_with(separator) | std::ranges::to<std::string>();
}

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return lower;
}

std::string nearest(std::string_view word, std::span<const std::string> candidates) {
    const auto best = std::ranges::min_element(
        candidates, {}, [&](const std::string& candidate) { return editDistance(word.substr(0, 100), candidate); });
    return best == candidates.end() ? "" : *best;
}

} // namespace kestrel
