#include "widgets/flight/policy_layout.h"

#include "widgets/common/qt_text.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace kestrel::flight {

namespace {

/// The node that names an input soonest among its sources, since cross links come last. -1 if none names it.
int homeOf(const Network& network, int input) {
    int home = -1;
    std::ptrdiff_t soonest = signal::most;
    for (const auto& [index, node] : std::views::enumerate(network.nodes)) {
        const auto found = std::ranges::find(node.sources, input);
        if (found != node.sources.end() && found - node.sources.begin() < soonest) {
            soonest = found - node.sources.begin();
            home = signal::inputs + static_cast<int>(index);
        }
    }
    return home;
}

/// Rows that a node and its name take.
constexpr double nodeRows = 1.8;
constexpr double topRow = 1.1;

} // namespace

NetworkLayout::NetworkLayout(const Network& network) {
    double row = topRow;
    std::vector<int> nodes;
    for (const Node& node : network.nodes) {
        const int own = signal::inputs + static_cast<int>(nodes.size());
        Place& place = places[own];
        const double first = row;
        for (const int source : node.sources) {
            links.push_back({source, own});
            place.layer = std::max(place.layer, places[source].layer + 1);
            if (source < signal::inputs && homeOf(network, source) == own) {
                signalsUsed.push_back(source);
                places[source].row = row++;
            }
        }
        if (row > first) {
            place.row = (first + row - 1) / 2;
        } else {
            // A node on a bypass steps aside, so that the link that skips it shows.
            place.row = std::max(topRow, places[node.sources.front()].row - (node.sources.size() == 1 ? nodeRows : 0));
        }
        const auto inTheWay = [&](int other) {
            return places[other].layer == place.layer && std::abs(places[other].row - place.row) < nodeRows;
        };
        while (std::ranges::any_of(nodes, inTheWay)) {
            place.row += 0.5;
        }
        lastLayer = std::max(lastLayer, place.layer);
        lastRow = std::max({lastRow, row - 1, place.row});
        row += std::ranges::contains(network.outputs, own) ? 0.8 : 0;
        nodes.push_back(own);
    }
    signalsUsed.append_range(nodes);
}

QString meaningOf(const Network& network, int index) {
    constexpr std::array<const char*, signal::errorCount> errors{
        "forward error", "sideways error", "vertical error", "forward speed", "sideways speed", "vertical speed",
        "roll",          "pitch",          "heading error",  "roll rate",     "pitch rate",     "yaw rate"};
    constexpr std::array<const char*, signal::inputs - signal::course> course{
        "path: forward speed",    "path: sideways speed",  "path: vertical speed",  "path: forward accel.",
        "path: sideways accel.",  "path: vertical accel.", "ahead: forward accel.", "ahead: sideways accel.",
        "ahead: vertical accel.", "path: turn rate",       "path: Δ turn rate"};
    if (index == signal::one) {
        return "constant";
    }
    if (index < signal::lastControls) {
        return QString(index < signal::changes ? "" : "Δ ") + errors.at((index - signal::errors) % signal::errorCount);
    }
    if (index < signal::course) {
        return qs(network.nameOf(index)).replace('.', ' ');
    }
    return index < signal::inputs ? course.at(index - signal::course) : qs(network.nameOf(index));
}

} // namespace kestrel::flight
