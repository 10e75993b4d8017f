#include "widgets/common/curve.h"

#include "widgets/common/figure_export.h"

#include <QPainter>

#include <algorithm>
#include <cmath>
#include <format>

namespace kestrel {

namespace {

QColor faint(QColor color, int alpha) {
    color.setAlpha(alpha);
    return color;
}

QColor fillOf(const CurveKey& key) {
    return faint(key.color, key.style == CurveStyle::Band ? 60 : key.style == CurveStyle::Dots ? 90 : 150);
}

QPen penOf(const CurveKey& key) {
    QPen pen(key.color, key.style == CurveStyle::Bold ? 3.2 : 1.8);
    if (key.style == CurveStyle::Dashed) {
        pen.setDashPattern({3, 2});
        pen.setCapStyle(Qt::FlatCap);
    }
    return pen;
}

/// The stretches between gaps, in pixels.
std::vector<QPolygonF> stretchesOf(const Series& series, const PlotView& view, double columnsPerPixel) {
    // Far beyond the view, painting slows and then overflows.
    const QRectF bounds = view.pixels.adjusted(-3e4, -3e4, 3e4, 3e4);
    std::vector<QPolygonF> stretches;
    bool open = false;
    for (const QPointF& point : series.outline(view.x, qRound(view.pixels.width() * columnsPerPixel))) {
        const bool finite = std::isfinite(point.y());
        if (finite) {
            const QPointF pixel = view.toPixel(point);
            (open ? stretches.back() : stretches.emplace_back())
                << QPointF(std::clamp(pixel.x(), bounds.left(), bounds.right()),
                           std::clamp(pixel.y(), bounds.top(), bounds.bottom()));
        }
        open = finite;
    }
    return stretches;
}

void paintLine(QPainter& painter, const Curve& curve, const PlotView& view) {
    const auto stretches = stretchesOf(curve.points, view, painter.device()->devicePixelRatio());
    QList<QLineF> segments;
    double ink = 0;
    for (const QPolygonF& stretch : stretches) {
        for (qsizetype i = stretch.size() > 1 ? 1 : 0; i < stretch.size(); ++i) {
            segments << QLineF(stretch[std::max<qsizetype>(i - 1, 0)], stretch[i]);
            ink += std::abs(segments.back().dy());
        }
    }
    // A busy curve is clearer as a hairline, which is also many times quicker to draw.
    const bool busy = ink > 25 * view.pixels.height();
    painter.setRenderHint(QPainter::Antialiasing, ink < 150 * view.pixels.height());
    painter.setPen(busy ? QPen(curve.key.color, 0) : penOf(curve.key));
    if (busy || curve.key.style == CurveStyle::Line) {
        painter.drawLines(segments);
        return;
    }
    for (const QPolygonF& stretch : stretches) {
        painter.drawPolyline(stretch);
    }
}

void paintDots(QPainter& painter, const Curve& curve, const PlotView& view) {
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (const QPolygonF& stretch : stretchesOf(curve.points, view, 16)) {
        for (const QPointF& pixel : stretch) {
            painter.fillRect(QRectF(pixel - QPointF(1, 1), QSizeF(2, 2)), fillOf(curve.key));
        }
    }
}

double barWidth(const Series& bars) {
    return bars.size() > 1 ? bars[1].x() - bars[0].x() : 1;
}

void paintBars(QPainter& painter, const Curve& curve, const PlotView& view) {
    painter.setRenderHint(QPainter::Antialiasing, false);
    const double half = barWidth(curve.points) / 2;
    for (const QPointF& bar : curve.points.outline(view.x, qRound(view.pixels.width()))) {
        if (std::isfinite(bar.y())) {
            const QRectF box =
                QRectF(view.toPixel({bar.x() - half, bar.y()}), view.toPixel({bar.x() + half, 0})).normalized();
            painter.fillRect(box.adjusted(0, 0, box.width() > 7 ? -1 : 0, 0) & view.pixels, fillOf(curve.key));
        }
    }
}

void paintBand(QPainter& painter, const Curve& curve, const PlotView& view) {
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(fillOf(curve.key));
    const auto lower = stretchesOf(curve.points, view, 1);
    auto upper = stretchesOf(curve.upper, view, 1);
    for (std::size_t i = 0; i < std::min(lower.size(), upper.size()); ++i) {
        std::ranges::reverse(upper[i]);
        painter.drawPolygon(QPolygonF(lower[i] + upper[i]));
    }
}

} // namespace

void CurveKey::paint(QPainter& painter, const QRectF& place) const {
    const QPointF middle = place.center();
    if (style == CurveStyle::Dots) {
        painter.fillRect(QRectF(middle - QPointF(1.5, 1.5), QSizeF(3, 3)), faint(color, 150));
    } else if (style == CurveStyle::Bars || style == CurveStyle::Band) {
        painter.fillRect(place, fillOf(*this));
    } else {
        painter.setPen(penOf(*this));
        painter.drawLine(QLineF(place.left(), middle.y(), place.right(), middle.y()));
    }
}

Extent Curve::xExtent() const {
    if (points.empty()) {
        return {};
    }
    const double half = key.style == CurveStyle::Bars ? barWidth(points) / 2 : 0;
    return {points[0].x() - half, points[points.size() - 1].x() + half};
}

Extent Curve::yExtent(const Extent& window, bool positive) const {
    Extent extent = points.extent(window);
    extent.add(upper.extent(window));
    if (positive && extent.low <= 0) {
        extent = {};
        for (const Series* series : {&points, &upper}) {
            for (const QPointF& point : series->outline(window, 2000)) {
                extent.add(point.y() > 0 ? point.y() : std::nan(""));
            }
        }
    } else if (!positive && key.style == CurveStyle::Bars) {
        extent.add(0);
    }
    return extent;
}

void Curve::paint(QPainter& painter, const PlotView& view) const {
    painter.save();
    switch (key.style) {
    case CurveStyle::Dots:
        paintDots(painter, *this, view);
        break;
    case CurveStyle::Bars:
        paintBars(painter, *this, view);
        break;
    case CurveStyle::Band:
        paintBand(painter, *this, view);
        break;
    default:
        paintLine(painter, *this, view);
    }
    painter.restore();
}

QString Curve::describe(std::size_t index) const {
    return key.name + ": " + QString::number(points[index].y(), 'g', 4) +
           (upper.empty() ? "" : " to " + QString::number(upper[index].y(), 'g', 4));
}

std::string Curve::csv() const {
    std::string text;
    const auto write = [&](const Series& series, const QString& name) {
        const std::string cell = csvText(name);
        for (std::size_t i = 0; i < series.size(); ++i) {
            std::format_to(std::back_inserter(text), "{},{},{}\n", cell, series[i].x(), series[i].y());
        }
    };
    write(points, upper.empty() ? key.name : key.name + ", lower");
    write(upper, key.name + ", upper");
    return text;
}

} // namespace kestrel
