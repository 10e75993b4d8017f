#include "core/grasp/learning/transition.h"

#include <algorithm>

namespace kestrel::grasp {

namespace {

constexpr float heightUnit = 1e-4F;
/// A cell is twice its height, plus one on the target.
constexpr short unmeasuredCell = std::numeric_limits<short>::min();

template <class Element>
void put(ArchiveWriter& out, const cv::Mat_<Element>& image) {
    out.put(image.rows);
    out.put(image.cols);
    out.putArray(std::span<const std::uint8_t>(image.data, image.total() * sizeof(Element)));
}

template <class Element>
cv::Mat_<Element> get(ArchiveReader& in) {
    const int rows = in.get<int>();
    const int columns = in.get<int>();
    in.require(std::min(rows, columns) >= 0 && std::max(rows, columns) <= 4 * mapCells);
    cv::Mat_<Element> image(rows, columns);
    in.getArray(std::span<std::uint8_t>(image.data, image.total() * sizeof(Element)));
    return image;
}

} // namespace

PackedMap::PackedMap(const HeightMap& map, cv::Rect window, bool withColor) : cells_(window.size(), unmeasuredCell) {
    const cv::Rect inside = window & cv::Rect({}, map.height.size());
    for (cv::Point cell = inside.tl(); cell.y < inside.br().y; ++cell.y) {
        for (cell.x = inside.x; cell.x < inside.br().x; ++cell.x) {
            if (!std::isnan(map.height(cell))) {
                cells_(cell - window.tl()) =
                    static_cast<short>(2 * cvRound(map.height(cell) / heightUnit) + (map.target(cell) != 0 ? 1 : 0));
            }
        }
    }
    if (withColor) {
        color_ = cv::Mat3b::zeros(window.size());
        map.color(inside).copyTo(color_(inside - window.tl()));
    }
}

PackedMap::PackedMap(ArchiveReader& in) : cells_(get<short>(in)), color_(get<cv::Vec3b>(in)) {}

HeightMap PackedMap::unpack() const {
    HeightMap map{cv::Mat1f(cells_.size()), color_, cv::Mat1b(cells_.size())};
    const std::span<const short> cells(cells_[0], cells_.total());
    std::ranges::transform(cells, map.height[0], [](short cell) {
        return static_cast<float>(cell >> 1) * heightUnit + (cell == unmeasuredCell ? unmeasured : 0.0F);
    });
    std::ranges::transform(cells, map.target[0],
                           [](short cell) { return static_cast<std::uint8_t>((cell & 1) * 255); });
    return map;
}

void PackedMap::save(ArchiveWriter& out) const {
    put(out, cells_);
    put(out, color_);
}

} // namespace kestrel::grasp
