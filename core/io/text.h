#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kestrel {

/// The number that is the whole of `text`, with a decimal point under every locale.
template <class Number>
std::optional<Number> parseNumber(std::string_view text) {
    text.remove_prefix(text.starts_with('+') ? 1 : 0);
    Number number{};
    const char* last = std::to_address(text.end());
    const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number);
    return error == std::errc{} && end == last ? std::optional(number) : std::nullopt;
}

/// The non-empty pieces between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

std::string join(std::span<const std::string> pieces, std::string_view separator);

/// ASCII letters only.
std::string lowerCase(std::string_view text);

/// The candidate that takes the fewest edits to reach from `word`.
std::string nearest(std::string_view word, std::span<const std::string> candidates);

} // namespace kestrel
