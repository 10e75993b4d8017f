#pragma once

#include "core/flight/control/network.h"
#include "core/flight/control/route.h"
#include "core/flight/model/fit.h"

namespace kestrel::flight {

/// What joins a network to one aircraft. Controls are scaled here, as in a model's features.
struct Rigging {
    double period = 0.02;
    Controls controlMean = Controls::Zero();
    Controls controlSpread = Controls::Ones();
    Hover hover;
    /// The forward and rightward shares of gravity in that hover.
    std::array<float, 2> lean{};
    std::array<float, 4> trim{};
    /// The range of the controls in the logs, which the policy keeps to.
    std::array<float, 4> low{};
    std::array<float, 4> high{};
    /// From aileron, elevator, rudder and collective to the aircraft's own controls, and back, by rows.
    std::array<float, 16> mixer{};
    std::array<float, 16> unmixer{};
};

/// What each scaled control does in the first moments, from a hover: the rates of roll, pitch and yaw in rad/s, and
/// the downward acceleration in units of 5 m/s².
Eigen::Matrix4d controlEffects(const Dynamics& dynamics);

/// The mixer undoes the causal model's control effects, so one wiring serves any order, sign and unit of the controls.
Rigging riggingOf(const Fit& fit);

struct Policy {
    Network network;
    std::vector<float> weights;
    Rigging rigging;
    Route route;
};

/// The errors that a policy sees go no further than this, in metres.
constexpr float farthestError = 3;

/// The hover's one course, or those of the `course.*` settings.
std::vector<Course> coursesFor(Guidance guidance, const Settings& settings, double period);

void savePolicies(const std::vector<Policy>& policies, ArchiveWriter& out);
/// Routes are laid out anew from the settings, so a policy can be tried on other courses.
std::vector<Policy> loadPolicies(ArchiveReader& in, const Settings& settings);

} // namespace kestrel::flight
