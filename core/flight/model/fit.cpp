#include "core/flight/model/fit.h"

#include "core/flight/model/transfer.h"

#include <algorithm>

namespace kestrel::flight {

static auto fields(Is<Channels> auto& x) {
    return std::tie(x.position, x.velocity, x.tilt, x.heading, x.rates, x.controls);
}
static auto fields(Is<Basis> auto& x) {
    return std::tie(x.period, x.controlMean, x.controlSpread, x.timeConstants, x.promptness);
}
static auto fields(Is<Dynamics> auto& x) {
    return std::tie(x.basis, x.cells, x.gate, x.overall, x.carry);
}
static auto fields(Is<Noise> auto& x) {
    return std::tie(x.sensor, x.white, x.gust, x.gustSpan, x.drift);
}
static auto fields(Is<FittedModel> auto& x) {
    return std::tie(x.dynamics, x.free, x.kernel.nearness, x.kernel.bandwidth, x.ridge, x.bands.noise, x.bands.scale,
                    x.validation);
}
static auto fields(Is<Fit> auto& x) {
    return std::tie(x.channels, x.models, x.refits, x.spread, x.low, x.high);
}

Method Fit::best() const {
    const auto* fitted = models.begin() + static_cast<int>(Method::Linear);
    const auto* least = std::ranges::min_element(
        fitted, models.end(), {}, [&](const FittedModel& model) { return scoreOf(model.validation, channels); });
    return static_cast<Method>(least - models.begin());
}

void saveFit(const Fit& fit, ArchiveWriter& out) {
    transfer(out, fit);
}

Fit loadFit(ArchiveReader& in) {
    Fit fit;
    transfer(in, fit);
    return fit;
}

} // namespace kestrel::flight
