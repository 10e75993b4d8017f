#include "core/flight/model/validation.h"

#include "core/engine/parallel.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace kestrel::flight {

namespace {

constexpr std::size_t mostFolds = 4;

std::size_t rowsOf(const auto& pieces) {
    std::size_t rows = 0;
    for (const Piece& piece : pieces) {
        rows += piece.rows.size();
    }
    return rows;
}

} // namespace

std::vector<Piece> foldsOf(std::span<const Flight> flights) {
    std::vector<Piece> pieces = piecesOf(flights);
    const std::size_t total = rowsOf(pieces);
    auto byFlight = pieces | std::views::chunk_by([](const Piece& a, const Piece& b) { return a.flight == b.flight; }) |
                    std::views::transform([](auto own) { return std::span<Piece>(own); }) |
                    std::ranges::to<std::vector>();
    std::ranges::stable_sort(byFlight, std::greater(), [](std::span<Piece> own) { return rowsOf(own); });
    std::vector<std::size_t> sizes(std::min(mostFolds, byFlight.size()));
    for (const std::span<Piece> own : byFlight) {
        const auto smallest = std::ranges::min_element(sizes);
        *smallest += rowsOf(own);
        for (Piece& piece : own) {
            piece.fold = static_cast<std::size_t>(smallest - sizes.begin());
        }
    }
    if (sizes.size() > 2 && std::ranges::max(sizes) <= total / 2) {
        return pieces;
    }

    const std::size_t length = (total + mostFolds - 1) / mostFolds;
    std::vector<Piece> cut;
    std::size_t done = 0;
    for (const Piece& piece : pieces) {
        for (std::size_t first = piece.rows.first; first < piece.rows.last;) {
            const std::size_t count = std::min(piece.rows.last - first, length - done % length);
            cut.push_back({piece.flight, {first, first + count}, done / length});
            first += count;
            done += count;
        }
    }
    return cut;
}

Validation::Validation(const Basis& basis, std::span<const Piece> pieces, std::size_t steps, std::size_t most)
    : starts_(std::ranges::max(pieces, {}, &Piece::fold).fold + 1), steps_(steps),
      channels_(pieces.front().flight->channels) {
    parallelFor(starts_.size(), [&](std::size_t fold) {
        const auto own = pieces | std::views::filter([&](const Piece& piece) { return piece.fold == fold; }) |
                         std::ranges::to<std::vector>();
        starts_[fold] = startsIn(basis, own, steps, 1 + most * rowsOf(own) / rowsOf(pieces));
    });
}

PerQuantity Validation::errors(std::span<const Dynamics> without) const {
    std::vector sums(starts_.size(), ErrorSums(steps_));
    parallelFor(starts_.size(), [&](std::size_t fold) { sums[fold].add(without[fold], starts_[fold], steps_); });
    for (std::size_t fold = 1; fold < sums.size(); ++fold) {
        sums[0] += sums[fold];
    }
    return sums[0].last();
}

Bands Validation::calibrate(std::span<const Dynamics> without, const NoiseModel& noise, std::size_t reach,
                            const Context& context) const {
    Bands bands{noise};
    std::vector surprises(starts_.size(), Surprises(reach));
    parallelFor(starts_.size(), [&](std::size_t fold) {
        for (const auto batch : std::span(starts_[fold]) | std::views::chunk(laneCount)) {
            context.throwIfStopped();
            surprises[fold].add(without[fold], bands, batch);
        }
    });
    for (std::size_t fold = 1; fold < surprises.size(); ++fold) {
        surprises[0] += surprises[fold];
    }
    bands.scale = surprises[0].calibration();
    return bands;
}

} // namespace kestrel::flight
