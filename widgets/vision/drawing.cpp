#include "widgets/vision/drawing.h"

#include <QPainter>

namespace kestrel::vision {

namespace {

constexpr QColor shade(0, 0, 0, 170);

/// Draws in the device's own coordinates. `draw` is given the transform to them.
template <class Draw>
void onScreen(QPainter& painter, const Draw& draw) {
    const QTransform toScreen = painter.transform();
    painter.save();
    painter.resetTransform();
    draw(toScreen);
    painter.restore();
}

} // namespace

void drawOutline(QPainter& painter, const QPolygonF& outline, const QColor& color, double width, Qt::PenStyle style) {
    onScreen(painter, [&](const QTransform& toScreen) {
        painter.setBrush(Qt::NoBrush);
        for (const QPen& pen : {QPen(shade, width + 1.5), QPen(color, width, style)}) {
            painter.setPen(pen);
            painter.drawPolyline(toScreen.map(outline));
        }
    });
}

void drawRegion(QPainter& painter, const Region& region, const QColor& color, bool selected) {
    QPolygonF outline;
    for (const cv::Point2d& point : region.outline()) {
        outline << toQt(point);
    }
    if (outline.empty()) {
        return;
    }
    outline << QPointF(outline.front());
    if (region.ignore || selected) {
        onScreen(painter, [&](const QTransform& toScreen) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(region.ignore ? QBrush(color, Qt::BDiagPattern)
                                           : QBrush(QColor(color.red(), color.green(), color.blue(), 45)));
            painter.drawPolygon(toScreen.map(outline));
        });
    }
    drawOutline(painter, outline, color, selected ? 2 : 1.5);
}

void drawHandle(QPainter& painter, cv::Point2d at, double size) {
    onScreen(painter, [&](const QTransform& toScreen) {
        painter.setPen(shade);
        painter.setBrush(Qt::white);
        painter.drawRect(QRectF(toScreen.map(toQt(at)) - QPointF(size, size) / 2, QSizeF(size, size)));
    });
}

void drawTag(QPainter& painter, const QRectF& bounds, const QString& text, const QColor& color) {
    onScreen(painter, [&](const QTransform& toScreen) {
        QFont font = painter.font();
        font.setPointSizeF(font.pointSizeF() * 0.85);
        painter.setFont(font);
        const QRectF box = toScreen.mapRect(bounds);
        QRectF plate({}, painter.fontMetrics().size(Qt::TextSingleLine, text) + QSize(6, 0));
        plate.moveBottomLeft(box.topLeft() - QPointF(1, 4));
        if (plate.top() < 0 && box.top() > -1) {
            plate.moveTop(box.bottom() + 4);
        }
        painter.fillRect(plate, shade);
        painter.setPen(color.lighter(130));
        painter.drawText(plate, Qt::AlignCenter, text);
    });
}

void drawLegend(QPainter& painter, const std::vector<LegendEntry>& legend) {
    if (legend.empty()) {
        return;
    }
    onScreen(painter, [&](const QTransform&) {
        const int line = painter.fontMetrics().height() + 2;
        const auto indentOf = [&](const LegendEntry& entry) { return entry.color.isValid() ? line : 0; };
        int width = 0;
        for (const LegendEntry& entry : legend) {
            width = std::max(width, indentOf(entry) + painter.fontMetrics().horizontalAdvance(entry.text));
        }
        const int height = line * static_cast<int>(legend.size());
        QRect row(10, painter.device()->height() - height - 8, width, line);
        painter.fillRect(QRect(row.topLeft(), QSize(width, height)).adjusted(-6, -4, 6, 4), shade);
        painter.setPen(Qt::white);
        for (const LegendEntry& entry : legend) {
            if (entry.color.isValid()) {
                painter.fillRect(row.x(), row.y() + 3, line - 6, line - 6, entry.color);
            }
            painter.drawText(row.translated(indentOf(entry), 0), Qt::AlignVCenter, entry.text);
            row.translate(0, line);
        }
    });
}

} // namespace kestrel::vision
