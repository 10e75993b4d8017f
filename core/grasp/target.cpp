#include "core/grasp/target.h"

#include "core/grasp/capture/color_mask.h"
#include "core/grasp/state/point_cloud.h"
#include "core/io/error.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <format>
#include <numeric>
#include <ranges>

namespace kestrel::grasp {

namespace {

std::optional<double> tableHeight(const Settings& settings) {
    const auto* height = std::get_if<double>(&settings.value("table_height"));
    return height != nullptr ? std::optional(*height) : std::nullopt;
}

std::vector<Eigen::Vector3d> pointsUnder(const Capture& capture, const cv::Mat1b& mask) {
    std::vector<cv::Point> pixels;
    cv::findNonZero(mask, pixels);
    std::vector<Eigen::Vector3d> points;
    for (const cv::Point pixel : pixels) {
        if (!std::isnan(capture.points(pixel)[2])) {
            points.push_back(toEigen(capture.points(pixel)));
        }
    }
    return points;
}

Eigen::Vector3d meanOf(const std::vector<Eigen::Vector3d>& points) {
    return std::accumulate(points.begin(), points.end(), Eigen::Vector3d(0, 0, 0)) / points.size();
}

/// Its x is along the world's x or, without a pose, the picture's rows.
Eigen::Isometry3d workspaceUnder(const Eigen::Vector3d& center, const Capture& capture, const Plane& table) {
    const Eigen::Vector3d right =
        capture.posed ? Eigen::Vector3d(capture.cameraToOutput.linear().row(0)) : Eigen::Vector3d::UnitX();
    const Eigen::Vector3d y = table.up.cross(right).normalized();
    Eigen::Isometry3d workspaceToCamera = Eigen::Isometry3d::Identity();
    workspaceToCamera.linear() << y.cross(table.up), y, table.up;
    workspaceToCamera.translation() = center - table.heightOf(center) * table.up;
    return workspaceToCamera.inverse();
}

Target byClicks(const Capture& capture, const Settings& settings, cv::Point first, std::span<const MaskEdit> edits) {
    if (!first.inside({{}, capture.color.size()})) {
        throw InputError(std::format("The target ({}, {}) is outside the {}×{} image; --target is column,row", first.x,
                                     first.y, capture.color.cols, capture.color.rows));
    }
    const cv::Mat1b nothing = cv::Mat1b::zeros(capture.color.size());
    const auto around = pointNear(capture, first);
    if (!around) {
        return {
            nothing,
            {},
            std::format("there is no usable depth at ({}, {}). Transparent, shiny and black surfaces often have none",
                        first.x, first.y)};
    }
    const Table table = findTable(capture, *around, tableHeight(settings));
    const cv::Mat1b mask = maskFromClicks(capture, table, *around, edits);
    if (const auto points = pointsUnder(capture, mask); !points.empty()) {
        return {
            mask, workspaceUnder(meanOf(points), capture, table.plane), {}, edits.size() == 1 ? around : std::nullopt};
    }
    return {
        nothing, workspaceUnder(*around, capture, table.plane),
        std::format(
            "the depth at ({}, {}) shows nothing above the table. What is there is flat, or has no usable depth, as "
            "transparent and shiny things do",
            first.x, first.y)};
}

/// The largest patch of the colour that stands above its table.
Target byColor(const Capture& capture, const Settings& settings) {
    cv::Mat1i labels;
    cv::Mat1i statistics;
    cv::Mat centroids;
    const int count = cv::connectedComponentsWithStats(maskByColor(capture.color, settings.get<Color>("target.color")),
                                                       labels, statistics, centroids);
    auto patches = std::views::iota(1, count) | std::ranges::to<std::vector>();
    std::ranges::stable_sort(patches, std::greater(), [&](int label) { return statistics(label, cv::CC_STAT_AREA); });

    Target none{cv::Mat1b::zeros(capture.color.size()),
                {},
                std::format("no object of the target colour, {}, stands in the picture. Click one or give --target, or "
                            "set target.color",
                            toYaml(settings.value("target.color")))};
    for (const int label : patches | std::views::take(3)) {
        const cv::Mat1b mask = labels == label;
        const auto points = pointsUnder(capture, mask);
        // Scraps beside a much larger patch are not objects.
        if (points.size() < 30 ||
            10 * statistics(label, cv::CC_STAT_AREA) < statistics(patches.front(), cv::CC_STAT_AREA)) {
            continue;
        }
        const Eigen::Vector3d center = meanOf(points);
        if (10 * std::ranges::count_if(
                     points, [&](const Eigen::Vector3d& p) { return (p - center).norm() > workspaceSize / 3; }) >
            std::ssize(points)) {
            none.problem = "the target colour covers something larger than the workspace, such as a bin, so it does "
                           "not tell which object is meant. Click one or give --target";
            break;
        }
        const Table table = findTable(capture, center, tableHeight(settings));
        if (table.plane.heightOf(center) > table.clearance) {
            return {mask, workspaceUnder(center, capture, table.plane)};
        }
        none.cameraToWorkspace = workspaceUnder(center, capture, table.plane);
    }
    return none;
}

} // namespace

Target findTarget(const Capture& capture, const Settings& settings, std::span<const MaskEdit> edits) {
    const auto first = std::ranges::find_if(edits, &MaskEdit::adds);
    return first == edits.end() ? byColor(capture, settings)
                                : byClicks(capture, settings, first->points.front(), edits);
}

} // namespace kestrel::grasp
