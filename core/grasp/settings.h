#pragma once

#include "core/grasp/rules.h"

namespace kestrel::grasp {

std::vector<SettingSpec> describeSettings();

/// Without the shares of varied and crowded scenes, which only a Curriculum adds. Reads the user's meshes and robot,
/// and throws InputError if they are wrong.
Rules rulesOf(const Settings& settings, const Context& context = {});
Outlook outlookOf(const Settings& settings);
PolicySpec policyOf(const Settings& settings);

} // namespace kestrel::grasp
