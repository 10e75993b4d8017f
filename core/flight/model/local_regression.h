#pragma once

#include "core/engine/context.h"
#include "core/engine/random.h"
#include "core/flight/model/structure.h"

#include <limits>

namespace kestrel::flight {

/// The bandwidth at which every transition weighs the same.
constexpr double everywhere = std::numeric_limits<double>::infinity();

/// In what two transitions must be alike to count as near. The fewer inputs, the narrower a bandwidth the data can
/// fill.
enum class Nearness : std::uint8_t { Everything, Velocity, Sticks };

/// The weights of local regression: a Gaussian of the distance in standard deviations.
struct Kernel {
    Nearness nearness = Nearness::Everything;
    double bandwidth = everywhere;
};

/// Where local models are cached: the means of clusters of the transitions.
struct Centres {
    Nearness nearness = Nearness::Everything;
    /// A row for each, in standard deviations from the mean.
    Eigen::Matrix<float, Eigen::Dynamic, feature::one> places{};
    /// The share of the transitions that is nearest to each.
    Eigen::VectorXf shares{};
    /// The variance of the transitions about their centres, over which neighbours are blended.
    float blur = 1;
};
Centres centresOf(const Transitions& transitions, Nearness nearness, int count, Random random);

/// A model, and the same fitted without each fold in turn.
struct FoldModels {
    Dynamics whole;
    std::vector<Dynamics> without;
};

/// Weighted sums of the products of a table's columns, for each centre and fold. Any structure and ridge can be solved
/// from them without the data.
class Moments {
public:
    /// `table` has a row for each transition: the transitions' own, or a filtered copy.
    Moments(const Transitions& transitions, const Transitions::Table& table, const Centres& centres, double bandwidth,
            const Context& context);

    /// `ridge` is the share of its variance that is added to each feature.
    [[nodiscard]] FoldModels solve(const Structure& structure, double ridge) const;
    /// Replaces one output of models that came from moments with the same centres and bandwidth.
    void solveRow(int row, const Structure& structure, double ridge, FoldModels& models) const;
    /// The unweighted sums.
    [[nodiscard]] Eigen::MatrixXd total() const;

private:
    Dynamics blank_;
    Eigen::VectorXf shares_;
    /// By fold.
    std::vector<Eigen::MatrixXd> global_;
    /// By centre, then fold.
    std::vector<std::vector<Eigen::MatrixXd>> local_;
};

/// Locally weighted regression with nothing cached: a pass over all transitions for each query.
class ExactRegression {
public:
    ExactRegression(Transitions transitions, Structure structure, Kernel kernel, double ridge);

    [[nodiscard]] Outputs respond(const Features& query) const;
    /// Open loop, with the position relative to the start's.
    [[nodiscard]] State predict(const Start& start, std::size_t steps) const;

private:
    Transitions transitions_;
    Structure structure_;
    Kernel kernel_;
    double ridge_;
    Eigen::MatrixXd fallback_;
};

/// Frees fewer coefficients in a row: drops those that the Bayesian information criterion finds no evidence for. That
/// takes `sums` of `count` transitions whose residuals are uncorrelated. Returns the criterion, for which less is
/// better.
double prune(Structure& structure, int row, const Eigen::MatrixXd& sums, double count);

} // namespace kestrel::flight
