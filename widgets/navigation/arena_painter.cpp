#include "widgets/navigation/arena_painter.h"

#include "widgets/common/theme.h"
#include "widgets/navigation/parts.h"

#include <QPainter>

#include <algorithm>
#include <ranges>

namespace kestrel::navigation {

namespace {

QColor faded(QColor color, double opacity) {
    color.setAlphaF(static_cast<float>(opacity));
    return color;
}

QPen line(const QColor& color, double width, Qt::PenStyle style = Qt::SolidLine) {
    return {color, width, style, Qt::RoundCap, Qt::RoundJoin};
}

/// The least of 1, 2 or 5 times a power of ten that is at least `length`.
double roundLength(double length) {
    const double power = std::pow(10, std::floor(std::log10(length)));
    const double lead = length / power;
    return power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
}

/// Fills the transparent pixels that can be reached from `seed`.
void flood(QImage& image, QPoint seed, QRgb color) {
    const auto row = [&](int y) { return reinterpret_cast<QRgb*>(image.scanLine(y)); };
    std::vector<QPoint> open{seed};
    while (!open.empty()) {
        const QPoint from = open.back();
        open.pop_back();
        if (!image.valid(from) || row(from.y())[from.x()] != 0) {
            continue;
        }
        QRgb* pixels = row(from.y());
        int first = from.x();
        while (first > 0 && pixels[first - 1] == 0) {
            --first;
        }
        int last = first;
        for (; last < image.width() && pixels[last] == 0; ++last) {
            pixels[last] = color;
        }
        for (const int y : {std::max(from.y() - 1, 0), std::min(from.y() + 1, image.height() - 1)}) {
            const QRgb* next = row(y);
            for (int x = first; x < last; ++x) {
                if (next[x] == 0 && (x == first || next[x - 1] != 0)) {
                    open.emplace_back(x, y);
                }
            }
        }
    }
}

/// How far a ray goes before it meets something.
double sightOf(const Arena& arena, Point from, Point along) {
    double nearest = 4 * Arena::reach;
    for (const Wall& wall : arena.walls) {
        const Point span = wall.to - wall.from;
        const double distance = (wall.from - from).cross(span) / along.cross(span);
        const double share = (wall.from - from).cross(along) / along.cross(span);
        if (distance > 0 && share >= 0 && share <= 1) {
            nearest = std::min(nearest, distance);
        }
    }
    for (const auto& [center, radius] : arena.obstacles) {
        const double ahead = along.dot(center - from);
        const double aside = along.cross(center - from);
        if (ahead > 0 && std::abs(aside) < radius) {
            nearest = std::clamp(ahead - std::sqrt(radius * radius - aside * aside), 0.0, nearest);
        }
    }
    return nearest;
}

} // namespace

QColor fieldColor(std::size_t field) {
    return seriesColor(1 + static_cast<int>(field));
}

ArenaPainter::ArenaPainter(QPainter& painter, const QPalette& palette, const QTransform& view, const Document& document)
    : painter_(painter), palette_(palette), view_(view), document_(document), scale_(view.m11()),
      radius_(document.robotRadius()) {
    painter.setRenderHint(QPainter::Antialiasing);
}

QPolygonF ArenaPainter::pixels(std::span<const Point> points) const {
    QPolygonF polygon;
    for (const Point point : points) {
        polygon << pixel(point);
    }
    return polygon;
}

void ArenaPainter::drawCircle(Point center, double radius) {
    painter_.drawEllipse(pixel(center), radius * scale_, radius * scale_);
}

void ArenaPainter::drawArena(const QRectF& area) {
    const Arena& arena = document_.arena();
    const QColor ink = palette_.text().color();
    const QColor faint = palette_.placeholderText().color();
    const double gridStep = roundLength(48 / scale_);
    painter_.fillRect(area, palette_.alternateBase());
    drawFloor(gridStep);

    painter_.setBrush(Qt::NoBrush);
    painter_.setPen(line(faint, 1, Qt::DashLine));
    for (const Target& target : arena.targets) {
        painter_.drawPolygon(pixels(outlineOf(arena, target)));
    }
    drawCircle(arena.start.position, radius_);
    painter_.setPen(line(faint, 1));
    drawPointer(arena.start, 0.45 * radius_ * scale_);
    painter_.setPen(line(faint, 2, Qt::DashLine));
    for (const Wall& wall : document_.fence()) {
        painter_.drawLine(pixel(wall.from), pixel(wall.to));
    }
    painter_.setPen(line(ink, 3));
    for (const Wall& wall : arena.walls) {
        painter_.drawLine(pixel(wall.from), pixel(wall.to));
    }
    painter_.setPen(line(ink, 2));
    painter_.setBrush(palette_.brush(QPalette::Disabled, QPalette::Text));
    for (const Obstacle& obstacle : arena.obstacles) {
        drawCircle(obstacle.center, obstacle.radius);
    }
    drawScale(area, gridStep);
}

void ArenaPainter::drawFloor(double gridStep) {
    // The floor is what the walls leave joined to the start. They are drawn over its rough edge.
    const Arena arena = document_.drivable();
    const auto [low, high] = arena.bounds();
    const double scale = std::min(scale_, 1500 / std::max({high.x - low.x, high.y - low.y, Arena::smallest}));
    const QTransform toImage(scale, 0, 0, -scale, -low.x * scale, high.y * scale);
    const auto inImage = [&](Point point) { return toImage.map(QPointF(point.x, point.y)); };
    QImage floor(inImage({high.x, low.y}).toPoint().x() + 1, inImage(low).toPoint().y() + 1,
                 QImage::Format_ARGB32_Premultiplied);
    floor.fill(Qt::transparent);
    QPainter onFloor(&floor);
    onFloor.setPen(line(palette_.base().color(), 1.5));
    for (const Wall& wall : arena.walls) {
        onFloor.drawLine(inImage(wall.from), inImage(wall.to));
    }
    flood(floor, inImage(arena.start.position).toPoint(), palette_.base().color().rgb());
    onFloor.setCompositionMode(QPainter::CompositionMode_SourceAtop);
    onFloor.setPen(faded(palette_.text().color(), 0.09));
    for (int step = qCeil(low.x / gridStep); step * gridStep < high.x; ++step) {
        onFloor.drawLine(inImage({step * gridStep, low.y}), inImage({step * gridStep, high.y}));
    }
    for (int step = qCeil(low.y / gridStep); step * gridStep < high.y; ++step) {
        onFloor.drawLine(inImage({low.x, step * gridStep}), inImage({high.x, step * gridStep}));
    }
    onFloor.end();
    painter_.drawImage(QRectF(pixel({low.x, high.y}), floor.size().toSizeF() * scale_ / scale), floor);
}

void ArenaPainter::drawScale(const QRectF& area, double length) {
    const QPointF from = area.bottomLeft() + QPointF(12, -10);
    const QPointF to = from + QPointF(length * scale_, 0);
    const QPointF tick(0, -5);
    painter_.setPen(line(palette_.text().color(), 1.2));
    painter_.drawPolyline(QPolygonF{from + tick, from, to, to + tick});
    painter_.drawText(to + QPointF(7, 2),
                      length < 1 ? QString("%1 cm").arg(100 * length) : QString("%1 m").arg(length));
}

void ArenaPainter::drawPointer(const Pose& pose, double size) {
    const auto corner = [&](double angle, double share) {
        return pose.position + direction(pose.heading + angle) * (share * size / scale_);
    };
    painter_.drawPolygon(pixels(std::array{corner(0, 1), corner(2.45, 1), corner(0, -0.35), corner(-2.45, 1)}));
}

void ArenaPainter::drawDriving(const Frame& frame, const std::deque<Point>& trail) {
    if (frame.camera) {
        drawCamera(frame.pose, *frame.camera);
    }
    drawTrail(trail, frame.pose.position);
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(faded(palette_.placeholderText().color(), 0.7));
    for (const Pose& pose : frame.crowd) {
        drawPointer(pose, 7);
    }
    if (frame.infrared) {
        drawRays(frame);
    }
    drawRobot(frame);
}

void ArenaPainter::drawTrail(const std::deque<Point>& trail, Point end) {
    // It fades in stretches, since short lines are also much quicker to draw than one long one.
    constexpr qsizetype stretch = 16;
    QPolygonF points;
    for (const Point point : trail) {
        points << pixel(point);
    }
    points << pixel(end);
    for (qsizetype last = points.size() - 1; last > 0; last -= stretch) {
        const qsizetype first = std::max<qsizetype>(last - stretch, 0);
        const double age = static_cast<double>(points.size() - 1 - last) / 450;
        painter_.setPen(
            QPen(faded(palette_.accent().color(), std::max(0.85 - 0.85 * age, 0.1)), 2, Qt::SolidLine, Qt::FlatCap));
        painter_.drawPolyline(&points[first], static_cast<int>(last - first + 1));
    }
}

void ArenaPainter::drawRays(const Frame& frame) {
    for (const auto& [angle, distance, reading] :
         std::views::zip(khepera::sensorAngles, frame.infrared->distances, frame.activations)) {
        const double axis = frame.pose.heading + angle;
        const Point sensor = frame.pose.position + direction(axis) * radius_;
        const auto tip = [&](double aside) { return sensor + direction(axis + aside) * distance; };
        const double strength = std::clamp<double>(reading, 0, 1);
        const QColor color = seriesColor(strength > 0.08 ? 5 : 1);
        painter_.setPen(Qt::NoPen);
        painter_.setBrush(faded(color, 0.16 + 0.64 * strength));
        painter_.drawPolygon(
            pixels(std::array{sensor, tip(khepera::sensorHalfAngle), tip(0), tip(-khepera::sensorHalfAngle)}));
        painter_.setPen(QPen(color, 1));
        painter_.drawLine(pixel(sensor), pixel(tip(0)));
    }
}

void ArenaPainter::drawCamera(const Pose& pose, const Frame::Camera& camera) {
    const Arena arena = document_.drivable();
    const auto drawCone = [&](Range angles, const QColor& color) {
        const int rays = 2 + static_cast<int>(90 * (angles.high - angles.low));
        std::vector corners{pose.position};
        for (int ray = 0; ray < rays; ++ray) {
            const Point along = direction(pose.heading + std::lerp(angles.low, angles.high, ray / (rays - 1.0)));
            corners.push_back(pose.position + along * sightOf(arena, pose.position, along));
        }
        painter_.setBrush(color);
        painter_.drawPolygon(pixels(corners));
    };
    painter_.setPen(Qt::NoPen);
    drawCone({-camera.halfView, camera.halfView}, faded(seriesColor(4), 0.16));
    for (const auto& [field, angles] : camera.bearings | std::views::enumerate) {
        drawCone(angles, faded(fieldColor(field), 0.3));
    }
    for (const gantry::Paper& paper : camera.papers) {
        const QPolygonF outline = pixels(outlineOf(paper.shape, paper.base, paper.height, arena.start.position));
        painter_.setPen(line(palette_.text().color(), 1.5));
        painter_.setBrush(QColor(paper.grey, paper.grey, paper.grey));
        painter_.drawPolygon(outline);
        const QPointF middle =
            std::ranges::fold_left(outline, QPointF(), std::plus()) / static_cast<double>(outline.size());
        painter_.setPen(paper.grey > 110 ? Qt::black : Qt::white);
        painter_.drawText(QRectF(middle, middle), Qt::AlignCenter | Qt::TextDontClip, paper.goal ? "goal" : "avoid");
    }
}

void ArenaPainter::drawRobot(const Frame& frame) {
    const Pose& pose = frame.pose;
    const Point ahead = direction(pose.heading);
    painter_.setPen(frame.touching ? line(seriesColor(5), 4) : line(palette_.text().color(), 1.5));
    painter_.setBrush(palette_.accent());
    drawCircle(pose.position, radius_);
    painter_.setPen(line(QColor(0x1C2026), 0.2 * radius_ * scale_));
    for (const double side : {-0.74, 0.74}) {
        const Point hub = pose.position + Point{-ahead.y, ahead.x} * (side * radius_);
        painter_.drawLine(pixel(hub - ahead * (0.26 * radius_)), pixel(hub + ahead * (0.26 * radius_)));
    }
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(Qt::white);
    drawPointer({pose.position + ahead * (0.12 * radius_), pose.heading}, 0.55 * radius_ * scale_);
}

void ArenaPainter::drawSelection() {
    const Arena& arena = document_.arena();
    const auto part = document_.selection();
    if (!part) {
        return;
    }
    const std::vector<Point> handles = handlesOf(document_);
    const QColor color = seriesColor(2);
    painter_.setPen(line(color, part->kind == Part::Kind::Wall ? 4 : 2.5));
    painter_.setBrush(Qt::NoBrush);
    if (part->kind == Part::Kind::Robot) {
        drawCircle(arena.start.position, radius_);
        painter_.drawLine(pixel(arena.start.position + direction(arena.start.heading) * radius_), pixel(handles[0]));
    } else if (part->kind == Part::Kind::Obstacle) {
        drawCircle(arena.obstacles[part->index].center, arena.obstacles[part->index].radius);
    } else {
        painter_.drawPolygon(
            pixels(part->kind == Part::Kind::Wall ? handles : outlineOf(arena, arena.targets[part->index])));
    }
    painter_.setPen(line(color, 2));
    painter_.setBrush(Qt::white);
    for (const Point handle : handles) {
        drawCircle(handle, 4.5 / scale_);
    }
}

} // namespace kestrel::navigation
