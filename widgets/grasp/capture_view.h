#pragma once

#include "core/grasp/predict.h"
#include "widgets/common/image_view.h"

#include <QUndoStack>

namespace kestrel::grasp {

QImage colorImageOf(const Capture& capture);

/// A capture's colour image with the mask, the grasps and the depth edges over it. Turns the mouse into mask edits.
class CaptureView : public ImageView {
    Q_OBJECT

public:
    explicit CaptureView(QWidget* parent = nullptr);

    /// Pick starts a new mask; the others correct it.
    enum class Tool : std::uint8_t { Pick, Add, Remove, Paint, Erase };
    void setTool(Tool tool) { tool_ = tool; }
    void showEdges(bool shown);

    struct Pictures {
        QImage color;
        QImage edges;
    };
    /// This is slow for a large capture, so call it off the GUI thread.
    static Pictures picturesOf(const Capture& capture);
    /// Also forgets the edits and the prediction.
    void setCapture(const Pictures& pictures);
    void setPrediction(std::shared_ptr<const Prediction> prediction);

    [[nodiscard]] const std::vector<MaskEdit>& edits() const { return edits_; }
    [[nodiscard]] QUndoStack& history() { return history_; }

signals:
    void edited();

private:
    class Command;
    void press(QPoint pixel, Qt::MouseButton button);
    void commit(std::vector<MaskEdit> edits);
    void drawOverlay(QPainter& painter) const;

    Tool tool_ = Tool::Pick;
    bool edgesShown_ = false;
    QImage edges_;
    /// Only the part of the picture that has any, and where that begins.
    QImage mask_;
    QPointF maskCorner_;
    std::shared_ptr<const Prediction> prediction_;
    std::vector<MaskEdit> edits_;
    /// The brush stroke under way.
    std::optional<MaskEdit> stroke_;
    QUndoStack history_;
};

} // namespace kestrel::grasp
