#pragma once

#include <QImage>
#include <QWidget>

#include <functional>

namespace kestrel {

/// An image with drawings over it. The wheel zooms, a drag with the middle button pans, and Home resets both.
/// Positions are in the image's pixels, whose centres lie on whole numbers.
class ImageView : public QWidget {
    Q_OBJECT

public:
    explicit ImageView(QWidget* parent = nullptr);

    void setImage(const QImage& image);
    /// The part that fills the view until the user zooms; the whole image if empty.
    void setRegion(const QRectF& region);
    /// Shown while there is no image.
    void setPlaceholder(const QString& text);
    void setOverlay(std::function<void(QPainter&)> overlay) { overlay_ = std::move(overlay); }
    /// Whether pixels blend, as suits a photograph, or stay square.
    void setSmooth(bool smooth) { smooth_ = smooth; }
    void resetZoom();
    /// Both take the widget's coordinates.
    void zoomBy(double factor, QPointF around);
    void panBy(QPointF shift);

    [[nodiscard]] QTransform imageToWidget() const;

signals:
    void hovered(QPoint pixel);
    void left();
    void pressed(QPoint pixel, Qt::MouseButton button);
    void dragged(QPoint pixel);
    void released();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    [[nodiscard]] QPoint pixelAt(QPointF position) const;

    QImage image_;
    QRectF region_;
    QString placeholder_;
    std::function<void(QPainter&)> overlay_;
    bool smooth_ = false;
    /// The user's zoom and pan, in the widget's coordinates.
    QTransform zoom_;
    QPointF lastPosition_;
};

} // namespace kestrel
