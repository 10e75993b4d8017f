#include "core/flight/model/basis.h"

#include "core/flight/log/attitude.h"
#include "core/flight/log/spans.h"

#include <cmath>

namespace kestrel::flight {

namespace {

using Delayed = Eigen::Matrix<float, feature::perHidden, 1>;

Delayed inputOfHidden(const Features& features) {
    return (Delayed() << features.segment<4>(feature::controls), features.segment<3>(feature::rates)).finished();
}

} // namespace

float Basis::pace(double timeConstant) const {
    return static_cast<float>(-std::expm1(-period / timeConstant));
}

std::size_t Basis::stepsIn(double seconds) const {
    return static_cast<std::size_t>(std::max(1.0, std::round(seconds / period)));
}

Eigen::Vector4f Basis::scaled(const Controls& controls) const {
    return (controls - controlMean).cwiseQuotient(controlSpread).cast<float>();
}

void Basis::observe(const State& state, const Controls& controls, Features& features) const {
    const Eigen::Matrix3d worldToBody = state.attitude.toRotationMatrix().transpose();
    features.segment<3>(feature::velocity) = (worldToBody * state.velocity).cast<float>();
    features.segment<3>(feature::rates) = state.rates.cast<float>();
    features.segment<3>(feature::down) = worldToBody.col(2).cast<float>();
    features.segment<4>(feature::controls) = scaled(controls);
    features[feature::one] = 1;
}

Features Basis::settled(const State& state, const Controls& controls) const {
    Features features(width());
    observe(state, controls, features);
    for (int first = feature::hidden; first < width(); first += feature::perHidden) {
        features.segment<feature::perHidden>(first) = inputOfHidden(features);
    }
    return features;
}

void Basis::delay(Features& features) const {
    const Delayed input = inputOfHidden(features);
    int first = feature::hidden;
    for (const double timeConstant : timeConstants) {
        auto hidden = features.segment<feature::perHidden>(first);
        hidden += pace(timeConstant) * (input - hidden);
        first += feature::perHidden;
    }
}

Outputs Basis::outputsBetween(const State& from, const State& to) const {
    const Eigen::Quaterniond worldToBody = from.attitude.conjugate();
    Eigen::Matrix<double, output::count, 1> change;
    change << worldToBody * (to.velocity - from.velocity), to.rates - from.rates,
        worldToBody * (to.position - from.position), rotationVectorOf(worldToBody * to.attitude);
    change.tail<6>() -= period * promptness.cast<double>().cwiseProduct(change.head<6>());
    return (change / period).cast<float>();
}

State Basis::advanced(const State& from, const Outputs& outputs) const {
    Eigen::Matrix<double, output::count, 1> change = period * outputs.cast<double>();
    change.tail<6>() += period * promptness.cast<double>().cwiseProduct(change.head<6>());
    return {.position = from.position + from.attitude * change.segment<3>(output::displacement),
            .attitude = (from.attitude * fromRotationVector(change.segment<3>(output::rotation))).normalized(),
            .velocity = from.velocity + from.attitude * change.segment<3>(output::acceleration),
            .rates = from.rates + change.segment<3>(output::angularAcceleration)};
}

Basis basisOf(std::span<const Flight> flights) {
    using Six = Eigen::Array<double, 6, 1>;
    Basis basis{.period = flights.front().period};
    std::size_t rows = 0;
    for (const Flight& flight : flights) {
        rows += rowsIn(flight.usable);
    }
    const std::size_t stride = rows / 1'000'000 + 1;
    const auto forEachStep = [&](const auto& visit) {
        for (const Flight& flight : flights) {
            for (const RowSpan& span : flight.usable) {
                for (std::size_t row = span.first; row + 1 < span.last; row += stride) {
                    visit(flight, row);
                }
            }
        }
    };
    double count = 0;
    Controls squares = Controls::Zero();
    Six products = Six::Zero();
    Six changes = Six::Constant(1e-30);
    Six misses = Six::Zero();
    Features features(basis.width());
    forEachStep([&](const Flight& flight, std::size_t row) {
        const Controls& controls = flight.controls[row];
        const Controls before = controls - basis.controlMean;
        basis.controlMean += before / ++count;
        squares += before.cwiseProduct(controls - basis.controlMean);

        basis.observe(flight.states[row], controls, features);
        const Outputs outputs = basis.outputsBetween(flight.states[row], flight.states[row + 1]);
        const Six change = basis.period * outputs.head<6>().cast<double>();
        const Six miss = (outputs.tail<6>() - features.head<6>()).cast<double>();
        products += change * miss;
        misses += miss.square();
        changes += change.square();
    });
    const Controls spread = (squares / count).cwiseSqrt();
    basis.controlSpread = (spread.array() > 0).select(spread, 1);
    // Where noise hides it, it is a half, give or take a tenth.
    const Six doubt = (misses - products.square() / changes).max(0) / count / 0.01;
    basis.promptness = ((products + doubt / 2) / (changes + doubt)).max(0).min(1).cast<float>();
    return basis;
}

} // namespace kestrel::flight
