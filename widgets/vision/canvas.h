#pragma once

#include "widgets/common/image_view.h"
#include "widgets/vision/tools.h"

class QLabel;

namespace kestrel::vision {

class Inspector;

/// The current picture with its regions, proposals and stage, on which a tool works. Ctrl and the left button pan too.
class Canvas : public ImageView {
    Q_OBJECT

public:
    Canvas(Annotator& annotator, Inspector& inspector);

    [[nodiscard]] Tool& tool() const { return *tool_; }
    void setTool(std::shared_ptr<Tool> tool);
    /// From the coordinates of a Region.
    [[nodiscard]] QTransform regionToWidget() const;

signals:
    void toolChanged();
    /// The user tried to draw while there is no class.
    void classWanted();

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void showPicture();
    void showProblem();
    void track(const QMouseEvent& event);
    void paintOverlay(QPainter& painter);
    void paintRegions(QPainter& painter, const Labels& labels) const;
    [[nodiscard]] double reach() const;

    Annotator& annotator_;
    Inspector& inspector_;
    std::shared_ptr<Tool> tool_;
    QLabel* problem_;
    Pointer pointer_;
    std::optional<QPointF> panning_;
};

} // namespace kestrel::vision
