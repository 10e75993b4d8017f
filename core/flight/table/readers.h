#pragma once

#include "core/flight/table/log_table.h"
#include "core/io/file.h"

namespace kestrel::flight {

/// Ten hours of a standard log at 100 Hz are 700 MiB, with 65 million numbers. Places in a file fit in 32 bits.
constexpr std::uintmax_t logSizeLimit = 4000 * mebibyte;
constexpr std::size_t logNumberLimit = 250'000'000;
constexpr std::size_t logColumnLimit = 10'000;

/// `file` names the bytes in messages.
LogTable readCsv(std::string text, const std::filesystem::path& file, const Context& context);
LogTable readUlog(std::string_view bytes, const std::filesystem::path& file, const Context& context);

} // namespace kestrel::flight
