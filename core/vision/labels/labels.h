#pragma once

#include <opencv2/core/mat.hpp>

#include <set>
#include <string>
#include <vector>

namespace kestrel::vision {

enum class Shape : std::uint8_t { Box, Ellipse, Polygon };

/// A marked object. Points are in pixels from the top left corner of the image as it is shown, with its EXIF
/// orientation applied, so the first pixel spans 0 to 1.
struct Region {
    std::string className;
    Shape shape = Shape::Box;
    /// Two opposite corners, in any order, of a box or of an ellipse's bounds; or a polygon's corners.
    std::vector<cv::Point2d> points{};
    /// What lies here counts neither for nor against a detector of this class.
    bool ignore = false;

    [[nodiscard]] cv::Rect2d bounds() const;
    /// The outline of any shape.
    [[nodiscard]] std::vector<cv::Point2d> outline() const;
    bool operator==(const Region&) const = default;
};

enum class LabelState : std::uint8_t { Unlabelled, Labelled, Empty };

/// What is known of one image.
struct Labels {
    std::vector<Region> regions;
    /// The classes whose every object is among `regions`. The image says nothing of any other class.
    std::set<std::string> complete{};
    /// Those of them whose regions are the detector's proposals, accepted and never edited.
    std::set<std::string> accepted{};

    /// Empty for a complete class with no region but ignored ones.
    [[nodiscard]] LabelState state(const std::string& className) const;
    bool operator==(const Labels&) const = default;
};

} // namespace kestrel::vision
