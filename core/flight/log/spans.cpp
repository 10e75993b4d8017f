#include "core/flight/log/spans.h"

#include "core/io/error.h"
#include "core/io/text.h"

#include <algorithm>
#include <format>

namespace kestrel::flight {

std::vector<RowSpan> spansOf(const std::vector<bool>& rows) {
    std::vector<RowSpan> spans;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (rows[row]) {
            if (row == 0 || !rows[row - 1]) {
                spans.push_back({row, row});
            }
            ++spans.back().last;
        }
    }
    return spans;
}

std::vector<RowSpan> overlap(std::span<const RowSpan> some, std::span<const RowSpan> others) {
    std::vector<RowSpan> both;
    while (!some.empty() && !others.empty()) {
        const RowSpan span{std::max(some[0].first, others[0].first), std::min(some[0].last, others[0].last)};
        if (span.first < span.last) {
            both.push_back(span);
        }
        auto& ended = some[0].last < others[0].last ? some : others;
        ended = ended.subspan(1);
    }
    return both;
}

std::vector<RowSpan> complement(std::span<const RowSpan> spans, std::size_t rows) {
    std::vector sorted(std::from_range, spans);
    std::ranges::sort(sorted, {}, &RowSpan::first);
    std::vector<RowSpan> outside;
    std::size_t next = 0;
    for (const RowSpan& span : sorted) {
        if (span.first < span.last) {
            if (next < span.first) {
                outside.push_back({next, span.first});
            }
            next = std::max(next, span.last);
        }
    }
    if (next < rows) {
        outside.push_back({next, rows});
    }
    return outside;
}

std::size_t rowsIn(std::span<const RowSpan> spans) {
    return std::ranges::fold_left(spans, 0UZ, [](std::size_t sum, RowSpan span) { return sum + span.size(); });
}

bool ChosenSpan::isFor(std::string_view name) const {
    return name == flight || name.ends_with("/" + flight) || flight.ends_with(std::format("/{}", name));
}

std::vector<ChosenSpan> chosenSpans(const Settings& settings) {
    std::vector<ChosenSpan> spans;
    for (const std::string& entry : settings.get<Names>("log.spans")) {
        const std::size_t colon = entry.rfind(':');
        const auto words = split(std::string_view(entry).substr(colon + 1), " ");
        const bool shaped = colon != std::string::npos && words.size() == 3 && words[1] == "to";
        const double from = shaped ? parseNumber<double>(words[0]).value_or(NAN) : NAN;
        const double to = shaped ? parseNumber<double>(words[2]).value_or(NAN) : NAN;
        if (!(from >= 0 && from < to)) {
            throw InputError(std::format(
                R"(log.spans takes entries such as "flight.csv: 12.5 to 40", the earlier time first, not "{:.80}")",
                entry));
        }
        spans.push_back({entry.substr(0, colon), {from, to}});
    }
    return spans;
}

Names formatSpans(std::vector<ChosenSpan> spans) {
    std::ranges::sort(spans, {}, [](const ChosenSpan& span) { return std::tie(span.flight, span.seconds.low); });
    Names entries;
    for (std::size_t i = 0; i < spans.size(); ++i) {
        const auto& [flight, seconds] = spans[i];
        if (i + 1 < spans.size() && spans[i + 1].flight == flight && spans[i + 1].seconds.low <= seconds.high) {
            spans[i + 1].seconds = {seconds.low, std::max(seconds.high, spans[i + 1].seconds.high)};
        } else {
            entries.push_back(std::format("{}: {:.10g} to {:.10g}", flight, seconds.low, seconds.high));
        }
    }
    return entries;
}

std::vector<RowSpan> chosenRows(const Flight& flight, std::span<const ChosenSpan> spans) {
    const auto isOurs = [&](const ChosenSpan& span) { return span.isFor(flight.name); };
    std::vector<bool> rows(flight.states.size(), std::ranges::none_of(spans, isOurs));
    const auto place = [&](double row) {
        return rows.begin() + static_cast<std::ptrdiff_t>(std::min(row, static_cast<double>(rows.size())));
    };
    for (const ChosenSpan& span : spans) {
        if (isOurs(span)) {
            std::fill(place(std::ceil(span.seconds.low / flight.period - 1e-6)),
                      place(std::floor(span.seconds.high / flight.period + 1e-6) + 1), true);
        }
    }
    return spansOf(rows);
}

} // namespace kestrel::flight
