#pragma once

#include "core/navigation/arena/arena.h"

#include <array>

/// The Khepera of Floreano and Mondada: a round robot with two wheels and eight infrared sensors.
namespace kestrel::navigation::khepera {

constexpr double radius = 0.0275;
constexpr double wheelBase = 0.053;
/// Of a wheel, in m/s.
constexpr double topSpeed = 0.08;
/// Seconds a step.
constexpr double period = 0.1;

constexpr std::size_t sensorCount = 8;

/// Each sensor sits on the rim at this angle from the heading, and looks outwards.
constexpr std::array<double, sensorCount> sensorAngles{90 * degree,  45 * degree,  10 * degree,   -10 * degree,
                                                       -45 * degree, -90 * degree, -170 * degree, 170 * degree};
/// A sensor responds to the nearest thing on three rays: its axis, and this far to either side.
constexpr double sensorHalfAngle = 15 * degree;
/// No sensor responds to anything further from it.
constexpr double sensorRange = 0.05;

/// A real sensor's mean reading (y) at a distance from a wall (x). It is linear between these points, and level beyond.
constexpr std::array<Point, 6> responseCurve{
    {{0.015, 1}, {0.021, 0.77}, {0.025, 0.44}, {0.031, 0.16}, {0.041, 0.01}, {0.045, 0}}};

/// A motor neuron's inputs are the sensors, then these.
namespace input {
/// Always 1.
constexpr std::size_t bias = sensorCount;
/// The left and then the right motor neuron's activation one step ago. Their weights are 0 in a Braitenberg vehicle.
constexpr std::size_t feedback = bias + 1;
constexpr std::size_t count = feedback + 2;
constexpr std::array<std::string_view, count> names{"left",        "front left", "ahead left",   "ahead right",
                                                    "front right", "right",      "behind right", "behind left",
                                                    "bias",        "left motor", "right motor"};
} // namespace input

/// Of the left motor neuron, then the right. An activation is the weighted sum of the inputs, cut off at -1 and 1, and
/// asks its wheel for that share of the top speed.
using Weights = std::array<std::array<float, input::count>, 2>;
/// No weight that is set by hand is further from 0.
constexpr float largestWeight = 100;

/// The Braitenberg vehicle that evolved ones are compared with.
Weights handWired();

/// Standard deviations.
struct Noise {
    /// Of a reading, at each step.
    float sensor = 0;
    /// Of a sensor's reach, as a share of it; drawn once for each robot.
    float spread = 0;
    /// Of a wheel's speed, as a share of it, at each step.
    float motor = 0;
    bool operator==(const Noise&) const = default;
};

/// The three terms of the fitness, each from 0 to 1, or their exponents.
struct Terms {
    /// V, the mean of the absolute wheel speeds over the top speed.
    float speed = 0;
    /// 1 - sqrt(Δv), with Δv the difference of the signed wheel speeds over twice the top speed.
    float straightness = 0;
    /// 1 - i, with i the highest reading.
    float clearance = 0;
    bool operator==(const Terms&) const = default;
};

/// All that a simulation needs beside arena and weights.
struct Conditions {
    Noise noise{};
    Terms exponents{1, 1, 1};
    bool operator==(const Conditions&) const = default;
};

} // namespace kestrel::navigation::khepera
