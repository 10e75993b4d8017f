#pragma once

#include "core/navigation/arena/lanes.h"
#include "core/navigation/khepera/khepera.h"

namespace kestrel::navigation::khepera {

using Lane = Lanes<float>;

/// An arena with each coordinate in an array of its own, padded so that whole vectors can be read from it.
struct Layout {
    Layout(const Arena& arena, std::optional<Point> around);

    std::size_t wallCount = 0;
    std::vector<float> fromX, fromY, toX, toY;
    /// One over the squared length, or 0.
    std::vector<float> wallScale;
    std::size_t obstacleCount = 0;
    std::vector<float> centerX, centerY, obstacleRadius;
    std::optional<Point> island;
};

/// The state of `laneCount` robots. Speeds are shares of the top speed.
struct Batch {
    std::array<std::array<Lane, input::count>, 2> weights{};
    /// What each sensor multiplies a distance by.
    std::array<Lane, sensorCount> shortSight{};
    /// A robot's noise is a hash of this, which moves on at each step.
    Lanes<std::uint32_t> noiseKey{};

    Lane x{}, y{}, cosine{}, sine{};
    /// Positive if the robot is inside something, and the more the deeper.
    Lane overlap{};
    /// 1 or 0.
    Lane touching{};
    std::array<Lane, sensorCount> distances{}, readings{};
    std::array<Lane, 2> activations{}, speeds{};
    std::array<Lane, 3> terms{};
    Lane fitness{};

    /// Sums over the steps.
    std::array<Lane, 3> termSums{};
    Lane steps{}, fitnessSum{}, cleanSum{}, collisions{}, travel{}, forwardTravel{};
    /// Turns around the island are this, plus the bearing from it as a share of a turn.
    Lane winding{};
};

/// Sets the overlaps, distances and readings. Robots that have not changed keep theirs exactly.
void look(const Layout& layout, const Conditions& conditions, Batch& batch);

void drive(const Layout& layout, const Conditions& conditions, Batch& batch, int steps);

} // namespace kestrel::navigation::khepera
