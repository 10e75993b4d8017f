#include "core/io/file.h"

#include "core/io/error.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <format>
#include <fstream>
#include <random>
#include <system_error>

namespace kestrel {

namespace fs = std::filesystem;

namespace {

struct flock exclusiveLock() {
    struct flock whole{};
    whole.l_type = F_WRLCK;
    return whole;
}

std::system_error unwritable(const fs::path& file, std::error_code cause) {
    return {cause, file.string() + ": cannot be written"};
}

} // namespace

std::string readFile(const fs::path& file, std::uintmax_t limit, std::uintmax_t start) {
    std::error_code error;
    const auto size = fs::file_size(file, error);
    if (error) {
        throw InputError(file, error == std::errc::not_supported ? "is a pipe or a device; save its contents as a file"
                                                                 : "cannot be read: " + error.message());
    }
    if (size > limit) {
        throw InputError(file,
                         std::format("is larger than the limit of {} MiB for this kind of file", limit / mebibyte));
    }
    if (size < start) {
        throw InputError(file, "has been cut short");
    }
    std::string bytes(size - start, '\0');
    if (!std::ifstream(file, std::ios::binary)
             .seekg(static_cast<std::streamoff>(start))
             .read(bytes.data(), std::ssize(bytes))) {
        throw InputError(file, "cannot be read: " + std::generic_category().message(errno));
    }
    return bytes;
}

std::string readText(const fs::path& file, std::uintmax_t limit) {
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    std::string text = readFile(file, limit);
    text.erase(0, text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
    return text;
}

void writeAtomically(const fs::path& file, std::string_view bytes) {
    writePiecesAtomically(file, {&bytes, 1});
}

void writePiecesAtomically(const fs::path& file, std::span<const std::string_view> pieces) {
    // A name of its own, since another program may be replacing the same file.
    std::random_device random;
    const fs::path partial = file.parent_path() / std::format(".{:08x}{:08x}.partial", random(), random());
    try {
        FileHandle handle(partial, O_WRONLY | O_CREAT | O_EXCL);
        for (const std::string_view piece : pieces) {
            handle.write(piece);
        }
        handle.flushToDisk();
        fs::rename(partial, file);
    } catch (const std::system_error& error) {
        std::error_code ignored;
        fs::remove(partial, ignored);
        throw unwritable(file, error.code());
    }
}

void createEmptyFolder(const fs::path& folder) {
    if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
        throw InputError(folder, "already exists and is not an empty folder; choose another name");
    }
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) {
        throw InputError(folder, "cannot be created: " + error.message());
    }
}

std::uint32_t checksum(std::string_view bytes, std::uint32_t previous) {
    // zlib starts afresh at a null pointer, which an empty view may hold.
    return bytes.empty() ? previous
                         : static_cast<std::uint32_t>(
                               crc32_z(previous, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

bool isLocked(const fs::path& file) {
    const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return false;
    }
    struct flock lock = exclusiveLock();
    const bool locked = ::fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    ::close(descriptor);
    return locked;
}

// Links are not followed, so that someone else's run cannot direct a write outside its folder, and a pipe
// is not waited for.
FileHandle::FileHandle(fs::path file, int flags)
    : file_(std::move(file)), descriptor_(::open(file_.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666)) {
    if (descriptor_ < 0) {
        fail();
    }
}

FileHandle::~FileHandle() {
    ::close(descriptor_);
}

void FileHandle::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const auto written = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
        if (written < 0) {
            fail();
        }
        bytes.remove_prefix(static_cast<std::size_t>(written));
    }
}

void FileHandle::flushToDisk() {
    if (::fdatasync(descriptor_) != 0) {
        fail();
    }
}

bool FileHandle::tryLock() {
    if (struct flock lock = exclusiveLock(); ::fcntl(descriptor_, F_OFD_SETLK, &lock) == 0) {
        return true;
    }
    if (errno != EAGAIN && errno != EACCES) {
        fail();
    }
    return false;
}

void FileHandle::fail() const {
    throw unwritable(file_, {errno, std::generic_category()});
}

} // namespace kestrel
