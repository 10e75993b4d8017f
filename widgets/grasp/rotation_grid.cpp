#include "widgets/grasp/rotation_grid.h"

#include "widgets/grasp/sketch.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <ranges>

namespace kestrel::grasp {

RotationGrid::RotationGrid(QWidget* parent) : QWidget(parent) {
    setFocusPolicy(Qt::StrongFocus);
    setMinimumWidth(80);
    setToolTip("One Q-map for each angle of the closing axis. Click one to enlarge it.");
}

void RotationGrid::setMaps(std::vector<QImage> images, QRect region) {
    images_ = std::move(images);
    region_ = region;
    update();
}

void RotationGrid::setCurrent(int rotation) {
    current_ = rotation;
    update();
}

QRect RotationGrid::tileOf(int rotation) const {
    const auto rowsFor = [&](int columns) { return (count() + columns - 1) / columns; };
    const auto sideFor = [&](int columns) { return std::min(width() / columns, height() / rowsFor(columns)); };
    const int columns = std::ranges::max(std::views::iota(1, count() + 1), {}, sideFor);
    const int side = sideFor(columns);
    const QPoint origin((width() - columns * side) / 2, (height() - rowsFor(columns) * side) / 2);
    return {origin + side * QPoint(rotation % columns, rotation / columns), QSize(side - 2, side - 2)};
}

void RotationGrid::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    QFont small = font();
    small.setPointSizeF(font().pointSizeF() * 0.8);
    painter.setFont(small);
    for (int rotation = 0; rotation < count(); ++rotation) {
        const QRect tile = tileOf(rotation);
        painter.drawImage(tile, images_[rotation], region_);
        const QString label = QString("%1°").arg(qRound(360.0 * rotation / count()));
        const QRect plate = painter.boundingRect(tile.adjusted(2, 1, 0, 0), Qt::AlignLeft | Qt::AlignTop, label);
        painter.fillRect(plate.adjusted(-2, -1, 1, 0), QColor(0, 0, 0, 140));
        painter.setPen(Qt::white);
        painter.drawText(plate, label);
        if (rotation == current_) {
            painter.setPen(QPen(graspColor, 2));
            painter.drawRect(tile.adjusted(1, 1, -1, -1));
        }
    }
}

void RotationGrid::mousePressEvent(QMouseEvent* event) {
    for (int rotation = 0; rotation < count(); ++rotation) {
        if (tileOf(rotation).contains(event->pos())) {
            emit picked(rotation);
        }
    }
}

void RotationGrid::keyPressEvent(QKeyEvent* event) {
    const bool next = event->key() == Qt::Key_Right || event->key() == Qt::Key_Down;
    if (count() > 0 && (next || event->key() == Qt::Key_Left || event->key() == Qt::Key_Up)) {
        emit picked((current_ + (next ? 1 : count() - 1)) % count());
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace kestrel::grasp
