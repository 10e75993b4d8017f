#include "core/navigation/khepera/export_c.h"

#include <format>

namespace kestrel::navigation::khepera {

namespace {

constexpr std::string_view functions = R"(
typedef struct kestrel_controller {
    float activations[2];
} kestrel_controller;

/* Call this before the first step. */
static inline void kestrel_controller_reset(kestrel_controller *controller) {
    controller->activations[0] = controller->activations[1] = 0;
}

/* Call this every KESTREL_CONTROLLER_PERIOD seconds.
   sensors: from 0 (nothing in sight) to 1 (15 mm or less from a wall), clockwise from the left: at 90, 45, 10, -10,
            -45, -90, -170 and 170 degrees. Readings outside that range are cut off, and NaN counts as 0.
   wheels:  the left and the right wheel's speed in m/s, positive forwards. */
static inline void kestrel_controller_step(kestrel_controller *controller, const float sensors[8], float wheels[2]) {
    const float left = controller->activations[0], right = controller->activations[1];
    for (int wheel = 0; wheel < 2; ++wheel) {
        const float *const weights = kestrel_weights[wheel];
        float sum = weights[8] + weights[9] * left + weights[10] * right;
        for (int i = 0; i < 8; ++i) sum += weights[i] * (sensors[i] > 0 ? (sensors[i] < 1 ? sensors[i] : 1) : 0);
        controller->activations[wheel] = sum > -1 ? (sum < 1 ? sum : 1) : -1;
        wheels[wheel] = KESTREL_TOP_SPEED * controller->activations[wheel];
    }
}

#endif
)";

} // namespace

std::string exportC(const Weights& weights) {
    std::string text = std::format(R"(/* A Khepera controller, exported by Kestrel. It is yours to use in any way. */
#ifndef KESTREL_CONTROLLER_H
#define KESTREL_CONTROLLER_H

#define KESTREL_CONTROLLER_PERIOD {}f /* seconds */
#define KESTREL_TOP_SPEED {}f /* m/s */

/* For the left wheel and then the right: 8 sensors, the bias, and the left and right wheel's last activation. */
static const float kestrel_weights[2][11] = {{
)",
                                   period, topSpeed);
    for (const auto& wheel : weights) {
        std::string row;
        for (const float weight : wheel) {
            row += std::format("{}{:#}f", row.empty() ? "" : ", ", weight);
        }
        text += "    {" + row + "},\n";
    }
    return text + "};\n" + std::string(functions);
}

} // namespace kestrel::navigation::khepera
