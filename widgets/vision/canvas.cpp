#include "widgets/vision/canvas.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/vision/annotator.h"
#include "widgets/vision/inspector.h"
#include "widgets/vision/label_edits.h"

#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <QVBoxLayout>

namespace kestrel::vision {

namespace {

QRectF boundsOf(const Region& region) {
    return {toQt(region.bounds().tl()), toQt(region.bounds().br())};
}

} // namespace

Canvas::Canvas(Annotator& annotator, Inspector& inspector)
    : annotator_(annotator), inspector_(inspector), tool_(makeDragTool(annotator, Shape::Box)), problem_(plainLabel()) {
    setFocusPolicy(Qt::StrongFocus);
    setSmooth(true);
    setOverlay([this](QPainter& painter) { paintOverlay(painter); });
    problem_->setObjectName("labelProblem");
    problem_->setMargin(8);
    problem_->setBackgroundRole(QPalette::AlternateBase);
    problem_->setAutoFillBackground(true);
    problem_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    problem_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(problem_);
    layout->addStretch();
    connect(&annotator, &Annotator::pictureChanged, this, &Canvas::showPicture);
    connect(&annotator.store(), &LabelStore::unsavedChanged, this, &Canvas::showProblem);
    connect(&annotator, &Annotator::changed, this, qOverload<>(&QWidget::update));
    connect(&inspector, &Inspector::changed, this, qOverload<>(&QWidget::update));
    showPicture();
}

void Canvas::setTool(std::shared_ptr<Tool> tool) {
    tool_->cancel();
    tool_ = std::move(tool);
    update();
    emit toolChanged();
}

QTransform Canvas::regionToWidget() const {
    return QTransform::fromTranslate(-0.5, -0.5) * imageToWidget();
}

double Canvas::reach() const {
    return 7 / imageToWidget().m11();
}

void Canvas::showPicture() {
    tool_->cancel();
    const LabelStore& store = annotator_.store();
    const LoadedPicture* picture = annotator_.picture();
    // The last picture stays until this one is decoded, which flickers less than a blank.
    if (picture != nullptr || store.dataset() == nullptr) {
        setImage(picture != nullptr ? picture->shown : QImage());
    }
    showProblem();
}

void Canvas::showProblem() {
    const LabelStore& store = annotator_.store();
    const LoadedPicture* picture = annotator_.picture();
    QString problem =
        picture == nullptr || picture->problem.isEmpty()
            ? store.problem()
            : picture->problem + "\nThis picture cannot be edited. Mend that, then open the project again.";
    if (!store.unsaved().isEmpty()) {
        problem = "Your latest edits are NOT SAVED. " + store.unsaved() +
                  ".\nThey are kept while this project stays open, and saved as soon as that is mended.";
    }
    problem_->setText(problem);
    problem_->setVisible(!problem.isEmpty());
    setPlaceholder(problem.isEmpty() ? "Looking for pictures…" : "");
}

void Canvas::track(const QMouseEvent& event) {
    const QPointF at = regionToWidget().inverted().map(event.position());
    const cv::Size size = annotator_.picture()->image.size();
    const auto tidy = [](double value, int most) { return std::clamp<double>(std::round(value * 10) / 10, 0, most); };
    pointer_ = {{tidy(at.x(), size.width), tidy(at.y(), size.height)},
                reach(),
                event.modifiers().testFlag(Qt::ShiftModifier),
                true};
    update();
}

void Canvas::mousePressEvent(QMouseEvent* event) {
    ImageView::mousePressEvent(event);
    if (event->button() == Qt::LeftButton && event->modifiers().testFlag(Qt::ControlModifier)) {
        panning_ = event->position();
        return;
    }
    if (!annotator_.editable()) {
        return;
    }
    track(*event);
    if (event->button() == Qt::RightButton) {
        tool_->cancel();
        annotator_.select(regionAt(annotator_.picture()->labels.regions, pointer_.at, pointer_.reach / 2));
    } else if (event->button() == Qt::LeftButton) {
        annotator_.className().empty() ? emit classWanted() : tool_ -> press(pointer_);
    }
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
    ImageView::mouseMoveEvent(event);
    if (panning_) {
        panBy(event->position() - *panning_);
        panning_ = event->position();
    } else if (annotator_.editable()) {
        track(*event);
        if (event->buttons().testFlag(Qt::LeftButton)) {
            tool_->drag(pointer_);
        }
    }
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || std::exchange(panning_, std::nullopt) || !annotator_.editable()) {
        return;
    }
    track(*event);
    if (tool_->release(pointer_)) {
        inspector_.chooseAt(pointer_.at, pointer_.reach);
    }
}

void Canvas::leaveEvent(QEvent* /*event*/) {
    pointer_.inside = false;
    update();
}

void Canvas::paintOverlay(QPainter& painter) {
    const LoadedPicture* picture = annotator_.picture();
    if (picture == nullptr) {
        return;
    }
    painter.setTransform(regionToWidget());
    const StageView* view = inspector_.view();
    const auto legend = view != nullptr ? drawStage(painter, *view, picture->labels) : std::vector<LegendEntry>();
    paintRegions(painter, picture->labels);
    if (const detector::Verdict* chosen = inspector_.chosen()) {
        drawOutline(painter, toQt(chosen->box), Qt::cyan, 2.5);
    }
    if (annotator_.editable()) {
        pointer_.reach = reach();
        tool_->paint(painter, pointer_);
    }
    drawLegend(painter, legend);
}

void Canvas::paintRegions(QPainter& painter, const Labels& labels) const {
    const LabelStore& store = annotator_.store();
    const bool plain = inspector_.stage() == Stage::Labels;
    // The tags of small regions would hide their neighbours, so those wait for the mouse.
    const auto tag = [&](const Region& region, const QString& remark) {
        const QRectF bounds = boundsOf(region);
        const bool hovered = pointer_.inside && bounds.contains(toQt(pointer_.at));
        if (plain && (hovered || bounds.width() > 5 * reach())) {
            drawTag(painter, bounds, qs(region.className) + remark, store.colorOf(region.className));
        }
    };
    for (const Region& region : labels.regions) {
        const bool selected = &region == annotator_.selected();
        if (selected ? !tool_->holdsSelection() : plain || region.className == annotator_.className()) {
            drawRegion(painter, region, store.colorOf(region.className), selected);
            tag(region, region.ignore ? ", ignored" : labels.accepted.contains(region.className) ? ", accepted" : "");
        }
    }
    if (plain) {
        for (const auto& [region, score] : inspector_.proposals()) {
            drawOutline(painter, boundsOf(region), store.colorOf(region.className), 2, Qt::DotLine);
            tag(region, "? " + QString::number(score, 'f', 2));
        }
    }
}

} // namespace kestrel::vision
