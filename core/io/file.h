#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace kestrel {

constexpr std::uintmax_t mebibyte = std::uintmax_t{1} << 20U;

/// The file from byte `start` on. Throws InputError if it is missing, unreadable, shorter than that, or larger than
/// `limit` bytes.
std::string readFile(const std::filesystem::path& file, std::uintmax_t limit, std::uintmax_t start = 0);

/// As readFile, less a leading UTF-8 byte-order mark.
std::string readText(const std::filesystem::path& file, std::uintmax_t limit);

/// Replaces the file so that a kill or a power cut leaves the old contents or the new. Throws std::system_error.
void writeAtomically(const std::filesystem::path& file, std::string_view bytes);
/// The same, for pieces that are too large to join first.
void writePiecesAtomically(const std::filesystem::path& file, std::span<const std::string_view> pieces);

/// Makes a folder, with its parents. Throws InputError if something other than an empty folder is there.
void createEmptyFolder(const std::filesystem::path& folder);

/// CRC-32, continued from `previous`.
std::uint32_t checksum(std::string_view bytes, std::uint32_t previous = 0);

/// Whether a FileHandle holds the file's lock, here or on another machine. Asking takes no lock.
bool isLocked(const std::filesystem::path& file);

/// An open file. Every failure throws std::system_error with the file's name.
class FileHandle {
public:
    /// `flags` are those of open(2).
    FileHandle(std::filesystem::path file, int flags);
    FileHandle(const FileHandle&) = delete;
    FileHandle& operator=(const FileHandle&) = delete;
    ~FileHandle();

    void write(std::string_view bytes);
    void flushToDisk();
    /// Takes an exclusive lock until the handle, which is open for writing, closes or the process dies. False if
    /// another holds it.
    [[nodiscard]] bool tryLock();

private:
    [[noreturn]] void fail() const;

    std::filesystem::path file_;
    int descriptor_;
};

} // namespace kestrel
