#pragma once

#include <expected>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kestrel::flight::ulog {

/// The little-endian number that `bytes` begin with.
template <class Number>
Number load(std::string_view bytes) {
    Number number{};
    bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
    return number;
}

/// One number in a data message.
struct Field {
    /// Such as `q[0]` or `esc[1].rpm`.
    std::string name;
    std::size_t offset = 0;
    std::size_t size = 0;
    double (*read)(std::string_view) = nullptr;
};

/// A message type, with its arrays and nested types spelt out.
struct Record {
    /// Without padding and text.
    std::vector<Field> fields;
    std::size_t size = 0;
    /// A writer may leave out the padding at the end.
    std::size_t unpaddedSize = 0;
};

/// The message types that a log defines.
class Formats {
public:
    /// Takes `name:type field;type[length] field;`. The text must outlive this object.
    void define(std::string_view definition);

    /// Null if the type, or one within it, is undefined, malformed, circular or too large for a message.
    const Record* find(std::string_view name) { return find(name, 0); }

    /// Why `find` gave null for a type that is defined, as in "contains itself"; otherwise empty.
    [[nodiscard]] std::string faultOf(std::string_view name) const;

private:
    const Record* find(std::string_view name, int depth);
    /// Returns what is wrong with the declaration, if anything is.
    std::string append(Record& record, std::string_view declaration, int depth);

    std::map<std::string_view, std::string_view> definitions_;
    std::map<std::string_view, std::expected<Record, std::string>> records_;
    /// Bounds the memory that nested arrays can claim.
    static constexpr std::size_t mostFields = 200'000;
    std::size_t fieldsLeft_ = mostFields;
};

} // namespace kestrel::flight::ulog
