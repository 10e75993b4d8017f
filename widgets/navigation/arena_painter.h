#pragma once

#include "widgets/navigation/driver.h"

#include <QPalette>
#include <QTransform>

#include <deque>

class QPainter;

namespace kestrel::navigation {

/// The colour of a receptive field, in every panel.
QColor fieldColor(std::size_t field);

/// Draws an arena from above. Lines keep their width in pixels at any scale.
class ArenaPainter {
public:
    /// `view` takes metres to pixels.
    ArenaPainter(QPainter& painter, const QPalette& palette, const QTransform& view, const Document& document);

    /// All that stands still: the floor with its grid, the parts, and a scale in a corner of `area`.
    void drawArena(const QRectF& area);
    void drawDriving(const Frame& frame, const std::deque<Point>& trail);
    void drawSelection();

private:
    [[nodiscard]] QPointF pixel(Point point) const { return view_.map(QPointF(point.x, point.y)); }
    [[nodiscard]] QPolygonF pixels(std::span<const Point> points) const;
    void drawCircle(Point center, double radius);
    void drawFloor(double gridStep);
    void drawScale(const QRectF& area, double length);
    void drawTrail(const std::deque<Point>& trail, Point end);
    void drawPointer(const Pose& pose, double size);
    void drawRays(const Frame& frame);
    void drawCamera(const Pose& pose, const Frame::Camera& camera);
    void drawRobot(const Frame& frame);

    QPainter& painter_;
    const QPalette& palette_;
    QTransform view_;
    const Document& document_;
    double scale_;
    double radius_;
};

} // namespace kestrel::navigation
