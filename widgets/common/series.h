#pragma once

#include <QPointF>

#include <limits>
#include <vector>

namespace kestrel {

/// The least and the greatest of some numbers.
struct Extent {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    [[nodiscard]] bool empty() const { return low > high; }
    /// Leaves out what is not finite.
    void add(double value);
    void add(const Extent& other);
    bool operator==(const Extent&) const = default;
};

/// The points of a curve, under a pyramid of their extents, so that drawing costs by the pixel and not by the point.
/// `x` is finite and ascends; a `y` that is not finite is a gap. A long one is best made off the GUI thread.
class Series {
public:
    Series() = default;
    /// Of one length.
    Series(std::vector<double> x, std::vector<double> y);
    /// With evenly spaced `x`.
    Series(double first, double step, std::vector<double> y);

    /// Not to one that is evenly spaced.
    void append(double x, double y);

    [[nodiscard]] std::size_t size() const { return y_.size(); }
    [[nodiscard]] bool empty() const { return y_.empty(); }
    [[nodiscard]] QPointF operator[](std::size_t index) const { return {xAt(index), y_[index]}; }
    /// The index of the point that is nearest to `x`. The series is not empty.
    [[nodiscard]] std::size_t nearest(double x) const;

    /// Of `y`, where `x` is within `window`.
    [[nodiscard]] Extent extent(const Extent& window) const;
    /// Points that look like the whole when `window` is drawn `columns` wide: at most two for each column, which keep
    /// its extremes, and the neighbour beyond each end.
    [[nodiscard]] std::vector<QPointF> outline(const Extent& window, int columns) const;

private:
    [[nodiscard]] double xAt(std::size_t index) const {
        return x_.empty() ? first_ + step_ * static_cast<double>(index) : x_[index];
    }
    void summarize(std::size_t index);
    [[nodiscard]] std::size_t countBelow(double x) const;
    [[nodiscard]] std::size_t countUpTo(double x) const;
    [[nodiscard]] Extent extentOf(std::size_t first, std::size_t last) const;

    /// Empty if evenly spaced.
    std::vector<double> x_;
    double first_ = 0;
    double step_ = 0;
    std::vector<double> y_;
    /// Each entry sums up one whole block of the level below.
    std::vector<std::vector<Extent>> levels_;
};

} // namespace kestrel
