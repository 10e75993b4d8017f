#pragma once

#include "widgets/common/job.h"

#include <QImage>
#include <QVector3D>
#include <QWidget>

class vtkRenderer;

namespace kestrel {

/// Where a camera looks from, with z up. Angles are in degrees.
struct Orbit {
    QVector3D focus;
    float distance = 1;
    float azimuth = -70;
    float elevation = 32;
};

/// A VTK scene. It is drawn off screen on a thread of its own, so slow graphics never stall the window, and a dock can
/// float without losing its context. A drag orbits, a drag with another button pans, the wheel zooms and a double
/// click resets.
class View3D : public QWidget {
    Q_OBJECT

public:
    explicit View3D(const Orbit& home, QWidget* parent = nullptr);
    ~View3D() override;

    /// Makes the renderer hold what is to be seen. It runs on the drawing thread before each frame, so it captures
    /// values, and VTK objects that nothing else touches.
    using Stage = std::function<void(vtkRenderer&)>;
    void setStage(Stage stage);

    /// Shown while there is no stage.
    void setPlaceholder(const QString& text);

    [[nodiscard]] const QImage& frame() const { return frame_; }

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    struct Canvas;
    void draw();

    std::shared_ptr<Canvas> canvas_;
    Job job_;
    Stage stage_;
    Orbit home_;
    Orbit orbit_;

    QImage frame_;
    QString placeholder_;
    QPointF lastPosition_;
};

} // namespace kestrel
