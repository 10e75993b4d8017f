#pragma once

#include "core/navigation/arena/free_space.h"
#include "core/navigation/khepera/khepera.h"

namespace kestrel::navigation::khepera {

/// The settings named `khepera.*`, `fitness.*` and `evolution.*`.
std::vector<SettingSpec> describeSettings();

Conditions conditionsOf(const Settings& settings);

/// Whether evolution gives the motor neurons feedback.
bool isRecurrent(const Settings& settings);

/// Where a Khepera can drive and start. Throws InputError if it has no room.
FreeSpace freeSpaceOf(const Arena& arena);

/// The live setting that holds weights set by hand. While it is not empty they take the place of the evolved ones in
/// the panels, in evaluation and in exports; evolution goes on without them.
constexpr std::string_view weightsSetting = "khepera.weights";

/// None if the setting is empty. Throws InputError if it cannot be read.
std::optional<Weights> handSetWeights(const Settings& settings);

/// The value of `weightsSetting` that gives these weights.
Names settingOf(const Weights& weights);

} // namespace kestrel::navigation::khepera
