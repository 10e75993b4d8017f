#pragma once

#include "core/flight/table/log_table.h"

namespace kestrel::flight {

LogTable readCsv(const std::filesystem::path& file);

} // namespace kestrel::flight
