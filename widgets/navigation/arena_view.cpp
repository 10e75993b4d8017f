#include "widgets/navigation/arena_view.h"

#include "widgets/navigation/arena_painter.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <utility>

namespace kestrel::navigation {

namespace {

/// In pixels a metre.
constexpr Range scales{10, 20000};

} // namespace

ArenaView::ArenaView(LiveDrive& drive) : drive_(drive), tool_(makeSelectTool(drive.document())) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(200, 140);
    setAccessibleName("Arena");
    drive.showIn(this);
    connect(&drive, &LiveDrive::moved, this, qOverload<>(&QWidget::update));
    connect(&drive.document(), &Document::changed, this, &ArenaView::fit);
}

void ArenaView::setTool(std::shared_ptr<Tool> tool) {
    tool_->cancel();
    tool_ = std::move(tool);
    setCursor(tool_->cursor({}));
}

void ArenaView::resetZoom() {
    zoomed_ = false;
    fit();
}

void ArenaView::fit() {
    backdrop_ = {};
    update();
    // Nothing slides away under the mouse during an edit.
    if (zoomed_ || tool_->busy()) {
        return;
    }
    const Document& document = drive_.document();
    Arena all = document.drivable();
    for (const Target& target : document.arena().targets) {
        for (const Point corner : outlineOf(document.arena(), target)) {
            all.obstacles.push_back({corner, 0});
        }
    }
    const auto [low, high] = all.bounds();
    const QRectF room = QRectF(rect()).adjusted(18, 16, -18, -28);
    const double least = 4 * document.robotRadius();
    const double scale = std::clamp(
        std::min(room.width() / std::max(high.x - low.x, least), room.height() / std::max(high.y - low.y, least)),
        scales.low, scales.high);
    const Point middle = (low + high) * 0.5;
    view_ = {scale, 0, 0, -scale, room.center().x() - middle.x * scale, room.center().y() + middle.y * scale};
}

void ArenaView::moveView(const QTransform& change) {
    view_ *= change;
    zoomed_ = true;
    fit();
}

void ArenaView::paintEvent(QPaintEvent* /*event*/) {
    if (backdrop_.isNull() || backdrop_.devicePixelRatio() != devicePixelRatio()) {
        backdrop_ = QPixmap(size() * devicePixelRatio());
        backdrop_.setDevicePixelRatio(devicePixelRatio());
        QPainter painter(&backdrop_);
        painter.setFont(font());
        ArenaPainter(painter, palette(), view_, drive_.document()).drawArena(rect());
    }
    QPainter painter(this);
    painter.drawPixmap(0, 0, backdrop_);
    ArenaPainter scene(painter, palette(), view_, drive_.document());
    if (drive_.frame()) {
        scene.drawDriving(drive_.smoothFrame(), drive_.trail());
    }
    scene.drawSelection();
    painter.setPen(palette().text().color());
    painter.drawText(rect().adjusted(170, 0, -10, -5), Qt::AlignRight | Qt::AlignBottom | Qt::TextWordWrap,
                     (drive_.resting() ? "Resting until the mouse moves\n" : "") + drive_.caption());
}

void ArenaView::resizeEvent(QResizeEvent* /*event*/) {
    fit();
}

void ArenaView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        fit();
    }
}

Pointer ArenaView::pointerOf(const QMouseEvent& event) const {
    const QPointF at = view_.inverted().map(event.position());
    const auto inReach = [](double value) { return std::clamp(value, -Arena::reach, Arena::reach); };
    return {{inReach(at.x()), inReach(at.y())},
            8 / view_.m11(),
            event.modifiers().testFlag(Qt::ShiftModifier),
            drive_.frame() ? std::optional(drive_.smoothFrame().pose) : std::nullopt};
}

void ArenaView::mousePressEvent(QMouseEvent* event) {
    lastPosition_ = event->position();
    if (event->button() == Qt::LeftButton) {
        tool_->press(pointerOf(*event));
    } else if (event->button() == Qt::RightButton) {
        tool_->cancel();
    }
}

void ArenaView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF shift = event->position() - std::exchange(lastPosition_, event->position());
    if (event->buttons().testFlag(Qt::MiddleButton)) {
        moveView(QTransform::fromTranslate(shift.x(), shift.y()));
        return;
    }
    const Pointer pointer = pointerOf(*event);
    tool_->move(pointer);
    setCursor(tool_->cursor(pointer));
}

void ArenaView::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) {
        const Pointer pointer = pointerOf(*event);
        tool_->release(pointer);
        setCursor(tool_->cursor(pointer));
    }
}

void ArenaView::wheelEvent(QWheelEvent* event) {
    const double scale = view_.m11();
    const double factor =
        std::clamp(scale * std::pow(1.0015, event->angleDelta().y()), scales.low, scales.high) / scale;
    const QPointF shift = event->position() * (1 - factor);
    moveView({factor, 0, 0, factor, shift.x(), shift.y()});
}

} // namespace kestrel::navigation
