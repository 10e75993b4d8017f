#include "widgets/common/plot.h"

#include "core/io/file.h"
#include "widgets/common/qt_text.h"

#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>
#include <QToolTip>
#include <QVBoxLayout>
#include <qcustomplot.h>

#include <format>

namespace kestrel {

namespace {

std::string csvText(const QString& text) {
    return "\"" + QString(text).replace('"', "\"\"").toStdString() + "\"";
}

} // namespace

Plot::Plot(const QString& xLabel, const QString& yLabel, QWidget* parent) : QWidget(parent), plot_(new QCustomPlot) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(plot_);
    setMinimumSize(130, 120);
    setAccessibleName(yLabel);

    QFont small = font();
    small.setPointSizeF(font().pointSizeF() * 0.85);
    plot_->xAxis->setLabel(xLabel);
    plot_->yAxis->setLabel(yLabel);
    for (QCPAxis* axis : {plot_->xAxis, plot_->yAxis}) {
        axis->setLabelFont(small);
        axis->setTickLabelFont(small);
        axis->setLabelPadding(1);
        axis->setTickLabelPadding(3);
        axis->setSubTicks(false);
        axis->setPadding(3);
    }
    plot_->setLocale(QLocale::c());
    plot_->xAxis->ticker()->setTickCount(3);
    plot_->axisRect()->setMinimumMargins({0, 6, 14, 0});
    plot_->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);

    // The legend has a row of its own, where it hides no data.
    QCPLegend* legend = plot_->legend;
    legend->setVisible(true);
    legend->setFont(small);
    legend->setBorderPen(Qt::NoPen);
    legend->setBrush(Qt::NoBrush);
    legend->setIconSize(12, 8);
    legend->setIconTextPadding(3);
    legend->setColumnSpacing(6);
    legend->setMargins({8, 3, 2, 0});
    legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
    plot_->plotLayout()->insertRow(0);
    plot_->plotLayout()->addElement(0, 0, legend);
    plot_->plotLayout()->setRowStretchFactor(0, 0.001);
    plot_->plotLayout()->setRowSpacing(0);

    connect(plot_, &QCustomPlot::mouseWheel, this, [this] { zoomed_ = true; });
    connect(plot_, &QCustomPlot::mouseDoubleClick, this, &Plot::resetZoom);
    connect(plot_, &QCustomPlot::mouseMove, this, [this](const QMouseEvent* event) {
        zoomed_ = zoomed_ || event->buttons().testFlag(Qt::LeftButton);
        readOut(event);
    });
    applyPalette();
}

int Plot::addCurve(const QString& name, const QColor& color, Style style, bool inLegend) {
    QCPGraph* graph = plot_->addGraph();
    graph->setName(name);
    graph->setPen(QPen(color, 2));
    if (style == Style::Dots) {
        QColor faint = color;
        faint.setAlpha(90);
        graph->setLineStyle(QCPGraph::lsNone);
        graph->setScatterStyle({QCPScatterStyle::ssSquare, QPen(faint), QBrush(faint), 1});
        graph->setAntialiasedScatters(false);
    }
    if (!inLegend) {
        graph->removeFromLegend();
        plot_->legend->simplify();
    }
    return plot_->graphCount() - 1;
}

void Plot::append(int curve, double x, double y) {
    if (std::isfinite(y)) {
        plot_->graph(curve)->addData(x, y);
    }
}

void Plot::clear() {
    for (int i = 0; i < plot_->graphCount(); ++i) {
        plot_->graph(i)->data()->clear();
    }
}

int Plot::pointCount(int curve) const {
    return plot_->graph(curve)->dataCount();
}

void Plot::setLeastRange(double xHigh, double yHigh) {
    leastHigh_ = {xHigh, yHigh};
}

bool Plot::logScale() const {
    return plot_->yAxis->scaleType() == QCPAxis::stLogarithmic;
}

void Plot::setLogScale(bool logarithmic) {
    plot_->yAxis->setScaleType(logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    plot_->yAxis->setTicker(QSharedPointer<QCPAxisTicker>(logarithmic ? new QCPAxisTickerLog : new QCPAxisTicker));
    resetZoom();
}

void Plot::resetZoom() {
    zoomed_ = false;
    redraw();
}

void Plot::redraw() {
    if (!zoomed_) {
        plot_->xAxis->setRange(0, 1);
        plot_->yAxis->setRange(logScale() ? 0.1 : 0, 1);
        plot_->rescaleAxes();
        plot_->xAxis->setRange(0, std::max(leastHigh_.x(), plot_->xAxis->range().upper));
        if (!logScale()) {
            QCPRange range = plot_->yAxis->range().expanded(0).expanded(leastHigh_.y());
            plot_->yAxis->setRange(range.lower - 0.03 * range.size(), range.upper + 0.03 * range.size());
        }
    }
    plot_->replot(QCustomPlot::rpQueuedReplot);
}

void Plot::readOut(const QMouseEvent* event) {
    const double x = plot_->xAxis->pixelToCoord(event->position().x());
    QStringList lines;
    for (int i = 0; i < plot_->graphCount(); ++i) {
        if (const auto points = plot_->graph(i)->data(); !points->isEmpty()) {
            const auto* point = &*std::min(points->findBegin(std::round(x), false), points->constEnd() - 1);
            if (lines.empty()) {
                lines << QString("%1 %2").arg(plot_->xAxis->label()).arg(point->key, 0, 'g', 9);
            }
            lines << QString("%1: %2").arg(plot_->graph(i)->name()).arg(point->value, 0, 'g', 4);
        }
    }
    QToolTip::showText(event->globalPosition().toPoint(), lines.join('\n'), this);
}

void Plot::exportTo(const QString& file) const {
    if (file.endsWith(".csv", Qt::CaseInsensitive)) {
        std::string text = std::format("curve,{},{}\n", csvText(plot_->xAxis->label()), csvText(plot_->yAxis->label()));
        for (int i = 0; i < plot_->graphCount(); ++i) {
            for (const QCPGraphData& point : *plot_->graph(i)->data()) {
                text += std::format("{},{},{}\n", csvText(plot_->graph(i)->name()), point.key, point.value);
            }
        }
        writeAtomically(file.toStdString(), text);
    } else if (!(file.endsWith(".pdf", Qt::CaseInsensitive) ? plot_->savePdf(file, 640, 400)
                                                            : plot_->savePng(file, 640, 400, 2))) {
        throw std::runtime_error(file.toStdString() + ": cannot be written");
    }
}

void Plot::contextMenuEvent(QContextMenuEvent* event) {
    QMenu menu;
    QAction* logarithmic = menu.addAction("Log Scale", this, &Plot::setLogScale);
    logarithmic->setCheckable(true);
    logarithmic->setChecked(logScale());
    menu.addAction("Reset Zoom", this, &Plot::resetZoom);
    menu.addSeparator();
    for (const QString format : {"png", "pdf", "csv"}) {
        menu.addAction("Export as " + format.toUpper() + "…", this, [this, format] {
            QFileDialog dialog(this, "Export Plot", {}, "*." + format);
            dialog.setAcceptMode(QFileDialog::AcceptSave);
            dialog.setDefaultSuffix(format);
            try {
                if (dialog.exec() == QDialog::Accepted) {
                    exportTo(dialog.selectedFiles().front());
                }
            } catch (const std::exception& error) {
                QMessageBox::warning(this, "Export Plot",
                                     Qt::convertFromPlainText(qs(error.what()), Qt::WhiteSpaceNormal));
            }
        });
    }
    menu.exec(event->globalPos());
}

void Plot::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        applyPalette();
    }
}

void Plot::applyPalette() {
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
