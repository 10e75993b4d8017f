#pragma once

#include "widgets/common/plot.h"

#include <deque>
#include <memory>

class QCustomPlot;

namespace kestrel {

/// The drawing of a Plot, and all that it needs of QCustomPlot. It takes no input.
class PlotCanvas : public QWidget {
public:
    explicit PlotCanvas(QWidget* parent);
    ~PlotCanvas() override;

    /// What is drawn. Curves come and go through `addCurve` and `removeCurves`.
    struct Content {
        std::deque<Curve> curves;
        std::vector<Plot::Span> spans;
        std::vector<Plot::Marker> markers;
        std::optional<double> cursor;
        /// The span that is being dragged out.
        Extent selection;
        QString xLabel;
        QString yLabel;
        bool legendShown = true;
        bool xLabelShown = true;
        /// Whether the left margin is the same whatever the numbers on the axis.
        bool aligned = false;
    };
    [[nodiscard]] Content& content() { return content_; }

    void addCurve(const CurveKey& key, bool inLegend);
    void removeCurves();

    [[nodiscard]] Extent range(Qt::Orientation axis) const;
    void setRange(Qt::Orientation axis, const Extent& range);
    [[nodiscard]] bool logScale() const;
    void setLogScale(bool logarithmic);

    /// Of the part inside the axes.
    [[nodiscard]] QRectF area() const;
    [[nodiscard]] QPointF toPixel(QPointF point) const;
    [[nodiscard]] QPointF toPoint(QPointF pixel) const;

    /// Soon, and only while it is in view.
    void redraw();
    /// The cursor and the selection alone, which is quicker.
    void redrawMarks();
    [[nodiscard]] QImage picture();
    /// As PDF or else PNG, by the file's extension. False if that failed.
    [[nodiscard]] bool savePicture(const QString& file);

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void applyPalette();
    void arrange(QSize size, bool whole);

    Content content_;
    std::unique_ptr<QCustomPlot> plot_;
};

} // namespace kestrel
