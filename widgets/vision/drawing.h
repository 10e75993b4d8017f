#pragma once

#include "core/vision/detector/frame.h"
#include "core/vision/labels/labels.h"

#include <QColor>
#include <QPolygonF>

class QPainter;

namespace kestrel::vision {

struct LegendEntry {
    /// Invalid for a line of text alone.
    QColor color;
    QString text;
};

inline QPointF toQt(cv::Point2d point) {
    return {point.x, point.y};
}

inline QRectF toQt(const detector::Box& box) {
    return {box.x, box.y, box.width, box.height};
}

// The painter's coordinates are those of a Region. Widths and sizes are on the screen, whatever the zoom, and every
// line has a dark rim that sets it off from any picture.

void drawOutline(QPainter& painter, const QPolygonF& outline, const QColor& color, double width,
                 Qt::PenStyle style = Qt::SolidLine);
void drawRegion(QPainter& painter, const Region& region, const QColor& color, bool selected);
void drawHandle(QPainter& painter, cv::Point2d at, double size);
/// A name plate that stands on the top left corner of `bounds`.
void drawTag(QPainter& painter, const QRectF& bounds, const QString& text, const QColor& color);
/// In the bottom left corner of the painter's device.
void drawLegend(QPainter& painter, const std::vector<LegendEntry>& legend);

} // namespace kestrel::vision
