#pragma once

#include "core/engine/settings.h"
#include "core/flight/model/dynamics.h"

namespace kestrel::flight {

/// Prior knowledge: which coefficients are fitted, and the values of the others.
struct Structure {
    Eigen::Array<bool, output::count, Eigen::Dynamic> free;
    /// Zero where they are free.
    Coefficients fixed;

    [[nodiscard]] std::vector<int> freeIn(int row) const;
    [[nodiscard]] Structure withoutHidden() const;
};

/// Every coefficient is fitted.
Structure noPriors(const Basis& basis);

/// What holds of any aircraft, as far as the logs have the channels for it: the pose moves by the time step times the
/// velocity and the rates, and gravity pulls at 9.81 m/s² without turning the body. The `rules` of `model.structure`
/// are applied to that in order. Throws InputError.
Structure structureOf(const Basis& basis, const Channels& channels, const Names& rules);

struct Term {
    /// As rules write it.
    std::string name;
    std::string meaning;
    /// The size of the model's unit in that of the logs.
    double scale = 1;
};
std::vector<Term> outputTerms();
std::vector<Term> featureTerms(const Basis& basis);

} // namespace kestrel::flight
