#include "widgets/common/image_view.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace kestrel {

ImageView::ImageView(QWidget* parent) : QWidget(parent) {
    setMouseTracking(true);
    setFocusPolicy(Qt::ClickFocus);
    setMinimumSize(100, 100);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void ImageView::setImage(const QImage& image) {
    image_ = image;
    setCursor(image.isNull() ? Qt::ArrowCursor : Qt::CrossCursor);
    update();
}

void ImageView::setRegion(const QRectF& region) {
    region_ = region;
    update();
}

void ImageView::setPlaceholder(const QString& text) {
    placeholder_ = text;
    update();
}

void ImageView::resetZoom() {
    zoom_.reset();
    update();
}

void ImageView::zoomBy(double factor, QPointF around) {
    factor = std::clamp(factor, 0.4 / zoom_.m11(), 40 / zoom_.m11());
    zoom_ *= QTransform().translate(around.x(), around.y()).scale(factor, factor).translate(-around.x(), -around.y());
    update();
}

void ImageView::panBy(QPointF shift) {
    zoom_ *= QTransform::fromTranslate(shift.x(), shift.y());
    update();
}

QTransform ImageView::imageToWidget() const {
    const QRectF region = region_.isEmpty() ? QRectF(image_.rect()).translated(-0.5, -0.5) : region_;
    const double scale = std::min(width() / region.width(), height() / region.height());
    return QTransform()
               .translate(width() / 2.0, height() / 2.0)
               .scale(scale, scale)
               .translate(-region.center().x(), -region.center().y()) *
           zoom_;
}

QPoint ImageView::pixelAt(QPointF position) const {
    return imageToWidget().inverted().map(position).toPoint();
}

void ImageView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    if (image_.isNull()) {
        painter.setPen(palette().placeholderText().color());
        painter.drawText(rect().adjusted(20, 0, -20, 0), Qt::AlignCenter | Qt::TextWordWrap, placeholder_);
        return;
    }
    painter.setTransform(imageToWidget());
    painter.setRenderHint(QPainter::SmoothPixmapTransform, smooth_);
    painter.drawImage(QPointF(-0.5, -0.5), image_);
    painter.setRenderHint(QPainter::Antialiasing);
    if (overlay_) {
        overlay_(painter);
    }
}

void ImageView::mousePressEvent(QMouseEvent* event) {
    lastPosition_ = event->position();
    if (event->button() != Qt::MiddleButton && !image_.isNull() && image_.rect().contains(pixelAt(event->position()))) {
        emit pressed(pixelAt(event->position()), event->button());
    }
}

void ImageView::mouseMoveEvent(QMouseEvent* event) {
    if (image_.isNull()) {
        return;
    }
    if (event->buttons().testFlag(Qt::MiddleButton)) {
        panBy(event->position() - lastPosition_);
    } else if (event->buttons() != Qt::NoButton) {
        emit dragged(pixelAt(event->position()));
    }
    lastPosition_ = event->position();
    emit hovered(pixelAt(event->position()));
}

void ImageView::mouseReleaseEvent(QMouseEvent* /*event*/) {
    emit released();
}

void ImageView::wheelEvent(QWheelEvent* event) {
    zoomBy(std::pow(1.002, event->angleDelta().y()), event->position());
}

void ImageView::keyPressEvent(QKeyEvent* event) {
    event->key() == Qt::Key_Home ? resetZoom() : QWidget::keyPressEvent(event);
}

void ImageView::leaveEvent(QEvent* /*event*/) {
    emit left();
}

} // namespace kestrel
