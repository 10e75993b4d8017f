#include "core/flight/control/policy.h"

#include "core/flight/model/transfer.h"

#include <Eigen/LU>

namespace kestrel::flight {

static auto fields(Is<Node> auto& x) {
    return std::tie(x.name, x.activation, x.sources);
}
static auto fields(Is<Rigging> auto& x) {
    return std::tie(x.period, x.controlMean, x.controlSpread, x.hover.roll, x.hover.pitch, x.hover.controls, x.lean,
                    x.trim, x.low, x.high, x.mixer, x.unmixer);
}
static auto fields(Is<Policy> auto& x) {
    return std::tie(x.network.nodes, x.network.outputs, x.weights, x.rigging, x.route.guidance, x.route.verticalDelay);
}

Eigen::Matrix4d controlEffects(const Dynamics& dynamics) {
    const Basis& basis = dynamics.basis;
    const Hover hover = hoverOf(dynamics);
    const std::size_t steps = basis.stepsIn(0.2);
    const auto response = [&](const Controls& controls) {
        State state = hover.state();
        Features features = basis.settled(state, hover.controls);
        Eigen::Vector4d sums = Eigen::Vector4d::Zero();
        for (std::size_t step = 0; step < steps; ++step) {
            basis.observe(state, controls, features);
            const Outputs outputs = dynamics.respond(features);
            state = basis.advanced(state, outputs);
            basis.delay(features);
            sums.head<3>() += state.rates;
            sums[3] += outputs[output::acceleration + 2] / 5;
        }
        return Eigen::Vector4d(sums / static_cast<double>(steps));
    };
    constexpr double nudge = 0.2;
    Eigen::Matrix4d effects;
    for (int control = 0; control < 4; ++control) {
        const Controls change = nudge * basis.controlSpread[control] * Controls::Unit(control);
        effects.col(control) = (response(hover.controls + change) - response(hover.controls - change)) / (2 * nudge);
    }
    return effects;
}

Rigging riggingOf(const Fit& fit) {
    using Rows = Eigen::Matrix<float, 4, 4, Eigen::RowMajor>;
    const Dynamics& dynamics = fit[Method::Causal].dynamics;
    const Basis& basis = dynamics.basis;
    Rigging rigging{basis.period, basis.controlMean, basis.controlSpread, hoverOf(dynamics)};
    const Features features = basis.settled(rigging.hover.state(), rigging.hover.controls);
    Eigen::Vector2f::Map(rigging.lean.data()) = features.segment<2>(feature::down);
    Eigen::Vector4f::Map(rigging.trim.data()) = features.segment<4>(feature::controls);
    Eigen::Vector4f::Map(rigging.low.data()) = fit.low.segment<4>(feature::controls);
    Eigen::Vector4f::Map(rigging.high.data()) = fit.high.segment<4>(feature::controls);
    const Eigen::Matrix4d effects = controlEffects(dynamics);
    Rows::Map(rigging.unmixer.data()) = effects.cast<float>();
    Rows::Map(rigging.mixer.data()) = effects.inverse().cast<float>();
    return rigging;
}

std::vector<Course> coursesFor(Guidance guidance, const Settings& settings, double period) {
    if (guidance != Guidance::Hover) {
        return coursesOf(settings, period);
    }
    return std::vector(1, Course{"hover", period});
}

void savePolicies(const std::vector<Policy>& policies, ArchiveWriter& out) {
    transfer(out, policies);
}

std::vector<Policy> loadPolicies(ArchiveReader& in, const Settings& settings) {
    std::vector<Policy> policies;
    transfer(in, policies);
    for (Policy& policy : policies) {
        Route& route = policy.route;
        route =
            routeOf(coursesFor(route.guidance, settings, policy.rigging.period), route.guidance, route.verticalDelay);
    }
    return policies;
}

} // namespace kestrel::flight
