#include "core/flight/control/route.h"

#include <cmath>

namespace kestrel::flight {

namespace {

SetPoint between(const Course& course, double seconds) {
    const double step = std::max(0.0, seconds / course.period);
    const SetPoint& from = course.at(static_cast<std::size_t>(step));
    const SetPoint& to = course.at(static_cast<std::size_t>(step) + 1);
    const double share = step - std::floor(step);
    return {from.position + share * (to.position - from.position),
            from.velocity + share * (to.velocity - from.velocity), std::lerp(from.heading, to.heading, share),
            std::lerp(from.turnRate, to.turnRate, share)};
}

} // namespace

Route routeOf(std::span<const Course> courses, Guidance guidance, double verticalDelay) {
    Route route{.guidance = guidance, .knots = {}, .legs = {}, .verticalDelay = verticalDelay};
    double fastest = 1e-4;
    for (const Course& course : courses) {
        const auto first = static_cast<float>(route.knots.size());
        const double duration = static_cast<double>(course.points.size() - 1) * course.period + std::abs(verticalDelay);
        for (int index = 0; index <= static_cast<int>(std::ceil(duration / knot::period)) + 1; ++index) {
            const auto at = [&](double offset) {
                const double seconds = index * double{knot::period} + offset;
                SetPoint point = between(course, seconds - std::max(0.0, -verticalDelay));
                const SetPoint height = between(course, seconds - std::max(0.0, verticalDelay));
                point.position.z() = height.position.z();
                point.velocity.z() = height.velocity.z();
                return point;
            };
            const SetPoint now = at(0);
            const SetPoint before = at(-knot::period / 2);
            const SetPoint after = at(knot::period / 2);
            Eigen::Matrix<double, knot::size, 1> values;
            values << now.position, now.velocity, (after.velocity - before.velocity) / knot::period,
                (at(knot::lookAhead).velocity - now.velocity) / knot::lookAhead, std::cos(now.heading / 2),
                std::sin(now.heading / 2), now.turnRate, (after.turnRate - before.turnRate) / knot::period;
            Eigen::Matrix<float, knot::size, 1>::Map(route.knots.emplace_back().data()) = values.cast<float>();
            fastest = std::max(fastest, now.velocity.squaredNorm() + std::pow(headingReach * now.turnRate, 2));
        }
        route.legs.push_back({course.name, first, static_cast<float>(route.knots.size() - 1)});
    }
    route.slow = static_cast<float>(0.02 * fastest);
    return route;
}

} // namespace kestrel::flight
