#include "widgets/navigation/parts.h"

#include <QPolygonF>

#include <algorithm>
#include <ranges>
#include <utility>

namespace kestrel::navigation {

namespace {

using Kind = Part::Kind;

constexpr double grid = 0.01;

double rounded(double value, double step) {
    return std::round(value / step) * step;
}

double sized(double size) {
    return std::clamp(rounded(size, 0.001), 2 * Arena::smallest, Arena::reach);
}

Point middleOf(const Wall& wall) {
    return (wall.from + wall.to) * 0.5;
}

void moveCorners(Arena& arena, std::initializer_list<Point> corners, Point by) {
    for (Wall& wall : arena.walls) {
        for (Point* end : {&wall.from, &wall.to}) {
            if (std::ranges::contains(corners, *end)) {
                *end = *end + by;
            }
        }
    }
}

} // namespace

QString nameOf(Kind kind) {
    constexpr std::array names{"Robot", "Obstacle", "Target", "Wall"};
    return names.at(std::to_underlying(kind));
}

Point onGrid(Point point, const Pointer& pointer) {
    return pointer.free ? point : Point{rounded(point.x, grid), rounded(point.y, grid)};
}

std::optional<Point> cornerAt(const Arena& arena, const Pointer& pointer) {
    for (const Wall& wall : arena.walls) {
        for (const Point end : {wall.from, wall.to}) {
            if (!pointer.free && (end - pointer.at).length() <= pointer.reach) {
                return end;
            }
        }
    }
    return std::nullopt;
}

Point snapped(const Arena& arena, const Pointer& pointer) {
    return cornerAt(arena, pointer).value_or(onGrid(pointer.at, pointer));
}

Arena moved(Arena arena, Part part, Point by) {
    if (part.kind == Kind::Robot) {
        arena.start.position = arena.start.position + by;
    } else if (part.kind == Kind::Obstacle) {
        arena.obstacles[part.index].center = arena.obstacles[part.index].center + by;
    } else if (part.kind == Kind::Target) {
        Target& target = arena.targets[part.index];
        target.place = middleOf(arena.baseOf(target)) + by;
        target.place = middleOf(arena.baseOf(target));
    } else {
        moveCorners(arena, {arena.walls[part.index].from, arena.walls[part.index].to}, by);
    }
    return arena;
}

Arena reshaped(Arena arena, Part part, std::size_t handle, const Pointer& pointer) {
    if (part.kind == Kind::Robot) {
        const Point ahead = pointer.at - arena.start.position;
        arena.start.heading = rounded(std::atan2(ahead.y, ahead.x), pointer.free ? degree / 10 : 5 * degree);
    } else if (part.kind == Kind::Obstacle) {
        Obstacle& obstacle = arena.obstacles[part.index];
        obstacle.radius = sized((pointer.at - obstacle.center).length());
    } else if (part.kind == Kind::Target) {
        Target& target = arena.targets[part.index];
        const Wall base = arena.baseOf(target);
        const Point along = (base.to - base.from) * (1 / target.width);
        target.width = sized(2 * std::abs(along.dot(pointer.at - middleOf(base))));
        target.height = sized(std::abs(along.cross(pointer.at - middleOf(base))));
    } else {
        const Point end = handle == 0 ? arena.walls[part.index].from : arena.walls[part.index].to;
        moveCorners(arena, {end}, snapped(arena, pointer) - end);
    }
    return arena;
}

std::optional<Part> partAt(const Document& document, const Pointer& pointer) {
    const Arena& arena = document.saved();
    const auto within = [&](Point point, double radius) { return (point - pointer.at).length() <= radius; };
    if (pointer.robot && within(pointer.robot->position, document.robotRadius())) {
        return Part{Kind::Robot};
    }
    for (std::size_t index = arena.obstacles.size(); index-- > 0;) {
        if (within(arena.obstacles[index].center, std::max(arena.obstacles[index].radius, pointer.reach))) {
            return Part{Kind::Obstacle, index};
        }
    }
    for (std::size_t index = arena.targets.size(); index-- > 0;) {
        QPolygonF outline;
        for (const Point corner : outlineOf(arena, arena.targets[index])) {
            outline << QPointF(corner.x, corner.y);
        }
        if (outline.containsPoint({pointer.at.x, pointer.at.y}, Qt::OddEvenFill) ||
            within(arena.baseOf(arena.targets[index]).nearestTo(pointer.at), pointer.reach)) {
            return Part{Kind::Target, index};
        }
    }
    if (within(arena.start.position, document.robotRadius())) {
        return Part{Kind::Robot};
    }
    for (std::size_t index = arena.walls.size(); index-- > 0;) {
        if (within(arena.walls[index].nearestTo(pointer.at), pointer.reach)) {
            return Part{Kind::Wall, index};
        }
    }
    return std::nullopt;
}

std::vector<Point> outlineOf(Shape shape, const Wall& base, double height, Point inside) {
    const Point span = base.to - base.from;
    const double side = span.cross(inside - base.from) > 0 ? -1 : 1;
    const Point up = Point{-span.y, span.x} * (side * height / std::max(span.length(), Arena::smallest));
    if (shape == Shape::Triangle) {
        return {base.from, base.to, middleOf(base) + up};
    }
    return {base.from, base.to, base.to + up, base.from + up};
}

std::vector<Point> outlineOf(const Arena& arena, const Target& target) {
    return outlineOf(target.shape, arena.baseOf(target), target.height, arena.start.position);
}

std::vector<Point> handlesOf(const Document& document) {
    const Arena& arena = document.arena();
    const auto part = document.selection();
    if (!part) {
        return {};
    }
    if (part->kind == Kind::Robot) {
        return {arena.start.position + direction(arena.start.heading) * (1.8 * document.robotRadius())};
    }
    if (part->kind == Kind::Obstacle) {
        return {arena.obstacles[part->index].center + Point{arena.obstacles[part->index].radius, 0}};
    }
    if (part->kind == Kind::Target) {
        Target box = arena.targets[part->index];
        box.shape = Shape::Rectangle;
        return outlineOf(arena, box) | std::views::drop(2) | std::ranges::to<std::vector>();
    }
    return {arena.walls[part->index].from, arena.walls[part->index].to};
}

QString describeSelection(const Document& document) {
    const Arena& arena = document.arena();
    const auto part = document.selection();
    const auto cm = [](double metres) { return QString::number(100 * metres, 'f', 1); };
    const auto at = [&](Point point) { return QString("at (%1, %2) cm").arg(cm(point.x), cm(point.y)); };
    if (!part) {
        return {};
    }
    if (part->kind == Kind::Robot) {
        return QString("Start %1, heading %2°. Drag the handle, or press [ or ], to turn it.")
            .arg(at(arena.start.position))
            .arg(std::lround(arena.start.heading / degree));
    }
    if (part->kind == Kind::Obstacle) {
        const Obstacle& obstacle = arena.obstacles[part->index];
        return QString("Obstacle %1, radius %2 cm. Drag the handle, or press [ or ], to resize it.")
            .arg(at(obstacle.center), cm(obstacle.radius));
    }
    if (part->kind == Kind::Target) {
        const Target& target = arena.targets[part->index];
        return QString("Target %1, %2 cm wide and %3 cm high. Drag a handle to resize it.")
            .arg(at(target.place), cm(target.width), cm(target.height));
    }
    const Wall& wall = arena.walls[part->index];
    return QString("Wall of %1 cm. Drag an end to move that corner.").arg(cm((wall.to - wall.from).length()));
}

void deleteSelection(Document& document) {
    const auto part = document.selection();
    if (!part || part->kind == Kind::Robot) {
        return;
    }
    Arena arena = document.saved();
    const auto erase = [&](auto& parts) { parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(part->index)); };
    if (part->kind == Kind::Obstacle) {
        erase(arena.obstacles);
    } else if (part->kind == Kind::Target) {
        erase(arena.targets);
    } else {
        erase(arena.walls);
    }
    document.select({});
    document.draft(std::move(arena));
    document.commit("Delete " + nameOf(part->kind));
}

