#include "widgets/common/color_map.h"

#include <QPainter>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <numeric>

namespace kestrel {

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
