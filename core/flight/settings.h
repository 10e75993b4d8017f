#pragma once

#include "core/flight/control/search.h"
#include "core/flight/model/identification.h"

namespace kestrel::flight {

std::vector<SettingSpec> describeSettings();

FitOptions fitOptionsOf(const Settings& settings);

bool hasTask(const Settings& settings);
/// Of a project with a task.
Guidance guidanceOf(const Settings& settings);
Reward rewardOf(const Settings& settings);
ScenarioOptions scenarioOptionsOf(const Settings& settings);
SearchMethod searchMethodOf(const Settings& settings);

} // namespace kestrel::flight
