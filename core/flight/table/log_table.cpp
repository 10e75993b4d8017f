#include "core/flight/table/log_table.h"

#include "core/flight/table/readers.h"
#include "core/io/text.h"

namespace kestrel::flight {

bool isLogFile(const std::filesystem::path& file) {
    const std::string extension = lowerCase(file.extension().string());
    return extension == ".csv" || extension == ".tsv" || extension == ".txt" || extension == ".ulg";
}

LogTable readLogTable(const std::filesystem::path& file) {
    return lowerCase(file.extension().string()) == ".ulg" ? readUlog(file) : readCsv(file);
}

} // namespace kestrel::flight
