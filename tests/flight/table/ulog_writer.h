#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kestrel::test {

/// Writes a PX4 ULog, message by message. Formats come first, then subscriptions and data:
///
///     UlogWriter log;
///     log.format("vehicle_attitude:uint64_t timestamp;float[4] q;");
///     const auto id = log.subscribe("vehicle_attitude");
///     log.data(id, std::uint64_t{1000}, std::array{1.0F, 0.0F, 0.0F, 0.0F});
///     writeAtomically(file, log.bytes());
class UlogWriter {
public:
    UlogWriter() : bytes_("ULog\x01\x12\x35\x01" + pack(std::uint64_t{0})) { message('B', std::string(40, '\0')); }

    /// The bytes of numbers and arrays of numbers, with nothing between them.
    template <class... Values>
    static std::string pack(const Values&... values) {
        std::string bytes;
        (bytes.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
        return bytes;
    }

    void message(char type, std::string_view body) {
        bytes_ += pack(static_cast<std::uint16_t>(body.size()), type);
        bytes_ += body;
    }

    void format(std::string_view definition) { message('F', definition); }

    /// Returns the id for `data`.
    std::uint16_t subscribe(const std::string& topic, std::uint8_t instance = 0) {
        message('A', pack(instance, nextId_) + topic);
        return nextId_++;
    }

    /// `fields` must have the types of the topic's format, in its order.
    template <class... Fields>
    void data(std::uint16_t id, const Fields&... fields) {
        message('D', pack(id, fields...));
    }

    void dropout(std::uint16_t milliseconds) { message('O', pack(milliseconds)); }

    void sync() { message('S', "\x2F\x73\x13\x20\x25\x0C\xBB\x12"); }

    /// Marks what follows as appended to a log that may have stopped in the middle of a message.
    void startAppendedData() {
        bytes_[incompatibleFlags] = 1;
        bytes_.replace(incompatibleFlags + 8, 8, pack(std::uint64_t{bytes_.size()}));
    }

    [[nodiscard]] std::string& bytes() { return bytes_; }

    /// Where in the file these eight bytes begin.
    static constexpr std::size_t incompatibleFlags = 27;

private:
    std::string bytes_;
    std::uint16_t nextId_ = 0;
};

} // namespace kestrel::test
