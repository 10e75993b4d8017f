#pragma once

#include <QWidget>

namespace kestrel::flight {

/// A drawing that is no Plot, with the same read-out on hovering and the same exports.
class Figure : public QWidget {
    Q_OBJECT

public:
    /// As PNG, PDF or CSV, by the file's extension. Throws std::exception.
    void exportTo(const QString& file) const;
    /// Empty where there is nothing.
    [[nodiscard]] virtual QString readOut(QPointF pixel) const = 0;

protected:
    Figure() { setMouseTracking(true); }

    /// At the widget's size, over its background, and in `smallFont`.
    virtual void draw(QPainter& painter) const = 0;
    [[nodiscard]] virtual std::string csv() const = 0;
    /// Sized in pixels, which are the same on the screen and on paper.
    [[nodiscard]] QFont smallFont() const;

    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void drawOn(QPaintDevice* device) const;
};

} // namespace kestrel::flight
