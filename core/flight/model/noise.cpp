#include "core/flight/model/noise.h"

#include "core/engine/parallel.h"
#include "core/flight/log/attitude.h"
#include "core/flight/model/products.h"

#include <numbers>

namespace kestrel::flight {

namespace {

using Eigen::Index;

/// Seconds of autocovariance from which a spectrum is estimated.
constexpr double longestLag = 4;
constexpr Index frequencyCount = 40;

/// Turns an autocovariance into a spectrum, at frequencies that are evenly spaced in their square root: between the
/// even spacing that likelihood asks for, and the logarithmic one that serves every horizon alike.
Eigen::MatrixXd spectrumTransform(Index lags) {
    Eigen::MatrixXd transform(frequencyCount, lags);
    for (Index frequency = 0; frequency < frequencyCount; ++frequency) {
        const double angle = std::numbers::pi * std::pow((static_cast<double>(frequency) + 0.5) / frequencyCount, 2);
        for (Index lag = 0; lag < lags; ++lag) {
            const double x = static_cast<double>(lag) / static_cast<double>(lags);
            const double parzen = x < 0.5 ? 1 - 6 * x * x * (1 - x) : 2 * std::pow(1 - x, 3);
            transform(frequency, lag) = (lag == 0 ? 1 : 2) * parzen * std::cos(angle * static_cast<double>(lag));
        }
    }
    return transform;
}

/// The spectra of sensor noise, white noise, gusts and drift of unit variance, for a range of gust spans.
struct Spectra {
    Spectra(double period, Index lags) : transform(spectrumTransform(lags)) {
        const auto spectrumOf = [&](const Noise& noise) -> Eigen::VectorXd {
            return transform * noise.autocovariance(period, lags);
        };
        Shapes shapes;
        shapes << spectrumOf({.sensor = 1}), spectrumOf({.white = 1}), spectrumOf({}), spectrumOf({.drift = 1});
        for (int candidate = 0; period * std::pow(1.2, candidate) < std::max(2.5, 2 * period); ++candidate) {
            const double span = period * std::pow(1.2, candidate);
            shapes.col(2) = spectrumOf({.gust = 1, .gustSpan = span});
            bySpan.emplace_back(span, shapes);
        }
    }

    using Shapes = Eigen::Matrix<double, frequencyCount, 4>;
    Eigen::MatrixXd transform;
    std::vector<std::pair<double, Shapes>> bySpan;
};

/// Minimises Whittle's approximation of the likelihood: by multiplicative updates of the four variances, for each of
/// a range of gust spans.
Noise fitSpectrum(const Eigen::VectorXd& autocovariance, const Spectra& spectra) {
    using Spectrum = Eigen::Array<double, frequencyCount, 1>;
    if (autocovariance[0] < 1e-20) {
        return {};
    }
    const Spectrum measured = (spectra.transform * autocovariance).array().max(1e-7 * autocovariance[0]);
    Noise best;
    double leastMisfit = std::numeric_limits<double>::infinity();
    for (const auto& [span, shapes] : spectra.bySpan) {
        Eigen::Vector4d variances = Eigen::Vector4d::Constant(autocovariance[0] / 5);
        Spectrum modelled;
        for (int iteration = 0; iteration < 200; ++iteration) {
            modelled = shapes * variances;
            variances.array() *= (shapes.transpose() * (measured / modelled.square()).matrix()).array() /
                                 (shapes.transpose() * modelled.inverse().matrix()).array();
            variances = variances.cwiseMax(1e-12 * autocovariance[0]);
        }
        const double misfit = (measured / modelled + modelled.log()).sum();
        if (misfit < leastMisfit) {
            leastMisfit = misfit;
            const Eigen::Vector4d sizes = variances.cwiseSqrt();
            best = {sizes[0], sizes[1], sizes[2], span, sizes[3]};
        }
    }
    return best;
}

/// One step of a process of unit variance that stays alike over `span` steps.
void wander(double& value, double span, Random& random) {
    const double kept = std::exp(-1 / span);
    value = kept * value + std::sqrt(1 - kept * kept) * random.normal();
}

} // namespace

Eigen::VectorXd Noise::autocovariance(double period, Index lags) const {
    const Eigen::ArrayXd seconds = period * Eigen::ArrayXd::LinSpaced(lags, 0, static_cast<double>(lags - 1));
    Eigen::VectorXd result = gust * gust * (-seconds / gustSpan).exp() + drift * drift * (-seconds / driftSpan).exp();
    result[0] += white * white + 2 * sensor * sensor;
    result[1] -= sensor * sensor;
    return result;
}

Eigen::VectorXd autocovarianceOf(const Eigen::VectorXf& residuals, std::span<const Transitions::Run> runs, Index lags) {
    Eigen::VectorXd sums = Eigen::VectorXd::Zero(lags);
    constexpr Index block = 1024;
    for (const Transitions::Run& run : runs) {
        Eigen::VectorXd own = Eigen::VectorXd::Zero(run.count + lags);
        own.head(run.count) = residuals.segment(run.first, run.count).cast<double>();
        for (Index first = 0; first < run.count; first += block) {
            addCorrelation(std::span(&own[first], std::min(block, run.count - first)), &own[first], 1,
                           std::span(sums.data(), lags));
        }
    }
    return sums / static_cast<double>(residuals.size());
}

NoiseModel fitNoise(const Eigen::MatrixXf& residuals, const Transitions& transitions) {
    const auto lags = std::max<Index>(8, static_cast<Index>(transitions.basis.stepsIn(longestLag)));
    const Spectra spectra(transitions.basis.period, lags);
    NoiseModel model;
    parallelFor(model.size(), [&](std::size_t row) {
        model[row] =
            fitSpectrum(autocovarianceOf(residuals.col(static_cast<Index>(row)), transitions.runs, lags), spectra);
    });
    return model;
}

NoiseSource::NoiseSource(const NoiseModel& model, double period, Random random)
    : model_(model), period_(period), random_(random) {
    for (int row = 0; row < output::dynamic; ++row) {
        gusts_[row] = random_.normal();
        drifts_[row] = random_.normal();
    }
}

Accelerations NoiseSource::disturbance() {
    Accelerations result;
    for (int row = 0; row < output::dynamic; ++row) {
        const Noise& noise = model_[row];
        wander(gusts_[row], noise.gustSpan / period_, random_);
        wander(drifts_[row], Noise::driftSpan / period_, random_);
        result[row] =
            static_cast<float>(noise.white * random_.normal() + noise.gust * gusts_[row] + noise.drift * drifts_[row]);
    }
    return result;
}

Outputs NoiseSource::sensorError() {
    Outputs error;
    for (int row = 0; row < output::count; ++row) {
        error[row] = static_cast<float>(period_ * model_[row].sensor * random_.normal());
    }
    return error;
}

State misread(const State& state, const Outputs& error) {
    const auto part = [&](int first) -> Eigen::Vector3d { return error.segment<3>(first).cast<double>(); };
    return {.position = state.position + state.attitude * part(output::displacement),
            .attitude = state.attitude * fromRotationVector(part(output::rotation)),
            .velocity = state.velocity + state.attitude * part(output::acceleration),
            .rates = state.rates + part(output::angularAcceleration)};
}

} // namespace kestrel::flight
