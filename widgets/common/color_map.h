#pragma once

#include <QWidget>

namespace kestrel {

/// The perceptual colour map viridis; `position` is clamped to [0, 1].
QRgb viridis(double position);

/// The key to viridis, lying down.
class ColorBar : public QWidget {
public:
    explicit ColorBar(QWidget* parent = nullptr);

    void setScale(const QString& title, double low, double high);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString title_;
    double low_ = 0;
    double high_ = 1;
};

} // namespace kestrel
