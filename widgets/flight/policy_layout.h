#pragma once

#include "core/flight/control/network.h"

#include <QString>

namespace kestrel::flight {

/// A network in layers from left to right. Each input that it uses has a row, beside the node that it mainly serves.
struct NetworkLayout {
    NetworkLayout() = default;
    explicit NetworkLayout(const Network& network);

    struct Place {
        /// 0 for an input, and else one more than that of its last source.
        int layer = 0;
        double row = 0;
    };
    /// In the order of the weights.
    struct Link {
        int from = 0;
        int to = 0;
    };

    /// The inputs in use, and then the nodes.
    std::vector<int> signalsUsed;
    /// By signal.
    std::array<Place, signal::most> places{};
    std::vector<Link> links;
    int lastLayer = 1;
    double lastRow = 1;
};

/// An input in words, or a node's own name.
QString meaningOf(const Network& network, int index);

} // namespace kestrel::flight
