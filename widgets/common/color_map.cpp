#include "widgets/common/color_map.h"

#include <QPainter>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kestrel {

namespace {

/// CIE L*a*b* under D65 as sRGB. OpenCV's conversion first builds tables, which stalls the window.
QRgb fromLab(const cv::Vec3f& lab) {
    const auto cubed = [](float t) { return t > 6 / 29.F ? t * t * t : 108 / 841.F * (t - 4 / 29.F); };
    const float y = (lab[0] + 16) / 116;
    cv::Mat3f color(1, 1, cv::Vec3f(0.9505F * cubed(y + lab[1] / 500), cubed(y), 1.0888F * cubed(y - lab[2] / 200)));
    cv::cvtColor(color, color, cv::COLOR_XYZ2RGB);
    const auto encoded = [&](int channel) {
        const double light = color(0, 0)[channel];
        return cv::saturate_cast<std::uint8_t>(
            255 * (light > 0.0031308 ? 1.055 * std::pow(light, 1 / 2.4) - 0.055 : 12.92 * light));
    };
    return qRgb(encoded(0), encoded(1), encoded(2));
}

} // namespace

QRgb viridis(double position) {
    static const cv::Mat3b table = [] {
        cv::Mat1b levels(1, 256);
        std::iota(levels.begin(), levels.end(), 0);
        cv::Mat3b colors;
        cv::applyColorMap(levels, colors, cv::COLORMAP_VIRIDIS);
        return colors;
    }();
    const cv::Vec3b& bgr = table(0, cv::saturate_cast<std::uint8_t>(255 * position));
    return qRgb(bgr[2], bgr[1], bgr[0]);
}

QRgb diverging(double position, bool dark) {
    const auto size = static_cast<float>(std::min(std::abs(position), 1.0));
    const cv::Vec3f middle(dark ? 21 : 95, 0, 0);
    const cv::Vec3f end = position < 0 ? cv::Vec3f(dark ? 70 : 42, dark ? -6 : 6, dark ? -42 : -48)
                                       : cv::Vec3f(dark ? 70 : 42, dark ? 34 : 54, 42);
    return fromLab(middle + size * (end - middle));
}

ColorBar::ColorBar(QWidget* parent) : QWidget(parent) {
    setMinimumWidth(150);
    setFixedHeight(fontMetrics().height() + 6);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void ColorBar::setScale(const QString& title, double low, double high) {
    title_ = title;
    low_ = low;
    high_ = high;
    update();
}

void ColorBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const QString left = QString(" %1   %2 ").arg(title_).arg(low_);
    const QString right = QString(" %1 ").arg(high_);
    painter.drawText(rect(), Qt::AlignLeft | Qt::AlignVCenter, left);
    painter.drawText(rect(), Qt::AlignRight | Qt::AlignVCenter, right);
    const QRect bar =
        rect().adjusted(fontMetrics().horizontalAdvance(left), 5, -fontMetrics().horizontalAdvance(right), -5);
    QLinearGradient gradient(bar.topLeft(), bar.topRight());
    for (int stop = 0; stop <= 16; ++stop) {
        gradient.setColorAt(stop / 16.0, viridis(stop / 16.0));
    }
    painter.fillRect(bar, gradient);
}

} // namespace kestrel
