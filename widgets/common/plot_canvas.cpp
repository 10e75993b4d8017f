#include "widgets/common/plot_canvas.h"

#include <qcustomplot.h>

#include <utility>

namespace kestrel {

namespace {

constexpr QSize page(640, 400);

/// Lets a Curve draw itself.
class CurvePlottable : public QCPAbstractPlottable {
public:
    CurvePlottable(QCustomPlot& plot, const Curve& curve)
        : QCPAbstractPlottable(plot.xAxis, plot.yAxis), curve_(curve) {
        setName(curve.key.name);
    }

    // Plot picks points and fits the axes itself.
    double selectTest(const QPointF& /*position*/, bool /*onlySelectable*/, QVariant* /*details*/) const override {
        return -1;
    }
    QCPRange getKeyRange(bool& found, QCP::SignDomain /*sign*/) const override {
        found = false;
        return {};
    }
    QCPRange getValueRange(bool& found, QCP::SignDomain sign, const QCPRange& /*keys*/) const override {
        return getKeyRange(found, sign);
    }

protected:
    void draw(QCPPainter* painter) override {
        const QCPRange x = keyAxis()->range();
        curve_.paint(*painter, {{x.lower, x.upper}, clipRect(), [this](QPointF point) {
                                    return coordsToPixels(point.x(), point.y());
                                }});
    }
    void drawLegendIcon(QCPPainter* painter, const QRectF& place) const override { curve_.key.paint(*painter, place); }

private:
    const Curve& curve_;
};

/// Powers of ten, and numbers between them where those are too few to read the axis by.
class LogTicker : public QCPAxisTickerLog {
protected:
    QVector<double> createTickVector(double step, const QCPRange& range) override {
        const double ratio = range.upper / range.lower;
        if (ratio > 150) {
            return QCPAxisTickerLog::createTickVector(step, range);
        }
        QVector<double> ticks;
        if (ratio < 6) {
            const double even = cleanMantissa(range.size() / 4);
            for (int i = 0; i < 9; ++i) {
                ticks << even * (std::floor(range.lower / even) + i);
            }
        } else {
            const double decade = std::pow(10, std::floor(std::log10(range.lower)));
            for (const int factor : {1, 2, 5, 10, 20, 50, 100, 200, 500, 1000}) {
                ticks << factor * decade;
            }
        }
        return ticks;
    }
};

/// QCustomPlot draws at each change of size, of which laying out a window makes several, also in panels that end up
/// behind others. This one waits until it is painted.
class PatientPlot : public QCustomPlot {
public:
    using QCustomPlot::QCustomPlot;

    /// Whether its next painting will draw everything. Until then its layers may have no buffers.
    [[nodiscard]] bool stale() const { return stale_; }

protected:
    void resizeEvent(QResizeEvent* /*event*/) override {
        setViewport(rect());
        stale_ = true;
    }
    void showEvent(QShowEvent* /*event*/) override { stale_ = true; }
    void paintEvent(QPaintEvent* event) override {
        if (std::exchange(stale_, false)) {
            replot();
        }
        QCustomPlot::paintEvent(event);
    }

private:
    bool stale_ = true;
};

/// A drawing inside the axes.
class Marks : public QCPLayerable {
public:
    Marks(QCustomPlot* plot, const QString& layer, std::function<void(QPainter&)> paint)
        : QCPLayerable(plot, layer), paint_(std::move(paint)) {}

protected:
    [[nodiscard]] QRect clipRect() const override { return parentPlot()->axisRect()->rect(); }
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(true); }
    void draw(QCPPainter* painter) override { paint_(*painter); }

private:
    std::function<void(QPainter&)> paint_;
};

void shade(QPainter& painter, const PlotCanvas& canvas, const Plot::Span& span) {
    const QRectF area = canvas.area();
    const double left = std::max(canvas.toPixel({span.from, 1}).x(), area.left() - 2);
    const double right = std::min(canvas.toPixel({span.to, 1}).x(), area.right());
    if (left <= right) {
        painter.fillRect(QRectF(left, area.top() - 1, std::max(1.0, right - left), area.height() + 1), span.color);
    }
}

double columnOf(const PlotCanvas& canvas, double x) {
    return std::floor(std::clamp(canvas.toPixel({x, 1}).x(), -99.0, canvas.area().right() + 99));
}

void paintMarker(QPainter& painter, const PlotCanvas& canvas, double at) {
    const QRectF area = canvas.area();
    const double x = columnOf(canvas, at);
    const QColor color = canvas.palette().placeholderText().color();
    painter.setPen(QPen(color, 1, Qt::DashLine));
    painter.drawLine(QLineF(x, area.top(), x, area.bottom()));
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    const double y = area.bottom() - 5;
    painter.drawPolygon(QPolygonF{{x - 4, y}, {x, y - 4}, {x + 4, y}, {x, y + 4}});
}

void paintCursor(QPainter& painter, const PlotCanvas& canvas, double time) {
    const QRectF area = canvas.area();
    const double x = columnOf(canvas, time);
    const QColor color = canvas.palette().text().color();
    painter.setPen(QPen(color, 1));
    painter.setBrush(color);
    painter.drawLine(QLineF(x, area.top(), x, area.bottom()));
    painter.drawPolygon(QPolygonF{{x - 4, area.top()}, {x + 4, area.top()}, {x, area.top() + 5}});
}

} // namespace

