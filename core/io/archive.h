#pragma once

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace kestrel {

template <class T>
concept Plain = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;

/// Builds little-endian binary data for an ArchiveReader.
class ArchiveWriter {
public:
    /// Room for that many bytes saves copying them as they grow.
    void reserve(std::size_t bytes) { bytes_.reserve(bytes); }

    template <Plain T>
    void put(T value) {
        bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    void putBytes(std::string_view bytes);
    template <Plain T>
    void putArray(std::span<const T> values) {
        putBytes({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    }

    [[nodiscard]] std::string take() && { return std::move(bytes_); }

private:
    std::string bytes_;
};

/// Reads values in the order in which they were written. Throws InputError, naming `origin`, when they run out.
class ArchiveReader {
public:
    /// `bytes` must outlive the reader.
    ArchiveReader(std::string_view bytes, std::filesystem::path origin) : rest_(bytes), origin_(std::move(origin)) {}

    template <Plain T>
    T get() {
        T value{};
        const std::string_view bytes = next(sizeof value);
        std::memcpy(&value, bytes.data(), bytes.size());
        return value;
    }
    std::string_view getBytes();
    /// The stored array must have the length of `values`.
    template <Plain T>
    void getArray(std::span<T> values) {
        const std::string_view bytes = getBytes();
        require(bytes.size() == values.size_bytes());
        bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
    }

    /// Reports the archive as damaged unless `condition` holds.
    void require(bool condition) const;

private:
    std::string_view next(std::size_t size);

    std::string_view rest_;
    std::filesystem::path origin_;
};

/// What a stored file is, and the newest version of it that this program writes and reads.
struct Format {
    std::string_view name;
    int version = 1;

    /// The first line of such a file.
    [[nodiscard]] std::string header() const;
    /// What follows the header. Throws InputError if the file is of another kind or too new.
    [[nodiscard]] std::string_view body(std::string_view bytes, const std::filesystem::path& file) const;
    /// Throws InputError unless this program reads that version.
    void checkVersion(std::int64_t stored, const std::filesystem::path& file) const;
};

/// Atomically writes header, checksum and payload, which is `start` and then `rest`.
void writeArchive(const std::filesystem::path& file, Format format, std::string_view start, std::string_view rest = {});

/// The payload of a file of at most 8 GiB. Throws InputError if it is of another kind, too new or damaged.
std::string readArchive(const std::filesystem::path& file, Format format);

} // namespace kestrel
