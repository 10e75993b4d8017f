#include "core/flight/table/log_table.h"

#include "core/flight/table/readers.h"
#include "core/io/error.h"
#include "core/io/text.h"

#include <fstream>

namespace kestrel::flight {

namespace {

/// As readFile, but a large file is read in parts, between which it can be stopped.
std::string bytesOf(const std::filesystem::path& file, const Context& context) {
    constexpr std::uintmax_t part = 32 * mebibyte;
    std::error_code unreadable;
    const std::uintmax_t size = std::filesystem::file_size(file, unreadable);
    if (unreadable || size <= part || size > logSizeLimit) {
        return readFile(file, logSizeLimit);
    }
    std::string bytes;
    bytes.reserve(size);
    std::ifstream stream(file, std::ios::binary);
    for (std::uintmax_t done = 0; done < size; done = bytes.size()) {
        context.throwIfStopped();
        bytes.resize(std::min(size, done + part));
        if (!stream.read(&bytes[done], static_cast<std::streamsize>(bytes.size() - done))) {
            throw InputError(file, "cannot be read: " + std::generic_category().message(errno));
        }
    }
    return bytes;
}

} // namespace

bool isLogFile(const std::filesystem::path& file) {
    const std::string extension = lowerCase(file.extension().string());
    return extension == ".csv" || extension == ".tsv" || extension == ".txt" || extension == ".ulg";
}

LogTable readLogTable(const std::filesystem::path& file, const Context& context) {
    return lowerCase(file.extension().string()) == ".ulg" ? readUlog(bytesOf(file, context), file, context)
                                                          : readCsv(bytesOf(file, context), file, context);
}

} // namespace kestrel::flight
