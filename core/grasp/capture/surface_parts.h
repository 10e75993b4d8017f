#pragma once

#include "core/grasp/capture/table.h"

#include <map>

namespace kestrel::grasp {

/// What stands above the table around a place, on a grid of about 2.5 mm, cut into parts that are each smooth and of
/// one colour. An object is one or more whole parts.
class SurfaceParts {
public:
    SurfaceParts(const Capture& capture, const Table& table, const Eigen::Vector3d& around);

    struct Part {
        /// Its points as seen from above, in millimetres.
        std::vector<cv::Point2f> footprint;
        cv::Vec3f meanColor;
    };
    /// The links between neighbouring nodes of two parts.
    struct Border {
        int links = 0;
        /// Of those, how many jump in depth, and how many more lie in a concave crease.
        int jumps = 0;
        int creases = 0;
    };

    [[nodiscard]] const Table& table() const { return table_; }
    /// Part 0 is the table and whatever was not measured.
    [[nodiscard]] const cv::Mat1i& labels() const { return labels_; }
    [[nodiscard]] const Part& part(int label) const { return parts_[label]; }
    [[nodiscard]] int partCount() const { return static_cast<int>(parts_.size()); }
    [[nodiscard]] const std::map<int, Border>& bordersOf(int label) const { return borders_[label]; }

    /// The node of a part that is at the pixel or, across a hole in the depth, beside it.
    [[nodiscard]] std::optional<cv::Point> nodeNear(cv::Point pixel) const;
    /// Spreads the non-zero labels over `allowed`, each node taking that of the seed to which its path is the least
    /// hindered by distance, colour edges and creases.
    void spread(cv::Mat1i& labels, const cv::Mat1b& allowed) const;
    /// The pixels of the capture that belong to the marked nodes.
    [[nodiscard]] cv::Mat1b toPixels(const cv::Mat1b& nodes) const;

private:
    [[nodiscard]] bool jumps(cv::Point from, cv::Point to) const;
    void findCreases();
    void cutIntoParts();
    void describeParts();

    const Capture& capture_;
    Table table_;
    /// Node (0, 0) is at this pixel, and nodes are `step_` pixels, or about `spacing_` metres, apart.
    cv::Point origin_;
    int step_;
    float spacing_;
    cv::Mat3f points_;
    /// CIELAB, with lightness counting less, since shading changes it.
    cv::Mat3f colors_;
    cv::Mat1b raised_;
    cv::Mat1b creases_;
    cv::Mat1i labels_;
    std::vector<Part> parts_;
    std::vector<std::map<int, Border>> borders_;
};

} // namespace kestrel::grasp
