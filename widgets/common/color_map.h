#pragma once

#include <QWidget>

namespace kestrel {

/// The perceptual colour map viridis; `position` is clamped to [0, 1].
QRgb viridis(double position);

/// From blue at -1, through a grey that is close to the theme's background, to red at 1, and clamped to those. The
/// steps are even in CIELAB, and both signs are equally light.
QRgb diverging(double position, bool dark);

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
