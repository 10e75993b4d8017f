#include "core/flight/log/ground.h"

#include "core/flight/log/spans.h"
#include "core/flight/log/track.h"

#include <algorithm>
#include <ranges>

namespace kestrel::flight {

namespace {

/// Metres above its resting height within which an aircraft may touch the ground, or ride on its own downwash.
constexpr double clearance = 0.25;
constexpr double blockSeconds = 0.25;

/// A short stretch, whose means are free of most noise and vibration.
struct Block {
    RowSpan rows;
    double speed = 0;
    double turning = 0;
    double height = 0;
    Controls controls = Controls::Zero();

    /// As still as an aircraft on the ground, and as one in a calm hover may be.
    [[nodiscard]] bool isSlow() const { return speed < 0.15 && turning < 0.08; }
    [[nodiscard]] bool isStill() const { return speed < 0.03 && turning < 0.015; }
};

double heightAt(const Flight& flight, std::size_t row) {
    return -flight.states[row].position.z();
}

std::vector<Block> blocksOf(const Flight& flight) {
    const auto size = static_cast<std::size_t>(std::max(2.0, std::round(blockSeconds / flight.period)));
    std::vector<Block> blocks;
    for (const RowSpan& span : flight.unbroken) {
        for (std::size_t first = span.first; first + size <= span.last; first += size) {
            Block block{.rows = {first, first + 2 * size > span.last ? span.last : first + size}};
            Eigen::Vector3d velocity = Eigen::Vector3d::Zero();
            Eigen::Vector3d rates = Eigen::Vector3d::Zero();
            const double share = 1 / static_cast<double>(block.rows.size());
            for (std::size_t row = first; row < block.rows.last; ++row) {
                velocity += share * flight.states[row].velocity;
                rates += share * flight.states[row].rates;
                block.height += share * heightAt(flight, row);
                block.controls += share * flight.controls[row];
            }
            block.speed = velocity.norm();
            block.turning = rates.norm();
            blocks.push_back(block);
        }
    }
    return blocks;
}

double quantileOf(std::span<const Block> blocks, double share, const auto& value) {
    return quantile(blocks | std::views::transform(value) | std::ranges::to<std::vector>(), share);
}

/// The middle and the robust standard deviation of each control while the aircraft moves.
struct Travel {
    explicit Travel(std::span<const Block> moving) {
        for (int i = 0; i < 4; ++i) {
            const auto control = [&](const Block& block) { return block.controls[i]; };
            middle[i] = quantileOf(moving, 0.5, control);
            spread[i] = (quantileOf(moving, 0.85, control) - quantileOf(moving, 0.15, control)) / 2;
        }
    }

    /// Whether a control is so far from where it flies that the aircraft could not hold still in the air.
    [[nodiscard]] bool isIdle(const Block& block) const {
        const Eigen::Array4d away = (block.controls - middle).array().abs();
        return (spread.array() > 0 && away > 4 * spread.array() && away > 0.2 * middle.array().abs()).any();
    }

    [[nodiscard]] bool isFrozen(const Block& block, const Block& other) const {
        return ((block.controls - other.controls).array().abs() <= 0.01 * spread.array() + 1e-9).all();
    }

    Controls middle;
    Controls spread;
};

/// The runs of at least `least` blocks for which a condition holds.
std::vector<std::span<const Block>> runsOf(std::span<const Block> blocks, std::size_t least, const auto& holds) {
    std::vector<std::span<const Block>> runs;
    for (const RowSpan& run : spansOf(std::views::iota(0UZ, blocks.size()) | std::views::transform(holds) |
                                      std::ranges::to<std::vector>())) {
        if (run.size() >= std::min(least, blocks.size())) {
            runs.push_back(blocks.subspan(run.first, run.size()));
        }
    }
    return runs;
}

/// Marks a rest, and the rows on either side of it for as long as they are `near`.
void mark(std::vector<bool>& grounded, std::span<const Block> rest, const auto& near) {
    std::size_t first = rest.front().rows.first;
    std::size_t last = rest.back().rows.last;
    while (first > 0 && !grounded[first - 1] && near(first - 1)) {
        --first;
    }
    while (last < grounded.size() && !grounded[last] && near(last)) {
        ++last;
    }
    std::fill(grounded.begin() + first, grounded.begin() + last, true);
}

void markUpTo(std::vector<bool>& grounded, const Flight& flight, double height) {
    for (std::size_t row = 0; row < grounded.size(); ++row) {
        grounded[row] = grounded[row] || heightAt(flight, row) <= height;
    }
}

} // namespace

Ground findGround(const Flight& flight, std::optional<double> height) {
    std::vector<bool> grounded(flight.states.size());
    const bool hasHeight = flight.channels.position[2];
    if (height) {
        if (hasHeight) {
            markUpTo(grounded, flight, *height);
        }
        return {spansOf(grounded)};
    }
    const std::vector<Block> blocks = blocksOf(flight);
    const auto moving = blocks | std::views::filter(std::not_fn(&Block::isSlow)) | std::ranges::to<std::vector>();
    const Travel travel(moving);
    const double lowest = quantileOf(blocks, 0.01, &Block::height);

    Ground ground;
    for (const auto rest :
         runsOf(blocks, 2, [&](std::size_t i) { return blocks[i].isSlow() && travel.isIdle(blocks[i]); })) {
        const double level = quantileOf(rest, 0.5, &Block::height);
        // With no height to go by, a second is allowed for spooling up and lifting off.
        const auto margin = static_cast<std::size_t>(1 / flight.period);
        mark(grounded, rest, [&](std::size_t row) {
            return hasHeight ? std::abs(heightAt(flight, row) - level) <= clearance
                             : row + margin >= rest.front().rows.first && row < rest.back().rows.last + margin;
        });
        if (hasHeight) {
            ground.level = std::min(level, ground.level.value_or(level));
        }
    }
    // A standstill with the controls where they fly may be a calm hover, so it is the ground only where the ground
    // could be, and nothing around it is.
    for (const auto rest : runsOf(blocks, 4, [&](std::size_t i) {
             const Block& neighbour = blocks[i == 0 ? std::min(1UZ, blocks.size() - 1) : i - 1];
             return blocks[i].isStill() || (blocks[i].isSlow() && travel.isFrozen(blocks[i], neighbour));
         })) {
        if (&rest.front() == &blocks.front() || &rest.back() == &blocks.back() ||
            (hasHeight && rest.front().height < lowest + clearance / 5)) {
            mark(grounded, rest, [&](std::size_t row) { return flight.states[row].velocity.norm() < 0.01; });
        }
    }
    if (ground.level) {
        if (lowest > *ground.level - clearance) {
            markUpTo(grounded, flight, *ground.level + clearance);
        }
        ground.overhead = quantileOf(moving, 0.5, &Block::height) < *ground.level - clearance &&
                          quantileOf(blocks, 0.99, &Block::height) < *ground.level + clearance;
    }
    ground.rows = spansOf(grounded);
    return ground;
}

} // namespace kestrel::flight
