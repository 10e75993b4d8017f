#pragma once

#include <QImage>
#include <QWidget>

namespace kestrel::grasp {

/// A small map for each rotation. A click or an arrow key picks one.
class RotationGrid : public QWidget {
    Q_OBJECT

public:
    explicit RotationGrid(QWidget* parent = nullptr);

    /// `region` is the part of each image to show.
    void setMaps(std::vector<QImage> images, QRect region);
    void setCurrent(int rotation);
    [[nodiscard]] QRect tileOf(int rotation) const;

signals:
    void picked(int rotation);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] int count() const { return static_cast<int>(images_.size()); }

    std::vector<QImage> images_;
    QRect region_;
    int current_ = 0;
};

} // namespace kestrel::grasp
