#pragma once

#include "core/flight/model/bands.h"
#include "core/flight/model/local_regression.h"
#include "core/io/archive.h"

namespace kestrel::flight {

enum class Method : std::uint8_t {
    Hold,
    ConstantVelocity,
    Linear,
    LocalNoHidden,
    LocalNoPriors,
    Local,
    Causal,
    Refined
};
constexpr std::size_t methodCount = 8;

struct FittedModel {
    Dynamics dynamics;
    decltype(Structure::free) free{};
    Kernel kernel{};
    double ridge = 0;
    Bands bands{};
    /// Mean distances at the horizon, on folds that were left out. NaN if a prediction diverges.
    PerQuantity validation = PerQuantity::Zero();
};

/// All that was learnt from a set of logs.
struct Fit {
    Channels channels;
    /// By Method.
    std::array<FittedModel, methodCount> models;
    /// The causal model, fitted without each fold in turn.
    std::vector<Dynamics> refits;
    /// Of each feature, and then of each output.
    Eigen::VectorXf spread;
    /// The envelope: the range of each feature up to `feature::one`, but for a thousandth of the rows at each end.
    Eigen::Matrix<float, feature::one, 1> low;
    Eigen::Matrix<float, feature::one, 1> high;

    [[nodiscard]] FittedModel& operator[](Method method) { return models[static_cast<std::size_t>(method)]; }
    [[nodiscard]] const FittedModel& operator[](Method method) const {
        return models[static_cast<std::size_t>(method)];
    }
    [[nodiscard]] const Basis& basis() const { return models[0].dynamics.basis; }
    /// The fitted model with the least error on the folds that were left out.
    [[nodiscard]] Method best() const;
};

void saveFit(const Fit& fit, ArchiveWriter& out);
Fit loadFit(ArchiveReader& in);

} // namespace kestrel::flight
