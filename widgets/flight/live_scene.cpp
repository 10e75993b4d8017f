#include "widgets/flight/live_scene.h"

#include "widgets/common/theme.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>
#include <utility>

namespace kestrel::flight {

namespace {

/// A gust of 1 m/s is this long, as a drag and as an arrow.
constexpr double pixelsPerSpeed = 45;
/// In m/s.
constexpr double weakestGust = 0.1;
constexpr double strongestGust = 8;

} // namespace

LiveScene::LiveScene() : FlightScene({.focus = {0, 0, -0.05F}, .distance = 3.2F, .azimuth = 58, .elevation = 19}) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAccessibleName("The flight. Arrow keys give gusts");
    fading_.setSingleShot(true);
    fading_.setInterval(900);
    connect(&fading_, &QTimer::timeout, this, [this] { update(); });
}

QPointF LiveScene::helicopterPixel() const {
    const QPointF share = sight().helicopter;
    return {share.x() * width(), share.y() * height()};
}

Eigen::Vector3d LiveScene::gustAlong(QPointF pixels) const {
    const Eigen::Vector3d gust =
        sight().toScreen.transpose() * Eigen::Vector2d(pixels.x(), pixels.y()) / pixelsPerSpeed;
    return gust * strongestGust / std::max(strongestGust, gust.norm());
}

void LiveScene::blow(const Eigen::Vector3d& velocity) {
    gust_ = velocity;
    fading_.start();
    update();
    emit gusted(velocity);
}

bool LiveScene::grabs(const QMouseEvent& event) const {
    const double reach = std::max(30.0, 0.5 * sight().length * height());
    return event.modifiers().testFlag(Qt::ShiftModifier) ||
           QLineF(event.position(), helicopterPixel()).length() < reach;
}

void LiveScene::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton && grabs(*event)) {
        grabbed_ = event->position();
        gust_.setZero();
        setCursor(Qt::ClosedHandCursor);
    }
    FlightScene::mousePressEvent(event);
}

void LiveScene::mouseMoveEvent(QMouseEvent* event) {
    if (grabbed_) {
        gust_ = gustAlong(event->position() - *grabbed_);
        update();
    } else if (event->buttons() == Qt::NoButton) {
        setCursor(grabs(*event) ? Qt::OpenHandCursor : Qt::ArrowCursor);
    } else {
        FlightScene::mouseMoveEvent(event);
    }
}

void LiveScene::mouseReleaseEvent(QMouseEvent* /*event*/) {
    unsetCursor();
    if (std::exchange(grabbed_, std::nullopt) && gust_.norm() >= weakestGust) {
        blow(gust_);
    }
}

void LiveScene::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const QPointF direction(int{key == Qt::Key_Right} - int{key == Qt::Key_Left},
                            int{key == Qt::Key_Down} - int{key == Qt::Key_Up});
    if (direction.isNull()) {
        FlightScene::keyPressEvent(event);
    } else if (!event->isAutoRepeat()) {
        blow(gustAlong(usualGust * pixelsPerSpeed * direction));
    }
}

void LiveScene::paintEvent(QPaintEvent* event) {
    FlightScene::paintEvent(event);
    if ((!grabbed_ && !fading_.isActive()) || gust_.norm() < weakestGust) {
        return;
    }
    const Eigen::Vector2d seen = pixelsPerSpeed * sight().toScreen * gust_;
    const QPointF tip = helicopterPixel() + QPointF(seen.x(), seen.y());
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(palette().text().color());
    const QPointF label(std::clamp(tip.x(), 35.0, width() - 35.0),
                        std::clamp(tip.y() + (seen.y() > 0 ? 18 : -18), 12.0, height() - 12.0));
    painter.drawText(QRectF(label, QSizeF()), Qt::AlignCenter | Qt::TextDontClip,
                     QString::number(gust_.norm(), 'f', 1) + " m/s");
    painter.translate(tip);
    painter.rotate(-QLineF(helicopterPixel(), tip).angle());
    painter.setPen(QPen(seriesColor(5), 4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawLine(QLineF(-seen.norm(), 0, 0, 0));
    painter.drawPolyline(QPolygonF{{-11, -8}, {0, 0}, {-11, 8}});
}

} // namespace kestrel::flight
