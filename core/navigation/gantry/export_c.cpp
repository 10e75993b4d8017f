#include "core/navigation/gantry/export_c.h"

#include <format>
#include <ranges>

namespace kestrel::navigation::gantry {

namespace {

constexpr std::string_view opening =
    R"(/* Eyes and brain of a visually guided robot, evolved by Kestrel. C99; it needs no library.
 *
 * It evolved on a round robot {0:g} m across with its wheels {1:g} m apart. The camera is level, {2:g} m above the floor
 * at the robot's centre, and sees {3:g} degrees across and up.
 */
#ifndef KESTREL_CONTROLLER_H
#define KESTREL_CONTROLLER_H

#define KESTREL_CONTROLLER_PERIOD {4:#g}f /* seconds */
#define KESTREL_TOP_SPEED {5:#g}f /* of a wheel, in m/s */
#define KESTREL_IMAGE_SIZE {6}

typedef struct kestrel_controller {{
    long nodes[{7}]; /* from 0 to {8}: fields, bumpers, hidden units, motor outputs */
}} kestrel_controller;

/* Call this before the first step. */
static inline void kestrel_controller_reset(kestrel_controller *controller) {{
    for (int i = 0; i < {7}; ++i) controller->nodes[i] = 0;
}}

/* The mean of a block of pixels, as one of {9} grey levels. */
static inline long kestrel_field(const unsigned char *image, int column, int row, int width, int height) {{
    long sum = 0;
    for (int y = row; y < row + height; ++y)
        for (int x = column; x < column + width; ++x) sum += image[y * KESTREL_IMAGE_SIZE + x];
    return sum / ((long)width * height * (256 / {9})) * ({8} / ({9} - 1));
}}

/* Moves an activation pace / {11} of the way to sum / {10}. */
static inline long kestrel_unit(long activation, long pace, long sum) {{
    const long aim = sum < 0 ? 0 : sum / {10} > {8} ? {8} : sum / {10};
    return (activation * ({11} - pace) + aim * pace) / {11};
}}

/* Call this every KESTREL_CONTROLLER_PERIOD seconds.
 *   image    grey values from 0 (black) to 255, row by row from the top left
 *   bumpers  front, left, back, right; not 0 while pressed
 *   wheels   receives the left and the right wheel's speed, in m/s
 */
static inline void kestrel_controller_step(kestrel_controller *controller,
                                           const unsigned char image[KESTREL_IMAGE_SIZE * KESTREL_IMAGE_SIZE],
                                           const int bumpers[4], float wheels[2]) {{
    long *const n = controller->nodes;
)";

constexpr std::string_view closing = R"(    wheels[0] = (float)(n[{0}] - n[{1}]) * (KESTREL_TOP_SPEED / {4});
    wheels[1] = (float)(n[{2}] - n[{3}]) * (KESTREL_TOP_SPEED / {4});
}}

#endif
)";

} // namespace

std::string headerOf(const Controller& controller, const Conditions& conditions) {
    std::string text = std::format(opening, 2 * radius, wheelBase, cameraHeight,
                                   conditions.fieldOfView * 180 / std::numbers::pi, period, topSpeed, imageSize,
                                   controller.nodeCount(), fullActivation, greyLevels, 1 << weightBits, 1 << paceBits);
    int node = 0;
    for (const auto& [column, row, width, height] : controller.fields) {
        text += std::format("    n[{}] = kestrel_field(image, {}, {}, {}, {});\n", node++, column, row, width, height);
    }
    for (int side = 0; side < bumperCount; ++side) {
        text += std::format("    n[{}] = bumpers[{}] ? {} : 0;\n", node++, side, fullActivation);
    }
    for (const Unit& unit : controller.units) {
        text += std::format("    /* {0} */\n    n[{1}] = kestrel_unit(n[{1}], {2}, {3}L", controller.name(node), node,
                            unit.pace, unit.bias * fullActivation);
        for (const auto& [from, weight] : unit.links) {
            text += std::format(" {} {} * n[{}]", weight < 0 ? '-' : '+', std::abs(weight), from);
        }
        text += ");\n";
        ++node;
    }
    return text + std::format(closing, node - 4, node - 3, node - 2, node - 1, fullActivation);
}

} // namespace kestrel::navigation::gantry
