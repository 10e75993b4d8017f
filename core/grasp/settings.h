#pragma once

#include "core/grasp/episode.h"
#include "core/grasp/learning/learner.h"

namespace kestrel::grasp {

std::vector<SettingSpec> describeSettings();

/// Training varies the objects' sizes; evaluation does not.
enum class Purpose : std::uint8_t { Training, Evaluation };

WorldSpec worldOf(const Settings& settings, Purpose purpose);
PolicySpec policyOf(const Settings& settings);

} // namespace kestrel::grasp
