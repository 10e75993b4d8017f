#pragma once

#include "core/flight/model/errors.h"
#include "core/flight/model/local_regression.h"
#include "core/io/archive.h"

namespace kestrel::flight {

/// Gradient descent (Adam) on the error of whole predictions, rather than of single steps. It learns one correction to
/// all of a model's cells, and how much of the recent errors to carry on.
class Refinement {
public:
    /// Trains on `starts`, which must outlive it, for `steps` ahead. `errors` are the model's there before refining.
    /// `sums` are the Moments::total of the transitions.
    Refinement(Dynamics model, const Structure& structure, const Transitions& transitions, const Eigen::MatrixXd& sums,
               std::vector<const Start*> starts, std::size_t steps, const PerQuantity& errors);

    /// Takes one iteration's updates, but for those whose predictions diverge. Returns whether it took any.
    [[nodiscard]] bool iterate(Random random, const Context& context);
    /// The model after a running mean of the updates, which evens out their noise.
    [[nodiscard]] Dynamics model() const { return modelAt(average_); }

    void save(ArchiveWriter& out) const;
    void load(ArchiveReader& in);

private:
    [[nodiscard]] Dynamics modelAt(const Eigen::VectorXf& parameters) const;
    [[nodiscard]] Eigen::VectorXf gradient(Random& random);
    void setSlopes(std::span<const Start* const> batch);

    Dynamics first_;
    std::vector<const Start*> starts_;
    std::size_t steps_;
    PerQuantity weights_;
    /// For each output, what turns parameters into coefficients, such that all parameters matter about as much.
    std::array<Eigen::MatrixXf, output::count> directions_;
    Dynamics::Carry carryScale_;

    Eigen::VectorXf parameters_;
    Eigen::VectorXf average_;
    Eigen::VectorXf momentum_;
    Eigen::VectorXf power_;
    std::int64_t updates_ = 0;

    Rollout rollout_;
    std::vector<Rollout::StateSlopes> slopes_;
};

} // namespace kestrel::flight
