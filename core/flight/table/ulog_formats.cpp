#include "core/flight/table/ulog_formats.h"

#include "core/io/text.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <format>

namespace kestrel::flight::ulog {

namespace {

constexpr std::size_t largestMessage = 0xFFFF;
constexpr std::size_t longestName = 200;
constexpr int deepestNesting = 16;

struct BasicType {
    std::string_view name;
    std::size_t size;
    double (*read)(std::string_view);
};

template <class Number>
constexpr BasicType basic(std::string_view name) noexcept {
    return {name, sizeof(Number), [](std::string_view bytes) { return static_cast<double>(load<Number>(bytes)); }};
}

constexpr std::array basicTypes{
    basic<std::int8_t>("int8_t"),     basic<std::uint8_t>("uint8_t"),   basic<std::int16_t>("int16_t"),
    basic<std::uint16_t>("uint16_t"), basic<std::int32_t>("int32_t"),   basic<std::uint32_t>("uint32_t"),
    basic<std::int64_t>("int64_t"),   basic<std::uint64_t>("uint64_t"), basic<float>("float"),
    basic<double>("double"),          basic<std::uint8_t>("bool"),      basic<char>("char"),
};

} // namespace

void Formats::define(std::string_view definition) {
    const std::size_t colon = definition.find(':');
    definitions_.emplace(definition.substr(0, colon), definition.substr(colon + 1));
}

std::string Formats::faultOf(std::string_view name) const {
    const auto entry = records_.find(name);
    return entry == records_.end() ? "" : entry->second.error_or("");
}

const Record* Formats::find(std::string_view name, int depth) {
    const auto definition = definitions_.find(name);
    if (definition == definitions_.end()) {
        return nullptr;
    }
    // Only a circular type is looked up again before this entry is replaced.
    const auto [entry, isNew] = records_.try_emplace(definition->first, std::unexpect, "contains itself");
    if (isNew) {
        Record record;
        for (const std::string_view declaration : split(definition->second, ";")) {
            if (std::string fault = append(record, declaration, depth); !fault.empty()) {
                entry->second = std::unexpected(std::move(fault));
                return nullptr;
            }
        }
        entry->second = std::move(record);
    }
    return entry->second ? &*entry->second : nullptr;
}

std::string Formats::append(Record& record, std::string_view declaration, int depth) {
    const auto words = split(declaration, " []");
    const auto length = words.size() == 3 ? parseNumber<std::uint16_t>(words[1]) : std::optional<std::uint16_t>(1);
    if (words.size() < 2 || words.size() > 3 || !length) {
        return std::format("has the malformed field '{:.60}'", declaration);
    }
    const std::string_view type = words.front();
    const std::string_view name = words.back();
    const auto known = std::ranges::find(basicTypes, type, &BasicType::name);
    if (known == basicTypes.end() && depth == deepestNesting) {
        return std::format("nests types deeper than the limit of {}", deepestNesting);
    }
    Record number;
    if (known != basicTypes.end()) {
        number.fields.emplace_back("", 0, known->size, known->read);
        number.size = number.unpaddedSize = known->size;
    }
    const Record* element = known == basicTypes.end() ? find(type, depth + 1) : &number;
    if (element == nullptr) {
        return definitions_.contains(type) ? faultOf(type)
                                           : std::format("has a field of the undefined type '{:.60}'", type);
    }
    if (record.size + *length * element->size > largestMessage) {
        return std::format("claims more than the {} bytes that a message can hold", largestMessage);
    }
    const bool padding = name.starts_with("_padding");
    const std::size_t shown = padding || type == "char" || element->fields.empty() ? 0 : *length;
    for (std::size_t index = 0; index < shown; ++index) {
        const std::string prefix = *length > 1 ? std::format("{}[{}]", name, index) : std::string(name);
        for (const Field& field : element->fields) {
            if (fieldsLeft_ == 0) {
                return std::format("takes the log over the limit of {} fields", mostFields);
            }
            if (prefix.size() + field.name.size() > longestName) {
                return std::format("has a field's name over the limit of {} bytes", longestName);
            }
            --fieldsLeft_;
            record.fields.push_back({field.name.empty() ? prefix : prefix + "." + field.name,
                                     record.size + index * element->size + field.offset, field.size, field.read});
        }
    }
    record.size += *length * element->size;
    if (!padding && *length > 0) {
        record.unpaddedSize = record.size - (element->size - element->unpaddedSize);
    }
    return {};
}

} // namespace kestrel::flight::ulog
