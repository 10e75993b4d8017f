#pragma once

#include "core/engine/context.h"
#include "core/flight/model/bands.h"
#include "core/flight/model/local_regression.h"

namespace kestrel::flight {

/// The usable stretches in up to four folds: of whole flights if there are enough of like length, and otherwise of
/// time.
std::vector<Piece> foldsOf(std::span<const Flight> flights);

/// Cross-validation on whole predictions: each fold is predicted by the model that was fitted without it.
class Validation {
public:
    /// Predicts `steps` ahead, from at most `most` starts in all.
    Validation(const Basis& basis, std::span<const Piece> pieces, std::size_t steps, std::size_t most);

    /// Mean distances.
    [[nodiscard]] PerQuantity errors(std::span<const Dynamics> without) const;
    [[nodiscard]] double score(std::span<const Dynamics> without) const { return scoreOf(errors(without), channels_); }
    /// Bands that hold the errors on unseen folds, up to `reach` steps ahead.
    [[nodiscard]] Bands calibrate(std::span<const Dynamics> without, const NoiseModel& noise, std::size_t reach,
                                  const Context& context) const;

private:
    /// By fold.
    std::vector<std::vector<Start>> starts_;
    std::size_t steps_;
    Channels channels_;
};

} // namespace kestrel::flight
