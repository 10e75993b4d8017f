#include "core/flight/control/fitness_to_fly.h"

#include "core/flight/control/policy.h"
#include "core/flight/log/control_health.h"
#include "core/io/error.h"

#include <Eigen/LU>

#include <format>

namespace kestrel::flight {

namespace {

constexpr std::string_view flySweeps =
    "Log a minute or two of hover with each control swept by itself, from slow to fast, by hand or with a test signal "
    "added to the autopilot's output";

/// How much the effect of a control may differ between fits to parts of the logs, as a share of it.
constexpr double mostDisagreement = 0.3;

[[noreturn]] void refuse(const std::string& cause, std::string_view remedy) {
    throw InputError(
        std::format("No policy can be searched for. {} {}, or set task to none to inspect the fit", cause, remedy));
}

} // namespace

void requireFitToSearch(const Fit& fit, std::span<const Flight> flights) {
    if (fit.channels != Channels()) {
        refuse("The logs lack a part of the state or a control.",
               "Log position, attitude with heading, velocity, rates and all four controls");
    }
    for (const Finding& finding : examineControls(flights)) {
        if (finding.severity != Severity::Note) {
            refuse("The logs cannot identify the effect of the controls. " + finding.text, flySweeps);
        }
    }
    if (!fit[Method::Causal].validation.allFinite()) {
        refuse("The causal model is unstable: its predictions diverge on flights that it has not seen.", flySweeps);
    }
    const Eigen::Matrix4d effects = controlEffects(fit[Method::Causal].dynamics);
    const auto refuseControl = [&](Eigen::Index control, std::string_view cause) {
        refuse(
            std::format("The logs cannot identify the effect of {}: {}.", flights.front().controlNames[control], cause),
            flySweeps);
    };
    const Eigen::Matrix4d inverse = (effects + 1e-9 * Eigen::Matrix4d::Identity()).inverse();
    if (Eigen::Index weakest = 0; inverse.rowwise().norm().maxCoeff(&weakest) > 1e4) {
        refuseControl(weakest, "it shows none of its own");
    }
    for (const Dynamics& refit : fit.refits) {
        // In terms of the controls themselves: with no doubt, this would be the identity.
        const Eigen::Vector4d doubt = ((inverse * controlEffects(refit)).diagonal().array() - 1).abs();
        if (Eigen::Index worst = 0; !(doubt.maxCoeff(&worst) < mostDisagreement)) {
            refuseControl(worst, "parts of the logs disagree about it");
        }
    }
    const Rigging rigging = riggingOf(fit);
    for (int control = 0; control < 4; ++control) {
        const float share =
            (rigging.trim[control] - rigging.low[control]) / (rigging.high[control] - rigging.low[control]);
        if (!(share > 0.1F && share < 0.9F)) {
            refuse(std::format("The model would hover with {} at {:.5g}, at the edge of what was logged.",
                               flights.front().controlNames[control], rigging.hover.controls[control]),
                   flySweeps);
        }
    }
    const PerQuantity& model = fit[fit.best()].validation;
    const PerQuantity& constant = fit[Method::ConstantVelocity].validation;
    if (!(model[0] < constant[0]) || !(model[1] < constant[1])) {
        refuse(std::format(
                   "On flights that it has not seen, the best model misses by {:.3g} m and {:.3g} m/s, and so loses "
                   "to constant velocity, with {:.3g} m and {:.3g} m/s.",
                   model[0], model[1], constant[0], constant[1]),
               std::format("Check that the controls are logged on the state's clock. {}", flySweeps));
    }
}

} // namespace kestrel::flight
