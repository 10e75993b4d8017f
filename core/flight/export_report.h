#pragma once

#include "core/engine/study.h"

namespace kestrel::flight {

/// The fit as a Markdown page: what it found, each model's errors on validation data, and the coefficients.
std::string exportReport(const Model& model);

} // namespace kestrel::flight