PlotCanvas::PlotCanvas(QWidget* parent) : QWidget(parent), plot_(std::make_unique<PatientPlot>(this)) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
    plot_->setFocusPolicy(Qt::NoFocus);
    QFont small = font();
    small.setPointSizeF(font().pointSizeF() * 0.85);
    for (QCPAxis* axis : {plot_->xAxis, plot_->yAxis}) {
        axis->setLabelFont(small);
        axis->setTickLabelFont(small);
        axis->setLabelPadding(1);
        axis->setTickLabelPadding(3);
        axis->setSubTicks(false);
        axis->setPadding(3);
    }
    plot_->setLocale(QLocale::c());
    // Plots that change together are then painted together.
    plot_->setPlottingHint(QCP::phImmediateRefresh, false);
    plot_->setAutoAddPlottableToLegend(false);

    // The legend has a row of its own, where it hides no data.
    QCPLegend* legend = plot_->legend;
    legend->setFont(small);
    legend->setBorderPen(Qt::NoPen);
    legend->setBrush(Qt::NoBrush);
    legend->setIconSize(12, 8);
    legend->setIconTextPadding(3);
    legend->setColumnSpacing(6);
    legend->setRowSpacing(0);
    legend->setMargins({8, 3, 2, 0});
    legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
    plot_->plotLayout()->insertRow(0);
    plot_->plotLayout()->addElement(0, 0, legend);
    plot_->plotLayout()->setRowStretchFactor(0, 0.001);
    plot_->plotLayout()->setRowSpacing(0);

    new Marks(plot_.get(), "grid", [this](QPainter& painter) {
        for (const Plot::Span& span : content_.spans) {
            shade(painter, *this, span);
        }
        for (const Plot::Marker& marker : content_.markers) {
            paintMarker(painter, *this, marker.x);
        }
    });
    new Marks(plot_.get(), "overlay", [this](QPainter& painter) {
        if (!content_.selection.empty()) {
            QColor color = palette().highlight().color();
            color.setAlpha(70);
            shade(painter, *this, {content_.selection.low, content_.selection.high, color});
        }
        if (content_.cursor) {
            paintCursor(painter, *this, *content_.cursor);
        }
    });
    connect(plot_.get(), &QCustomPlot::beforeReplot, this, [this] { arrange(size(), false); });
    applyPalette();
}

PlotCanvas::~PlotCanvas() = default;

void PlotCanvas::addCurve(const CurveKey& key, bool inLegend) {
    auto* plottable = new CurvePlottable(*plot_, content_.curves.emplace_back(key));
    if (inLegend) {
        plottable->addToLegend();
        // Room for underscores.
        plot_->legend->itemWithPlottable(plottable)->setMargins({0, 0, 0, 2});
    }
}

void PlotCanvas::removeCurves() {
    plot_->clearPlottables();
    content_.curves.clear();
}

Extent PlotCanvas::range(Qt::Orientation axis) const {
    const QCPRange range = (axis == Qt::Horizontal ? plot_->xAxis : plot_->yAxis)->range();
    return {range.lower, range.upper};
}

