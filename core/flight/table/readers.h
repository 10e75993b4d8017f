#pragma once

#include "core/flight/table/log_table.h"
#include "core/io/file.h"

namespace kestrel::flight {

/// Together these keep the reading of a log within 1 GB of memory.
constexpr std::uintmax_t logSizeLimit = 480 * mebibyte;
constexpr std::size_t logNumberLimit = 45'000'000;

LogTable readCsv(const std::filesystem::path& file);

LogTable readUlog(const std::filesystem::path& file);

} // namespace kestrel::flight
