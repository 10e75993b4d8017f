#include "widgets/grasp/capture_view.h"

#include "core/grasp/capture/depth_edges.h"
#include "widgets/grasp/sketch.h"

#include <QApplication>
#include <QPainter>
#include <opencv2/geometry/2d.hpp>
#include <opencv2/imgproc.hpp>

#include <utility>

namespace kestrel::grasp {

namespace {

constexpr QColor maskColor{255, 225, 0};

/// `color`, with `opacity` from 0 to 255 at each pixel.
QImage tinted(const cv::Mat1b& opacity, const QColor& color) {
    QImage image(opacity.cols, opacity.rows, QImage::Format_ARGB32_Premultiplied);
    image.fill(color);
    image.setAlphaChannel(
        QImage(opacity.data, opacity.cols, opacity.rows, static_cast<qsizetype>(opacity.step), QImage::Format_Alpha8));
    return image;
}

QPen cosmeticPen(const QColor& color, double width) {
    QPen pen(color, width, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin);
    pen.setCosmetic(true);
    return pen;
}

} // namespace

QImage colorImageOf(const Capture& capture) {
    const cv::Mat3b& color = capture.color;
    return QImage(color.data, color.cols, color.rows, static_cast<qsizetype>(color.step), QImage::Format_RGB888)
        .convertToFormat(QImage::Format_RGB32);
}

class CaptureView::Command : public QUndoCommand {
public:
    Command(CaptureView& view, std::vector<MaskEdit> edits) : view_(view), other_(std::move(edits)) {}

    void redo() override {
        std::swap(view_.edits_, other_);
        emit view_.edited();
    }
    void undo() override { redo(); }

private:
    CaptureView& view_;
    std::vector<MaskEdit> other_;
};

CaptureView::CaptureView(QWidget* parent) : ImageView(parent) {
    setSmooth(true);
    setOverlay([this](QPainter& painter) { drawOverlay(painter); });
    connect(this, &ImageView::pressed, this, &CaptureView::press);
    connect(this, &ImageView::dragged, this, [this](QPoint pixel) {
        if (stroke_) {
            stroke_->points.emplace_back(pixel.x(), pixel.y());
            update();
        }
    });
    connect(this, &ImageView::released, this, [this] {
        if (stroke_) {
            std::vector<MaskEdit> edits = edits_;
            edits.push_back(*std::exchange(stroke_, std::nullopt));
            commit(std::move(edits));
        }
    });
}

void CaptureView::showEdges(bool shown) {
    edgesShown_ = shown;
    update();
}

CaptureView::Pictures CaptureView::picturesOf(const Capture& capture) {
    return {colorImageOf(capture), tinted(depthEdges(capture), QColor(0, 255, 120))};
}

void CaptureView::setCapture(const Pictures& pictures) {
    setImage(pictures.color);
    edges_ = pictures.edges;
    edits_.clear();
    history_.clear();
    setPrediction(nullptr);
    resetZoom();
}

void CaptureView::setPrediction(std::shared_ptr<const Prediction> prediction) {
    prediction_ = std::move(prediction);
    mask_ = {};
    if (const cv::Rect marked = prediction_ ? cv::boundingRect(prediction_->mask) : cv::Rect(); !marked.empty()) {
        const cv::Rect window = (marked - cv::Point(1, 1) + cv::Size(2, 2)) & cv::Rect({}, prediction_->mask.size());
        const cv::Mat1b mask = prediction_->mask(window).clone();
        cv::Mat1b rim;
        cv::morphologyEx(mask, rim, cv::MORPH_GRADIENT, cv::Mat());
        mask_ = tinted(mask / 3 + rim, maskColor);
        maskCorner_ = {window.x - 0.5, window.y - 0.5};
    }
    update();
}

void CaptureView::press(QPoint pixel, Qt::MouseButton button) {
    const bool opposite = button == Qt::RightButton;
    MaskEdit edit{.points = {{pixel.x(), pixel.y()}}};
    if (tool_ == Tool::Paint || tool_ == Tool::Erase) {
        edit.kind = (tool_ == Tool::Paint) != opposite ? MaskEdit::Kind::Paint : MaskEdit::Kind::Erase;
        edit.radius = qRound(6 / imageToWidget().m11());
        stroke_ = edit;
        update();
        return;
    }
    edit.kind = (tool_ == Tool::Remove) != opposite ? MaskEdit::Kind::Exclude : MaskEdit::Kind::Include;
    const bool afresh =
        tool_ == Tool::Pick && !opposite && !QApplication::keyboardModifiers().testFlag(Qt::ShiftModifier);
    std::vector<MaskEdit> edits = afresh ? std::vector<MaskEdit>() : edits_;
    edits.push_back(edit);
    commit(std::move(edits));
}

void CaptureView::commit(std::vector<MaskEdit> edits) {
    history_.push(new Command(*this, std::move(edits)));
    update();
}

void CaptureView::drawOverlay(QPainter& painter) const {
    painter.drawImage(maskCorner_, mask_);
    if (edgesShown_) {
        painter.drawImage(QPointF(-0.5, -0.5), edges_);
    }
    if (stroke_) {
        painter.setPen(QPen(stroke_->adds() ? maskColor : QColor(Qt::black), 2 * stroke_->radius + 1, Qt::SolidLine,
                            Qt::RoundCap));
        for (std::size_t i = 0; i < stroke_->points.size(); ++i) {
            const cv::Point from = stroke_->points[i > 0 ? i - 1 : 0];
            painter.drawLine(from.x, from.y, stroke_->points[i].x, stroke_->points[i].y);
        }
    }
    const double arm = 4 / imageToWidget().m11();
    for (const MaskEdit& edit : edits_) {
        const QPointF at(edit.points.front().x, edit.points.front().y);
        for (const QPen& pen : {cosmeticPen(Qt::black, 4), cosmeticPen(Qt::white, 1.5)}) {
            painter.setPen(pen);
            if (edit.isClick()) {
                painter.drawLine(at - QPointF(arm, 0), at + QPointF(arm, 0));
            }
            if (edit.kind == MaskEdit::Kind::Include) {
                painter.drawLine(at - QPointF(0, arm), at + QPointF(0, arm));
            }
        }
    }
    if (prediction_ && prediction_->decision.grasp) {
        const Observation& seen = *prediction_->decision.observation;
        painter.setPen(cosmeticPen(graspColor, 3));
        for (const Polyline& line : sketchGripper(*prediction_->decision.grasp, prediction_->decision.gripper)) {
            QPolygonF pixels;
            for (const Eigen::Vector3d& point : line) {
                const cv::Point2d pixel = seen.capture.camera.project(seen.cameraToWorkspace.inverse() * point);
                pixels << QPointF(pixel.x, pixel.y);
            }
            painter.drawPolyline(pixels);
        }
    }
}

} // namespace kestrel::grasp