void PlotCanvas::setRange(Qt::Orientation axis, const Extent& range) {
    (axis == Qt::Horizontal ? plot_->xAxis : plot_->yAxis)->setRange(range.low, range.high);
}

bool PlotCanvas::logScale() const {
    return plot_->yAxis->scaleType() == QCPAxis::stLogarithmic;
}

void PlotCanvas::setLogScale(bool logarithmic) {
    plot_->yAxis->setScaleType(logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    plot_->yAxis->setTicker(QSharedPointer<QCPAxisTicker>(logarithmic ? new LogTicker : new QCPAxisTicker));
}

QRectF PlotCanvas::area() const {
    return plot_->axisRect()->rect();
}

QPointF PlotCanvas::toPixel(QPointF point) const {
    return {plot_->xAxis->coordToPixel(point.x()), plot_->yAxis->coordToPixel(point.y())};
}

QPointF PlotCanvas::toPoint(QPointF pixel) const {
    return {plot_->xAxis->pixelToCoord(pixel.x()), plot_->yAxis->pixelToCoord(pixel.y())};
}

void PlotCanvas::redraw() {
    if (isVisible()) {
        plot_->replot(QCustomPlot::rpQueuedReplot);
    }
}

void PlotCanvas::redrawMarks() {
    if (isVisible() && !static_cast<const PatientPlot&>(*plot_).stale()) {
        plot_->layer("overlay")->replot();
    }
}

/// With `whole`, also what is otherwise shared with other plots.
void PlotCanvas::arrange(QSize size, bool whole) {
    plot_->xAxis->setLabel(whole || content_.xLabelShown ? content_.xLabel : QString());
    plot_->yAxis->setLabel(content_.yLabel);
    plot_->xAxis->ticker()->setTickCount(std::max(3, size.width() / 110));
    plot_->yAxis->ticker()->setTickCount(logScale() ? std::max(3, size.height() / 40) : size.height() < 130 ? 3 : 5);
    plot_->axisRect()->setMinimumMargins({content_.aligned ? 3 * fontMetrics().height() + 4 : 0, 6, 14, 0});

    QCPLegend* legend = plot_->legend;
    const bool shown = (whole || content_.legendShown) && legend->itemCount() > 0;
    int widest = 1;
    for (int i = 0; i < legend->itemCount(); ++i) {
        if (const QCPLayoutElement* item = legend->item(i)) {
            widest = std::max(widest, item->minimumOuterSizeHint().width());
        }
    }
    if (const int columns = std::max(whole ? 1 : 2, size.width() / widest); shown && columns != legend->wrap()) {
        legend->setWrap(columns);
        legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
    }
    legend->setVisible(shown);
    // A hidden element keeps its room unless its size is given.
    legend->setSizeConstraintRect(QCPLayoutElement::scrOuterRect);
    legend->setMinimumSize(shown ? QSize(0, 0) : QSize(1, 1));
}

QImage PlotCanvas::picture() {
    arrange(page, true);
    QImage image = plot_->toPixmap(page.width(), page.height(), 2).toImage();
    plot_->replot();
    return image;
}

bool PlotCanvas::savePicture(const QString& file) {
    if (!file.endsWith(".pdf", Qt::CaseInsensitive)) {
        return picture().save(file, "PNG");
    }
    arrange(page, true);
    const bool saved = plot_->savePdf(file, page.width(), page.height(), QCP::epNoCosmetic);
    plot_->replot();
    return saved;
}

void PlotCanvas::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        applyPalette();
    }
}

void PlotCanvas::resizeEvent(QResizeEvent* /*event*/) {
    plot_->setGeometry(rect());
}

void PlotCanvas::applyPalette() {
    const QColor text = palette().text().color();
    const QColor quiet = palette().placeholderText().color();
    plot_->setBackground(palette().base());
    plot_->legend->setTextColor(text);
    for (QCPAxis* axis : {plot_->xAxis, plot_->yAxis}) {
        axis->setLabelColor(text);
        axis->setTickLabelColor(quiet);
        axis->setBasePen(quiet);
        axis->setTickPen(quiet);
        axis->grid()->setPen(palette().alternateBase().color());
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
    redraw();
}

} // namespace kestrel