void nudgeSelection(Document& document, Point steps) {
    if (const auto part = document.selection()) {
        document.draft(moved(document.saved(), *part, steps * grid));
        document.commit("Move " + nameOf(part->kind));
    }
}

void adjustSelection(Document& document, int steps) {
    const auto part = document.selection();
    if (!part || part->kind == Kind::Wall) {
        return;
    }
    Arena arena = document.saved();
    const auto grow = [&](double& size) { size = sized(size + steps * std::max(0.001, size / 10)); };
    if (part->kind == Kind::Robot) {
        arena.start.heading -= steps * 15 * degree;
    } else if (part->kind == Kind::Obstacle) {
        grow(arena.obstacles[part->index].radius);
    } else {
        grow(arena.targets[part->index].width);
        grow(arena.targets[part->index].height);
    }
    document.draft(std::move(arena));
    document.commit((part->kind == Kind::Robot ? "Turn " : "Resize ") + nameOf(part->kind));
}

void clearArena(Document& document) {
    Arena arena = document.saved();
    const auto [low, high] = arena.bounds();
    const Point right{high.x, low.y};
    const Point left{low.x, high.y};
    arena.walls = {{low, right}, {right, high}, {high, left}, {left, low}};
    arena.obstacles.clear();
    document.select({});
    document.draft(std::move(arena));
    document.commit("Clear Arena");
}

} // namespace kestrel::navigation
