#pragma once

#include "core/flight/log/reading.h"
#include "core/flight/table/log_table.h"

namespace kestrel::flight {

/// Whether `word` is in a list of words between spaces.
bool among(std::string_view list, std::string_view word);

/// A header taken apart: `velNorth [cm/s]` has the words `vel` and `north`, and the unit `cm` and `s`.
struct Header {
    explicit Header(std::string_view text);

    [[nodiscard]] std::optional<TimeUnit> timeUnit() const;
    [[nodiscard]] std::optional<AngleUnit> angleUnit() const;
    /// Metres, or metres per second, in one of its unit; 1 if it names none.
    [[nodiscard]] double metres() const;

    /// In lower case.
    Names words;
    Names unit;
};

/// What settings call a column: its header, with `topic.` before it in a ULog.
std::string nameOf(const Topic& topic, const Column& column);

struct FoundColumn {
    const Topic* topic = nullptr;
    const Column* column = nullptr;
    bool negated = false;

    /// As a Mapping has it.
    [[nodiscard]] std::string name() const { return (negated ? "-" : "") + nameOf(*topic, *column); }
};

/// The column that an entry of a Mapping names, whatever its letter case and unit. Throws InputError if it fits two.
std::optional<FoundColumn> findColumn(const LogTable& table, std::string_view name);

/// The entry of a Mapping for the same column with the other sign.
std::string negated(const std::string& name);

} // namespace kestrel::flight
