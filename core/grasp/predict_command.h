#pragma once

#include "core/engine/study.h"

namespace kestrel::grasp {

std::vector<PredictOption> describePredictOptions();

/// `kestrel predict` for a grasp run.
Report predictFromArguments(const Model& model, const PredictArguments& arguments, const Context& context);

} // namespace kestrel::grasp
