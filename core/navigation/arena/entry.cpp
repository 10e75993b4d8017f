#include "core/navigation/arena/entry.h"

#include "core/io/error.h"
#include "core/io/text.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace kestrel::navigation {

Entry::Entry(std::string_view settingName, std::size_t index, std::string_view text)
    : place_(std::format("{}, entry {} ('{:.80}')", settingName, index + 1, text)) {
    for (std::string_view piece : split(text, " \t:")) {
        piece.remove_suffix(piece.ends_with(',') ? 1 : 0);
        std::string pointed(piece);
        std::ranges::replace(pointed, ',', '.');
        require(
            pointed == piece || !parseNumber<double>(pointed),
            std::format("'{:.20}' with a decimal point, or with a space after the comma if it is two numbers", piece));
    }
    for (const std::string_view piece : split(text, " \t,:")) {
        const auto number = parseNumber<double>(piece);
        if (number && std::isfinite(*number)) {
            numbers.push_back(*number);
        } else {
            require(word.empty() && numbers.empty(), std::format("a number in place of '{:.20}'", piece));
            word = lowerCase(piece);
        }
    }
}

void Entry::require(bool condition, std::string_view expectation) const {
    if (!condition) {
        throw InputError(std::format("{}: expected {}", place_, expectation));
    }
}

} // namespace kestrel::navigation
