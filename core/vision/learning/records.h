#pragma once

#include "core/io/archive.h"

#include <vector>

namespace kestrel::vision {

/// Stores structs of numbers as they lie in memory, so they must have no padding, and a change to one is a change of
/// the stored format.
template <class Record>
    requires std::is_trivially_copyable_v<Record>
void putRecords(const std::vector<Record>& records, ArchiveWriter& out) {
    out.putBytes({reinterpret_cast<const char*>(records.data()), records.size() * sizeof(Record)});
}

template <class Record>
    requires std::is_trivially_copyable_v<Record>
std::vector<Record> getRecords(ArchiveReader& in) {
    const std::string_view bytes = in.getBytes();
    in.require(bytes.size() % sizeof(Record) == 0);
    std::vector<Record> records(bytes.size() / sizeof(Record));
    bytes.copy(reinterpret_cast<char*>(records.data()), bytes.size());
    return records;
}

/// Stores how many items there are, then each through `putItem`.
template <class Items, class PutItem>
void putEach(const Items& items, ArchiveWriter& out, const PutItem& putItem) {
    out.put<std::uint64_t>(items.size());
    for (const auto& item : items) {
        putItem(item);
    }
}

template <class GetItem>
auto getEach(ArchiveReader& in, const GetItem& getItem) {
    std::vector<decltype(getItem())> items;
    for (const auto count = in.get<std::uint64_t>(); items.size() < count;) {
        items.push_back(getItem());
    }
    return items;
}

} // namespace kestrel::vision
