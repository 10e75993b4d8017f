#pragma once

#include <QWidget>

class QCustomPlot;

namespace kestrel {

/// Curves with labelled axes and a legend. Hovering reads them out, the wheel zooms, a drag pans, a double click
/// resets, and the context menu has the log scale and the exports.
class Plot : public QWidget {
    Q_OBJECT

public:
    Plot(const QString& xLabel, const QString& yLabel, QWidget* parent = nullptr);

    enum class Style : std::uint8_t { Line, Dots };
    /// Returns the curve's index.
    int addCurve(const QString& name, const QColor& color, Style style, bool inLegend = true);
    /// `x` ascends. A `y` that is not finite is skipped.
    void append(int curve, double x, double y);
    void clear();
    [[nodiscard]] int pointCount(int curve) const;

    /// The axes grow to hold at least this, until the user zooms.
    void setLeastRange(double xHigh, double yHigh);
    void setLogScale(bool logarithmic);
    /// Shows what was appended.
    void redraw();

    /// As PNG, PDF or CSV, by the file's extension. Throws std::exception.
    void exportTo(const QString& file) const;

protected:
    void changeEvent(QEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void applyPalette();
    void readOut(const QMouseEvent* event);
    void resetZoom();
    [[nodiscard]] bool logScale() const;

    QCustomPlot* plot_;
    QPointF leastHigh_{1, 0};
    bool zoomed_ = false;
};

} // namespace kestrel
