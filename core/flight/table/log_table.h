#pragma once

#include "core/engine/context.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace kestrel::flight {

struct Column {
    /// A CSV header as it is written, or a ULog field such as `q[0]`.
    std::string name;
    /// NaN where a cell is empty or says that it has no number.
    std::vector<double> values;
};

/// Columns of one length that were logged together: a whole CSV file, or one topic of a ULog.
struct Topic {
    /// Empty in a CSV file. Further instances of a ULog topic end in `.1`, `.2`.
    std::string name;
    std::vector<Column> columns;
    /// The line of each row in a CSV file, counted from 1. Empty in a ULog.
    std::vector<std::uint32_t> lines{};
};

enum class LogKind : std::uint8_t { Csv, Ulog };

/// The numbers in a log file, with no meaning given to them yet.
struct LogTable {
    std::filesystem::path file;
    LogKind kind = LogKind::Csv;
    std::vector<Topic> topics;
    /// What the user should know of the file, such as that it is cut off.
    std::vector<std::string> remarks{};
};

/// Whether its name is that of a log: .csv, .tsv, .txt or .ulg, in any letter case.
bool isLogFile(const std::filesystem::path& file);

/// Reads a CSV or ULog file. Throws InputError with file, place and cause.
LogTable readLogTable(const std::filesystem::path& file, const Context& context = {});

} // namespace kestrel::flight
