#include "core/io/archive.h"

#include "core/io/error.h"
#include "core/io/file.h"
#include "core/io/text.h"

#include <array>
#include <format>

namespace kestrel {

void ArchiveWriter::putBytes(std::string_view bytes) {
    put<std::uint64_t>(bytes.size());
    bytes_.append(bytes);
}

std::string_view ArchiveReader::getBytes() {
    return next(get<std::uint64_t>());
}

void ArchiveReader::require(bool condition) const {
    if (!condition) {
        throw InputError(origin_, "is damaged or cut short; restore it from a copy, or train again");
    }
}

std::string_view ArchiveReader::next(std::size_t size) {
    require(size <= rest_.size());
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
}

std::string Format::header() const {
    return std::format("# kestrel {} {}\n", name, version);
}

std::string_view Format::body(std::string_view bytes, const std::filesystem::path& file) const {
    const std::string prefix = std::format("# kestrel {} ", name);
    const auto end = bytes.find('\n');
    const auto stored = bytes.starts_with(prefix) && end != std::string_view::npos
                            ? parseNumber<int>(bytes.substr(prefix.size(), bytes.find_first_of("\r\n") - prefix.size()))
                            : std::nullopt;
    if (!stored) {
        throw InputError(file, 1, std::format("is not a Kestrel {} file", name));
    }
    checkVersion(*stored, file);
    return bytes.substr(end + 1);
}

void Format::checkVersion(std::int64_t stored, const std::filesystem::path& file) const {
    if (stored < 1 || stored > version) {
        throw InputError(file, std::format("has {} format {}, and this Kestrel reads format {}{}", name, stored,
                                           version, stored > version ? "; open it with a newer Kestrel" : ""));
    }
}

void writeArchive(const std::filesystem::path& file, Format format, std::string_view start, std::string_view rest) {
    ArchiveWriter sum;
    sum.put(checksum(rest, checksum(start)));
    const std::string head = format.header() + std::move(sum).take();
    writePiecesAtomically(file, std::array<std::string_view, 3>{head, start, rest});
}

std::string readArchive(const std::filesystem::path& file, Format format) {
    std::string bytes = readFile(file, 8192 * mebibyte);
    const std::string_view body = format.body(bytes, file);
    ArchiveReader reader(body, file);
    const auto sum = reader.get<std::uint32_t>();
    bytes.erase(0, bytes.size() - body.size() + sizeof sum);
    reader.require(sum == checksum(bytes));
    return bytes;
}

} // namespace kestrel
