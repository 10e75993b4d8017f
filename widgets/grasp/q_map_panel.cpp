#include "widgets/grasp/q_map_panel.h"

#include "core/grasp/study.h"
#include "widgets/common/color_map.h"
#include "widgets/common/image_view.h"
#include "widgets/common/session.h"
#include "widgets/common/theme.h"
#include "widgets/grasp/map_image.h"
#include "widgets/grasp/rotation_grid.h"
#include "widgets/grasp/sketch.h"

#include <QCheckBox>
#include <QGridLayout>
#include <QLabel>
#include <QPainter>
#include <QtMath>
#include <opencv2/geometry/2d.hpp>
#include <opencv2/imgproc.hpp>

namespace kestrel::grasp {

namespace {

/// A square with room for the gripper on every side of the cells that have values.
QRect aroundValues(const QMaps& q) {
    const cv::Rect target = cv::boundingRect(q.cells);
    const int side = target.empty() ? mapCells : std::clamp(std::max(target.width, target.height) + 40, 96, mapCells);
    const auto start = [&](int low, int length) { return std::clamp(low + (length - side) / 2, 0, mapCells - side); };
    return {start(target.x, target.width), start(target.y, target.height), side, side};
}

void drawFingers(QPainter& painter, Action action, int rotations, const GripperSpec& gripper, const QColor& color) {
    const double width = gripper.width(action.narrowing);
    painter.save();
    painter.translate(action.cell.x, action.cell.y);
    painter.rotate(-qRadiansToDegrees(rotationAngle(action.rotation, rotations)));
    painter.scale(1 / cellSize, 1 / cellSize);
    QPen pen(color, 2);
    pen.setCosmetic(true);
    painter.setPen(pen);
    for (const double left : {width / 2, -width / 2 - gripper.fingerThickness}) {
        painter.drawRect(QRectF(left, -gripper.padWidth / 2, gripper.fingerThickness, gripper.padWidth));
    }
    painter.drawEllipse(QPointF(), cellSize / 2, cellSize / 2);
    painter.restore();
}

} // namespace

QMapPanel::QMapPanel(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), view_(new ImageView), grid_(new RotationGrid),
      whole_(new QCheckBox("Whole workspace")), readOut_(captionLabel()) {
    auto* bar = new ColorBar;
    bar->setScale("Q", 0, 1);
    whole_->setToolTip("Evaluate the model in view at every cell. Acting needs only the cells near the target.");
    readOut_->setObjectName("readOut");
    view_->setPlaceholder("Press Train, or click an object in a capture, to see the value of each grasp.");
    view_->setOverlay([this](QPainter& painter) { drawOverlay(painter); });

    auto* maps = new QHBoxLayout;
    maps->addWidget(view_, 7);
    maps->addWidget(grid_, 3);
    auto* key = new QHBoxLayout;
    key->setContentsMargins(4, 0, 4, 0);
    key->addWidget(bar, 1);
    key->addWidget(whole_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(maps, 1);
    layout->addLayout(key);
    layout->addWidget(readOut_);

    connect(whole_, &QCheckBox::toggled, this, &QMapPanel::refresh);
    connect(grid_, &RotationGrid::picked, this, &QMapPanel::pick);
    connect(&job_, &Job::failed, readOut_, &QLabel::setText);
    connect(view_, &ImageView::hovered, this, [this](QPoint cell) {
        hovered_ = onMap({cell.x(), cell.y()}) ? std::optional(cv::Point(cell.x(), cell.y())) : std::nullopt;
        readOut();
    });
    connect(view_, &ImageView::left, this, [this] {
        hovered_.reset();
        readOut();
    });
    connect(view_, &ImageView::pressed, this, [this](QPoint cell, Qt::MouseButton button) {
        if (button != Qt::LeftButton || !onMap({cell.x(), cell.y()})) {
            return;
        }
        const Action action = drawn_.q.actionAt({cell.x(), cell.y()}, rotation_);
        if (!simulated_) {
            readOut_->setText("A capture has no physics; grasps can be tried in the Scene.");
        } else if (!graspAt(drawn_.decision->observation->map, action, drawn_.q.rotations(),
                            drawn_.decision->gripper)) {
            readOut_->setText("No height was measured here, so there is no grasp to try.");
        } else {
            emit actionClicked(action);
        }
    });
}

void QMapPanel::show(std::shared_ptr<const Decision> decision, bool simulated) {
    decision_ = std::move(decision);
    simulated_ = simulated;
    refresh();
}

void QMapPanel::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void QMapPanel::refresh() {
    if (!decision_) {
        job_.cancel();
        adopt({});
        return;
    }
    if (!isVisible()) {
        return;
    }
    const auto draw = [decision = decision_,
                       model = whole_->isChecked() ? session_.model() : nullptr](const std::stop_token& stop) {
        const HeightMap& map = decision->observation->map;
        Drawn drawn{decision,
                    model ? loadPolicy(*model).qMaps(map, Coverage::Workspace, {stop}) : decision->q,
                    {},
                    model ? QRect(0, 0, mapCells, mapCells) : aroundValues(decision->q)};
        const int distinct = distinctRotations(drawn.q.rotations());
        for (int rotation = 0; rotation < drawn.q.rotations(); ++rotation) {
            drawn.images.push_back(rotation < distinct ? mapImage(map, drawn.q.values[rotation])
                                                       : drawn.images[rotation - distinct]);
        }
        return drawn;
    };
    job_.start(draw, [this](const Drawn& drawn) { adopt(drawn); });
}

void QMapPanel::adopt(const Drawn& drawn) {
    const bool sameDecision = drawn.decision == drawn_.decision;
    drawn_ = drawn;
    grid_->setMaps(drawn.images, drawn.region);
    view_->setRegion(QRectF(drawn.region).translated(-0.5, -0.5));
    pick(!sameDecision && drawn.decision && drawn.decision->action ? drawn.decision->action->rotation : rotation_);
}

void QMapPanel::pick(int rotation) {
    rotation_ = rotation < drawn_.q.rotations() ? rotation : 0;
    grid_->setCurrent(rotation_);
    view_->setImage(drawn_.decision ? drawn_.images[rotation_] : QImage());
    readOut();
}

void QMapPanel::readOut() {
    view_->update();
    if (!drawn_.decision || !hovered_) {
        readOut_->setText(drawn_.decision ? QString("Grey is height, black unmeasured.") +
                                                (simulated_ ? " Click a cell to try that grasp." : "")
                                          : "");
        return;
    }
    const float q = drawn_.q.at({*hovered_, rotation_});
    const float height = drawn_.decision->observation->map.height(*hovered_);
    const Eigen::Vector2d place = 1000 * cellCenter(*hovered_);
    readOut_->setText(QString("Q %1 at %2°   x %3, y %4 mm   %5")
                          .arg(std::isnan(q) ? "–" : QString::number(q, 'f', 3))
                          .arg(qRound(qRadiansToDegrees(rotationAngle(rotation_, drawn_.q.rotations()))))
                          .arg(qRound(place.x()))
                          .arg(qRound(place.y()))
                          .arg(std::isnan(height) ? "unmeasured" : QString("height %1 mm").arg(qRound(1000 * height))));
}

void QMapPanel::drawOverlay(QPainter& painter) const {
    const Decision& decision = *drawn_.decision;
    if (decision.action) {
        drawFingers(painter, *decision.action, drawn_.q.rotations(), decision.gripper, graspColor);
    }
    if (hovered_) {
        drawFingers(painter, drawn_.q.actionAt(*hovered_, rotation_), drawn_.q.rotations(), decision.gripper,
                    Qt::white);
    }
}

} // namespace kestrel::grasp
