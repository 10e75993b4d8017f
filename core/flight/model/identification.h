#pragma once

#include "core/engine/context.h"
#include "core/flight/model/fit.h"
#include "core/flight/model/refinement.h"
#include "core/flight/model/validation.h"

#include <optional>

namespace kestrel::flight {

struct FitOptions {
    int hidden = 3;
    int cells = 16;
    /// By default, cross-validation chooses.
    std::optional<double> bandwidth{};
    /// Seconds ahead at which models are chosen and refined.
    double horizon = 0.5;
    /// As `model.structure`.
    Names rules{};
};

/// The usable stretches in their folds, or of very long logs a sample that is plenty. `steps` is the horizon.
std::vector<Piece> fittedPiecesOf(std::span<const Flight> flights, std::size_t steps);

/// Fits every model to a set of logs. The one-step models are ready at once, and the refined one improves by
/// iterations.
class Identification {
public:
    /// The flights must outlive it. Throws InputError if there is too little to fit, or the fit diverges.
    Identification(std::span<const Flight> flights, const FitOptions& options, std::uint64_t seed,
                   const Context& context);

    /// Returns the errors on the folds that are left out. Throws std::runtime_error if the model diverges.
    /// Once cancelled it is half done, until `load` undoes that.
    PerQuantity refine(std::int64_t iteration, const Context& context);
    /// Brings the refined model's bands up to date, which takes longer than an iteration.
    void calibrate(const Context& context);

    [[nodiscard]] const Fit& fit() const { return fit_; }

    void save(ArchiveWriter& out) const;
    void load(ArchiveReader& in);

private:
    void fitOneStepModels(const FitOptions& options, const Context& context);
    void calibrate(Method method, std::span<const Dynamics> without, const Context& context);
    void startRefining(const FoldModels& first, const Structure& structure, const Eigen::MatrixXd& sums);
    [[nodiscard]] std::vector<Dynamics> refinedFolds() const;

    std::uint64_t seed_;
    std::vector<Piece> pieces_;
    std::size_t steps_;
    Transitions transitions_;
    Validation validation_;
    /// With fewer starts, since each is sampled many times.
    Validation calibration_;
    Fit fit_;

    std::vector<std::vector<Start>> starts_;
    /// One without each fold, for validation, and then the one on all of them.
    std::vector<Refinement> refinements_;
};

} // namespace kestrel::flight
