#pragma once

#include "core/engine/study.h"
#include "core/grasp/learning/policy.h"

namespace kestrel::grasp {

/// Target grasping with PGDQN. Its snapshots are Attempts.
const StudyInfo& study();

Policy loadPolicy(const Model& model);

} // namespace kestrel::grasp
