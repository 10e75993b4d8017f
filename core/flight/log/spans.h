#pragma once

#include "core/engine/settings.h"
#include "core/flight/log/flight.h"

namespace kestrel::flight {

/// The runs of rows that are true.
std::vector<RowSpan> spansOf(const std::vector<bool>& rows);
/// The rows that are in both. Spans that touch stay apart.
std::vector<RowSpan> overlap(std::span<const RowSpan> some, std::span<const RowSpan> others);
/// The rows below `rows` that are in none of the spans.
std::vector<RowSpan> complement(std::span<const RowSpan> spans, std::size_t rows);
std::size_t rowsIn(std::span<const RowSpan> spans);

/// An entry of `log.spans`.
struct ChosenSpan {
    std::string flight;
    Range seconds;

    /// Whether it is for the flight of that name. Either may have folders before it that the other lacks.
    [[nodiscard]] bool isFor(std::string_view name) const;
    bool operator==(const ChosenSpan&) const = default;
};

/// Throws InputError.
std::vector<ChosenSpan> chosenSpans(const Settings& settings);
/// The value of `log.spans`: in order, and with those that overlap made one.
Names formatSpans(std::vector<ChosenSpan> spans);

/// The rows that are chosen, which are all of them if no span is for this flight.
std::vector<RowSpan> chosenRows(const Flight& flight, std::span<const ChosenSpan> spans);

} // namespace kestrel::flight
