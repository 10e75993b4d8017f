#include "widgets/grasp/map_image.h"

#include "widgets/common/color_map.h"

#include <algorithm>
#include <span>

namespace kestrel::grasp {

double heightRange(const HeightMap& map) {
    constexpr double step = 0.05;
    const float highest = std::ranges::fold_left(std::span(map.height[0], map.height.total()), 0.01F,
                                                 [](float top, float height) { return height > top ? height : top; });
    return step * std::ceil(highest / step);
}

QImage mapImage(const HeightMap& map, const cv::Mat1f& q) {
    const auto scale = static_cast<float>(180 / heightRange(map));
    QImage image(map.height.cols, map.height.rows, QImage::Format_RGB32);
    for (int row = 0; row < image.height(); ++row) {
        std::transform(map.height[row], map.height[row] + image.width(), q[row],
                       reinterpret_cast<QRgb*>(image.scanLine(row)), [&](float height, float value) {
                           const int grey =
                               std::isnan(height) ? 0 : std::max(20, 75 + static_cast<int>(scale * height));
                           return std::isnan(value) ? qRgb(grey, grey, grey) : viridis(value);
                       });
    }
    return image;
}

} // namespace kestrel::grasp
