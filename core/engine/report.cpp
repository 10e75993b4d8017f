#include "core/engine/report.h"

#include "core/io/text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>

namespace kestrel {

namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string formatValue(const Report& value) {
    if (value.is_structured()) {
        std::vector<std::string> items;
        for (const Report& item : value) {
            items.push_back(formatValue(item));
        }
        return std::ranges::count(items, "none") == std::ssize(items)
                   ? "none"
                   : join(items, value.front().is_object() ? "; " : " ");
    }
    if (value.is_number_float()) {
        return std::isfinite(value.get<double>()) ? std::format("{:.3f}", value.get<double>()) : "none";
    }
    return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string align(const Rows& rows) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i) {
            widths[i] = std::max(widths[i], row[i].size());
        }
    }
    std::string text;
    for (const auto& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            text += i + 1 < row.size() ? std::format("{:{}}  ", row[i], widths[i]) : row[i] + "\n";
        }
    }
    return text;
}

void collect(const Report& group, const std::string& prefix, Rows& lines, std::string& tables) {
    for (const auto& [key, value] : group.items()) {
        if (value.is_object()) {
            collect(value, prefix + key + ".", lines, tables);
        } else if (value.is_array() && !value.empty() && value.front().is_object()) {
            Rows rows(1);
            for (const auto& column : value.front().items()) {
                rows.front().push_back(column.key());
            }
            for (const Report& record : value) {
                rows.emplace_back();
                for (const Report& cell : record) {
                    rows.back().push_back(formatValue(cell));
                }
            }
            tables += "\n" + align(rows);
        } else {
            lines.push_back({prefix + key, formatValue(value)});
        }
    }
}

} // namespace

std::string formatTable(const Report& report) {
    Rows lines;
    std::string tables;
    collect(report, "", lines, tables);
    return align(lines) + tables;
}

} // namespace kestrel
