#include "core/flight/split.h"

#include "core/io/text.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace kestrel::flight {

namespace {

double usableRows(const Flight& flight) {
    return static_cast<double>(
        std::ranges::fold_left(flight.usable | std::views::transform(&RowSpan::size), 0UZ, std::plus()));
}

std::uint64_t rowAfter(const Flight& flight, double share) {
    auto left = static_cast<std::size_t>(share * usableRows(flight));
    for (const RowSpan& span : flight.usable) {
        if (left < span.size()) {
            return span.first + left;
        }
        left -= span.size();
    }
    return flight.states.size();
}

std::vector<Flight> partOf(std::span<const Flight> flights, const Split& split, bool test) {
    std::vector<Flight> part;
    for (const Flight& flight : flights) {
        const std::size_t edge =
            std::ranges::contains(split.flights, flight.name) ? split.firstRow : flight.states.size();
        std::vector<RowSpan> usable;
        for (const RowSpan& span : flight.usable) {
            const std::size_t cut = std::clamp(edge, span.first, span.last);
            if (const RowSpan own = test ? RowSpan{cut, span.last} : RowSpan{span.first, cut}; own.size() > 0) {
                usable.push_back(own);
            }
        }
        if (!usable.empty()) {
            part.emplace_back(flight).usable = std::move(usable);
        }
    }
    return part;
}

} // namespace

Split chooseSplit(std::span<const Flight> flights, double share) {
    std::vector<const Flight*> sound;
    Split split;
    double total = 0;
    for (const Flight& flight : flights) {
        if (!flight.usable.empty()) {
            sound.push_back(&flight);
            total += usableRows(flight);
            if (("/" + lowerCase(flight.name)).contains("/test/")) {
                split.flights.push_back(flight.name);
            }
        }
    }
    if (!split.flights.empty() && split.flights.size() < sound.size()) {
        return split;
    }
    if (share == 0) {
        return {};
    }
    if (sound.size() == 1) {
        return {{sound.front()->name}, rowAfter(*sound.front(), 1 - share)};
    }
    split = {};
    const auto wanted = static_cast<std::size_t>(std::max(1.0, std::round(share * static_cast<double>(sound.size()))));
    double taken = 0;
    for (const Flight* flight : sound | std::views::reverse) {
        // Most of the time stays for training.
        if (split.flights.size() < wanted && taken + usableRows(*flight) <= 0.55 * total) {
            split.flights.push_back(flight->name);
            taken += usableRows(*flight);
        }
    }
    return split;
}

std::vector<Flight> trainingPart(std::span<const Flight> flights, const Split& split) {
    return partOf(flights, split, false);
}

std::vector<Flight> testPart(std::span<const Flight> flights, const Split& split) {
    return partOf(flights, split, true);
}

} // namespace kestrel::flight
