#pragma once

#include "core/flight/inspection.h"

#include <QString>

namespace kestrel::flight {

/// How the panels word a Quantity.
struct QuantityText {
    const char* name;
    const char* unit;
    const char* squaredUnit;
    std::array<const char*, 3> channels;
};

constexpr std::array<QuantityText, quantityCount> quantityTexts{{
    {"Position", "m", "m²", {"North", "East", "Down"}},
    {"Velocity", "m/s", "m²/s²", {"North", "East", "Down"}},
    {"Attitude", "rad", "rad²", {"Roll", "Pitch", "Yaw"}},
    {"Rate", "rad/s", "rad²/s²", {"p", "q", "r"}},
}};

inline QString withUnit(const QString& name, const QString& unit) {
    return name + " (" + unit + ")";
}

} // namespace kestrel::flight
