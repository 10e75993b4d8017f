#pragma once

#include "widgets/navigation/live_drive.h"

#include <QPixmap>
#include <QWidget>

namespace kestrel::navigation {

/// The driving controller's network, with its activations. Hovering over a node picks out its links and reads them out.
class NetworkView : public QWidget {
    Q_OBJECT

public:
    explicit NetworkView(LiveDrive& drive);

    [[nodiscard]] const Network& network() const { return network_; }
    [[nodiscard]] QPointF pixelOf(std::size_t node) const;
    /// Empty where there is no node.
    [[nodiscard]] QString readOut(QPointF pixel) const;
    /// A picture as PNG or PDF, or the links as CSV, by the file's extension. Throws std::exception.
    void exportTo(const QString& file) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    [[nodiscard]] std::optional<std::size_t> nodeAt(QPointF pixel) const;
    [[nodiscard]] double keyHeight() const;
    [[nodiscard]] QPainterPath pathOf(const Network::Link& link) const;
    /// Of a node's name (line 0) or activation (line 1), with its alignment.
    [[nodiscard]] std::pair<QRectF, int> labelOf(std::size_t node, int line) const;
    void drawLink(QPainter& painter, const QPainterPath& path, double weight, double size) const;
    void drawWiring(QPainter& painter) const;
    void drawActivations(QPainter& painter) const;
    void drawKey(QPainter& painter, double strongest) const;
    void hover(std::optional<std::size_t> node);

    LiveDrive& drive_;
    Network network_;
    std::optional<std::size_t> hovered_;
    /// All but the activations; null when it is out of date.
    QPixmap wiring_;
};

} // namespace kestrel::navigation
