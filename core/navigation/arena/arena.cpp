#include "core/navigation/arena/arena.h"

#include <algorithm>

namespace kestrel::navigation {

Point Wall::nearestTo(Point point) const {
    const Point span = to - from;
    const double squared = span.dot(span);
    return squared > 0 ? from + span * std::clamp((point - from).dot(span) / squared, 0.0, 1.0) : from;
}

Bounds Arena::bounds() const {
    Bounds all{start.position, start.position};
    const auto include = [&](Point point, double radius) {
        all.low = {std::min(all.low.x, point.x - radius), std::min(all.low.y, point.y - radius)};
        all.high = {std::max(all.high.x, point.x + radius), std::max(all.high.y, point.y + radius)};
    };
    for (const Wall& wall : walls) {
        include(wall.from, 0);
        include(wall.to, 0);
    }
    for (const Obstacle& obstacle : obstacles) {
        include(obstacle.center, obstacle.radius);
    }
    return all;
}

double Arena::clearance(Point point) const {
    double least = std::numeric_limits<double>::infinity();
    for (const Wall& wall : walls) {
        least = std::min(least, (wall.nearestTo(point) - point).length());
    }
    for (const Obstacle& obstacle : obstacles) {
        least = std::min(least, (obstacle.center - point).length() - obstacle.radius);
    }
    return least;
}

Wall Arena::baseOf(const Target& target) const {
    const auto wall = std::ranges::min_element(
        walls, {}, [&](const Wall& one) { return (one.nearestTo(target.place) - target.place).length(); });
    const Point middle = wall == walls.end() ? target.place : wall->nearestTo(target.place);
    const Point span = wall == walls.end() || wall->from == wall->to ? Point{1, 0} : wall->to - wall->from;
    const Point half = span * (target.width / 2 / span.length());
    return {middle - half, middle + half};
}

} // namespace kestrel::navigation
