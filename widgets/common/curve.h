#pragma once

#include "widgets/common/series.h"

#include <QColor>
#include <QRectF>

#include <functional>

class QPainter;

namespace kestrel {

enum class CurveStyle : std::uint8_t { Line, Bold, Dashed, Dots, Bars, Band };

/// How a curve looks, and what a legend calls it.
struct CurveKey {
    QString name;
    QColor color;
    CurveStyle style = CurveStyle::Line;

    /// A sample of the curve, for a legend.
    void paint(QPainter& painter, const QRectF& place) const;
};

/// The part of a plot that is in view.
struct PlotView {
    Extent x;
    QRectF pixels;
    std::function<QPointF(QPointF)> toPixel;
};

/// One of the things that a Plot draws.
struct Curve {
    CurveKey key;
    Series points{};
    /// A band's upper edge, at the same `x` as `points`.
    Series upper{};

    /// With the width of bars.
    [[nodiscard]] Extent xExtent() const;
    /// Within `window`, and of what is above zero if `positive`.
    [[nodiscard]] Extent yExtent(const Extent& window, bool positive) const;
    void paint(QPainter& painter, const PlotView& view) const;
    /// Its name and its value at a point, for a read-out.
    [[nodiscard]] QString describe(std::size_t index) const;
    /// A row of name, x and y for every point.
    [[nodiscard]] std::string csv() const;
};

} // namespace kestrel
