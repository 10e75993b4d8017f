#pragma once

#include "core/engine/study.h"

namespace kestrel::flight {

/// `kestrel eval`.
Report evaluate(const Model& model, const Context& context);

} // namespace kestrel::flight
