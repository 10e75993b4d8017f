#pragma once

#include "core/engine/study.h"
#include "core/flight/model/fit.h"

#include <optional>

namespace kestrel::flight {

/// How many of `steps` can be predicted from a row: none if it has no state, and otherwise as far as the controls go.
std::size_t reachOf(const Flight& flight, std::size_t row, std::size_t steps);

/// Errors from every row of the pieces, at every `stride`th step up to `steps`. NaN where a prediction has diverged.
ErrorSums errorsOn(const Dynamics& dynamics, std::span<const Piece> pieces, std::size_t steps, std::size_t stride,
                   const Context& context);

/// The causal model's hover, if the logs have the whole attitude and velocity.
std::optional<Hover> trimOf(const Fit& fit);

/// `kestrel predict`.
Report predict(const Model& model, const PredictArguments& arguments, const Context& context);

} // namespace kestrel::flight
