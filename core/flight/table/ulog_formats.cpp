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

const Record* Formats::find(std::string_view name, int depth) {
    const auto definition = definitions_.find(name);
    if (definition == definitions_.end() || depth > deepestNesting) {
        return nullptr;
    }
    // The entry is empty while it is being built, which is how a circular type fails.
    const auto [entry, isNew] = records_.try_emplace(definition->first);
    if (isNew) {
        Record record;
        if (std::ranges::all_of(split(definition->second, ";"),
                                [&](std::string_view declaration) { return append(record, declaration, depth); })) {
            entry->second = std::move(record);
        }
    }
    return entry->second ? &*entry->second : nullptr;
}

bool Formats::append(Record& record, std::string_view declaration, int depth) {
    const auto words = split(declaration, " []");
    const auto length = words.size() == 3 ? parseNumber<std::uint16_t>(words[1]) : std::optional<std::uint16_t>(1);
    if (words.size() < 2 || words.size() > 3 || !length) {
        return false;
    }
    const std::string_view type = words.front();
    const std::string_view name = words.back();
    const auto known = std::ranges::find(basicTypes, type, &BasicType::name);
    Record number;
    if (known != basicTypes.end()) {
        number.fields.emplace_back("", 0, known->size, known->read);
        number.size = number.unpaddedSize = known->size;
    }
    const Record* element = known == basicTypes.end() ? find(type, depth + 1) : &number;
    if (element == nullptr || record.size + *length * element->size > largestMessage) {
        return false;
    }
    const bool padding = name.starts_with("_padding");
    const std::size_t shown = padding || type == "char" || element->fields.empty() ? 0 : *length;
    for (std::size_t index = 0; index < shown; ++index) {
        const std::string prefix = *length > 1 ? std::format("{}[{}]", name, index) : std::string(name);
        for (const Field& field : element->fields) {
            if (fieldsLeft_ == 0 || prefix.size() + field.name.size() > longestName) {
                return false;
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
    return true;
}

} // namespace kestrel::flight::ulog
