#pragma once

#include "core/navigation/khepera/khepera.h"

#include <memory>

namespace kestrel::navigation::khepera {

/// How a robot has done since it was put down.
struct Score {
    /// Means over the steps.
    double fitness = 0;
    Terms terms{};
    /// The part of `fitness` earned driving forwards less the part earned backwards, up to the first collision.
    double cleanFitness = 0;
    /// How often it ran into something. Staying against it counts once.
    int collisions = 0;
    /// Metres covered before the first collision, and the part of them driven forwards.
    double distance = 0;
    double forwardDistance = 0;
    /// Turns around the fleet's island, anticlockwise less clockwise.
    double laps = 0;
};

/// A robot after its latest step.
struct Robot {
    Pose pose;
    /// What the sensors read here, which the next step acts on.
    std::array<float, sensorCount> readings{};
    /// From each sensor to the nearest thing that it sees, at most `sensorRange`.
    std::array<float, sensorCount> distances{};
    /// Of the left and right motor neurons, from -1 to 1.
    std::array<float, 2> activations{};
    /// In m/s, with the motors' noise.
    std::array<float, 2> wheelSpeeds{};
    Terms terms{};
    /// The product of the terms, under their exponents.
    float fitness = 0;
    /// Whether something stopped it.
    bool touching = false;
    Score score{};

    /// From a sensor along its axis, as long as its entry in `distances`.
    [[nodiscard]] Wall ray(std::size_t sensor) const;
};

struct Layout;
struct Batch;

/// Robots that drive in one arena and do not see each other, stepped together across vector lanes. Evolution,
/// evaluation and the panels all drive these. A step of a hundred robots takes microseconds, and copies are cheap.
class Fleet {
public:
    /// With no robots. FreeSpace gives a closed arena, its island, and places to start.
    Fleet(const Arena& arena, const Conditions& conditions, std::optional<Point> island = {});
    Fleet(const Fleet& other);
    Fleet(Fleet&& other) noexcept;
    Fleet& operator=(const Fleet& other);
    Fleet& operator=(Fleet&& other) noexcept;
    ~Fleet();

    /// Its noise and its sensors' spread depend on `seed` alone, and nothing about it depends on the other robots.
    void add(const Weights& weights, const Pose& pose, std::uint64_t seed = 0);
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] Robot robot(std::size_t index) const;
    [[nodiscard]] Score score(std::size_t index) const;

    /// Each lasts `period`.
    void step(int steps = 1);

    /// The robots drive on from where they are. One that now overlaps something may only move away from it.
    void setArena(const Arena& arena, std::optional<Point> island = {});
    void setWeights(std::size_t index, const Weights& weights);
    /// Puts a robot down at rest, and clears its score.
    void place(std::size_t index, const Pose& pose);

private:
    std::shared_ptr<const Layout> layout_;
    Conditions conditions_;
    std::size_t size_ = 0;
    std::vector<Batch> batches_;
};

} // namespace kestrel::navigation::khepera
