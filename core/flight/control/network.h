#pragma once

#include "core/engine/settings.h"

#include <array>

namespace kestrel::flight {

/// Where each of a policy's signals lies. Vectors are in the body frame.
namespace signal {
constexpr int one = 0;
/// From the set point: position, velocity, attitude (roll and pitch from the trim) and rates.
constexpr int errors = 1;
constexpr int errorCount = 12;
/// Of those since the previous step, over a tenth of a second.
constexpr int changes = 13;
constexpr int lastControls = 25;
/// The course's velocity, its acceleration, its acceleration a little ahead, its turn rate and the change of that.
constexpr int course = 29;
/// The nodes' values follow the inputs.
constexpr int inputs = 40;
constexpr int most = 96;
} // namespace signal

enum class Activation : std::uint8_t { Sum, Tanh };

struct Node {
    std::string name;
    Activation activation = Activation::Sum;
    /// Inputs or earlier nodes. Each has a weight, and the weights of all nodes are listed in this order.
    std::vector<int> sources{};
};

/// A small network of sum and tanh nodes.
struct Network {
    std::vector<Node> nodes;
    /// The signals of the nodes `aileron`, `elevator`, `rudder` and `collective`.
    std::array<int, 4> outputs{};

    [[nodiscard]] std::string nameOf(int index) const;
    /// Where a search starts: inner nodes pass on what they get, and nothing from the inputs reaches the controls.
    [[nodiscard]] std::vector<float> idleWeights() const;
};

/// From rules such as "rudder = sum yaw r". A rule for a node that exists adds to its sources. Throws InputError.
Network networkOf(const Names& rules);

} // namespace kestrel::flight
