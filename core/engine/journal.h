#pragma once

#include "core/io/archive.h"
#include "core/io/file.h"

#include <functional>

namespace kestrel {

/// An append-only text file: the format's header, a line of column names, then one record a line, each beginning
/// with its step and a tab. A last line without its newline was torn by a kill, and does not count.
class Journal {
public:
    static void create(const std::filesystem::path& file, Format format, std::string_view columns);

    /// Calls `visit` with each record's step and what follows the tab. Returning false reports the record as damaged.
    static void read(const std::filesystem::path& file, Format format,
                     const std::function<bool(std::int64_t step, std::string_view fields)>& visit);

    /// Opens an existing journal for appending.
    Journal(const std::filesystem::path& file, Format format);

    /// `fields` holds no newline.
    void append(std::int64_t step, std::string_view fields);
    /// Drops a torn record and all records past `step`.
    void rewind(std::int64_t step);
    void flushToDisk() { handle_.flushToDisk(); }

private:
    std::filesystem::path file_;
    Format format_;
    FileHandle handle_;
};

} // namespace kestrel
