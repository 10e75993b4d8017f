#include "widgets/flight/control_figure.h"

#include "widgets/common/figure_export.h"

#include <QMenu>
#include <QMouseEvent>
#include <QPainter>

namespace kestrel::flight {

QFont Figure::smallFont() const {
    QFont small = font();
    small.setPixelSize(qRound(0.9 * fontInfo().pixelSize()));
    return small;
}

void Figure::drawOn(QPaintDevice* device) const {
    QPainter painter(device);
    painter.fillRect(rect(), palette().base());
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(smallFont());
    painter.setPen(palette().text().color());
    draw(painter);
}

void Figure::exportTo(const QString& file) const {
    exportFigure(file, csv(), size(), [this](QPaintDevice& device) { drawOn(&device); });
}

void Figure::paintEvent(QPaintEvent* /*event*/) {
    drawOn(this);
}

void Figure::mouseMoveEvent(QMouseEvent* event) {
    showReadOut(readOut(event->position()), event->globalPosition(), this);
}

void Figure::contextMenuEvent(QContextMenuEvent* event) {
    QMenu exports;
    addFigureExports(exports, this, [this](const QString& file) { exportTo(file); });
    exports.exec(event->globalPos());
}

} // namespace kestrel::flight
