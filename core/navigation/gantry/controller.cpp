#include "core/navigation/gantry/controller.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <span>

namespace kestrel::navigation::gantry {

int Field::read(const Image& image) const {
    int sum = 0;
    for (int y = row; y < row + height; ++y) {
        sum = std::ranges::fold_left(std::span(image).subspan(y * imageSize + column, width), sum, std::plus());
    }
    return sum / (width * height * (256 / greyLevels));
}

int Controller::linkCount() const {
    return std::accumulate(units.begin(), units.end(), 0,
                           [](int sum, const Unit& unit) { return sum + static_cast<int>(unit.links.size()); });
}

NodeKind Controller::kind(int node) const {
    if (node < inputCount) {
        return node < fieldCount ? NodeKind::Field : NodeKind::Bumper;
    }
    return node < inputCount + hiddenCount() ? NodeKind::Hidden : NodeKind::Motor;
}

std::string Controller::name(int node) const {
    constexpr std::array sides{"Front", "Left", "Back", "Right"};
    constexpr std::array motors{"Left forward", "Left back", "Right forward", "Right back"};
    switch (kind(node)) {
    case NodeKind::Field:
        return std::format("Field {}", node + 1);
    case NodeKind::Bumper:
        return std::format("{} bumper", sides[node - fieldCount]);
    case NodeKind::Hidden:
        return std::format("Hidden {}", node - inputCount + 1);
    case NodeKind::Motor:
        break;
    }
    return motors[node - inputCount - hiddenCount()];
}

Controller handWired() {
    constexpr int one = 1 << weightBits;
    constexpr int atOnce = 1 << paceBits;
    constexpr int frontBumper = fieldCount;
    constexpr int lit = inputCount;
    constexpr int bumped = inputCount + 1;
    // All three fields lie just below the horizon, where a target of any shape shows at any distance.
    return {.fields = {{{22, 32, 10, 4}, {32, 32, 10, 4}, {29, 32, 6, 4}}},
            .units = {
                // Above the brightest backdrop, which reads 1.
                {-one, atOnce, {{2, 15 * one}}},
                {-one / 8, atOnce, {{frontBumper, 2 * one}, {bumped, one}}},
                {0, atOnce, {{lit, one}, {0, -one / 2}, {1, one / 2}}},
                {one / 2, atOnce, {{lit, -one}, {bumped, 2 * one}}},
                {one / 2, atOnce, {{lit, one / 2}, {0, one / 2}, {1, -one / 2}}},
                {0, atOnce, {{bumped, 2 * one}}},
            }};
}

} // namespace kestrel::navigation::gantry
