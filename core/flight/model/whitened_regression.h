#pragma once

#include "core/flight/model/local_regression.h"
#include "core/flight/model/noise.h"

namespace kestrel::flight {

/// Regression after the correlation of the noise has been filtered out of both sides. A pilot answers gusts, so plain
/// regression takes the gusts for effects of the controls; what is left after the filter is noise that nobody could
/// have answered yet. This is the fit that tells what the controls cause.
class WhitenedRegression {
public:
    /// Fits the noise and a linear model in turn, and keeps the coefficients that there is evidence for.
    /// `transitions` must outlive it.
    WhitenedRegression(const Transitions& transitions, const Structure& priors, const Context& context);

    [[nodiscard]] FoldModels solve(const Centres& centres, double bandwidth, const Context& context) const;
    [[nodiscard]] const Structure& structure() const { return structure_; }

private:
    [[nodiscard]] Transitions::Table filtered(int row) const;

    const Transitions* transitions_;
    Structure structure_;
    NoiseModel noise_;
};

} // namespace kestrel::flight
