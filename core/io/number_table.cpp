#include "core/io/number_table.h"

#include "core/io/error.h"
#include "core/io/text.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

namespace kestrel {

namespace {

std::vector<std::string> fieldsOf(std::string_view line) {
    const std::string separators = " \t\r;|[]()\"'";
    std::vector<std::string> fields;
    for (const std::string_view field : split(line, separators)) {
        if (const auto last = field.find_last_not_of(','); last != std::string_view::npos) {
            const auto first = field.find_first_not_of(',');
            fields.emplace_back(field.substr(first, last + 1 - first));
        }
    }
    const auto couldBeDecimal = [](const std::string& field) { return std::ranges::count(field, ',') <= 1; };
    if (fields.size() > 1 && !line.contains('.') && std::ranges::all_of(fields, couldBeDecimal)) {
        for (std::string& field : fields) {
            std::ranges::replace(field, ',', '.');
        }
        return fields;
    }
    return split(line, separators + ",") | std::ranges::to<std::vector<std::string>>();
}

} // namespace

std::vector<double> parseNumberTable(std::string_view text, const std::filesystem::path& file) {
    std::vector<double> numbers;
    for (const auto [index, characters] : text | std::views::split('\n') | std::views::enumerate) {
        std::string_view line(characters);
        line = line.substr(0, line.find_first_of("#%"));
        // A name in front, as in "K = [" or "T = 1".
        line.remove_prefix(line.contains('[') ? line.find('[') : line.find('=') + 1);
        const auto fields = fieldsOf(line);
        if (fields.empty() || (numbers.empty() && !parseNumber<double>(fields.front()))) {
            continue;
        }
        for (const std::string& field : fields) {
            const auto number = parseNumber<double>(field);
            if (!number || !std::isfinite(*number)) {
                throw InputError(file, static_cast<std::size_t>(index) + 1,
                                 std::format("'{:.40}' is not a number", field));
            }
            numbers.push_back(*number);
        }
    }
    return numbers;
}

} // namespace kestrel
