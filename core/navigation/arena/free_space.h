#pragma once

#include "core/engine/random.h"
#include "core/navigation/arena/arena.h"

namespace kestrel::navigation {

/// Where a round robot can get to from an arena's start. It takes milliseconds to find.
class FreeSpace {
public:
    /// Random starts leave `margin` between the robot and everything else, or less where the arena is too tight for
    /// that. Throws InputError if the robot has no room at or near the start.
    FreeSpace(Arena arena, double robotRadius, double margin);

    /// The arena to drive in. Its start is moved to the nearest free place if the robot does not fit there, and its
    /// walls end with those of `fence`.
    [[nodiscard]] const Arena& arena() const { return arena_; }
    /// Four walls around a drawing that the robot could otherwise leave; none around a closed one.
    [[nodiscard]] std::span<const Wall> fence() const;
    /// Uniform over the space and over headings.
    [[nodiscard]] Pose randomPose(Random& random) const;
    /// Of the space in which starts lie.
    [[nodiscard]] double area() const { return static_cast<double>(places_.size()) * cell_ * cell_; }
    /// No start has less.
    [[nodiscard]] double startClearance() const { return needed_; }
    /// A point in the largest thing that the robot can drive around, for counting laps.
    [[nodiscard]] std::optional<Point> island() const { return island_; }

private:
    Arena arena_;
    bool fenced_ = false;
    double cell_ = 0;
    double needed_ = 0;
    /// The centres of the cells in which a robot may start.
    std::vector<Point> places_;
    std::optional<Point> island_;
};

} // namespace kestrel::navigation
