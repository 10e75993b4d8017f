#pragma once

#include "core/engine/study.h"

namespace kestrel::navigation::khepera {

/// Drives the model's controller and the hand-wired one from the same starts, which training never drew, as the
/// settings `eval.*` say.
Report evaluate(const Model& model, const Context& context);

} // namespace kestrel::navigation::khepera
