#pragma once

#include "widgets/navigation/live_drive.h"
#include "widgets/navigation/tools.h"

#include <QPixmap>
#include <QWidget>

namespace kestrel::navigation {

/// The arena from above, with the robots in it. The left button works the tool, the wheel zooms, and a drag with the
/// middle button pans.
class ArenaView : public QWidget {
    Q_OBJECT

public:
    explicit ArenaView(LiveDrive& drive);

    [[nodiscard]] const LiveDrive& drive() const { return drive_; }
    void setTool(std::shared_ptr<Tool> tool);
    [[nodiscard]] Tool& tool() const { return *tool_; }
    /// Shows the whole arena, and keeps doing so until the user zooms or pans.
    void resetZoom();
    [[nodiscard]] QPointF pixelOf(Point point) const { return view_.map(QPointF(point.x, point.y)); }

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    [[nodiscard]] Pointer pointerOf(const QMouseEvent& event) const;
    void fit();
    void moveView(const QTransform& change);

    LiveDrive& drive_;
    std::shared_ptr<Tool> tool_;
    /// From metres to pixels.
    QTransform view_;
    bool zoomed_ = false;
    QPointF lastPosition_;
    /// What stands still; null when it is out of date.
    QPixmap backdrop_;
};

} // namespace kestrel::navigation
