#include "widgets/flight/control_figure.h"

#include "core/io/file.h"
#include "widgets/common/figure_export.h"

#include <QBuffer>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QPdfWriter>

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
    QBuffer content;
    content.open(QIODevice::WriteOnly);
    if (file.endsWith(".csv", Qt::CaseInsensitive)) {
        content.write(QByteArray::fromStdString(csv()));
    } else if (file.endsWith(".pdf", Qt::CaseInsensitive)) {
        QPdfWriter paper(&content);
        paper.setResolution(72);
        paper.setPageLayout({QPageSize(size(), {}, QPageSize::ExactMatch), QPageLayout::Portrait, {}});
        drawOn(&paper);
    } else {
        QImage sharp(2 * size(), QImage::Format_RGB32);
        sharp.setDevicePixelRatio(2);
        drawOn(&sharp);
        sharp.save(&content, "PNG");
    }
    writeAtomically(file.toStdString(), content.data().toStdString());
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
