#include "core/grasp/robot/point_pairs.h"

#include "core/io/error.h"
#include "core/io/file.h"
#include "core/io/number_table.h"
#include "core/io/text.h"

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <format>
#include <ranges>

namespace kestrel::grasp {

namespace {

using Points = Eigen::Matrix3Xd;

Points without(const Points& points, Eigen::Index column) {
    Points rest = points.leftCols(points.cols() - 1);
    rest.rightCols(rest.cols() - column) = points.rightCols(rest.cols() - column);
    return rest;
}

Eigen::Isometry3d fitRigid(const Points& from, const Points& to) {
    return Eigen::Isometry3d(Eigen::Matrix4d(Eigen::umeyama(from, to, false)));
}

double worstResidual(const Points& from, const Points& to) {
    return (fitRigid(from, to) * from - to).colwise().norm().maxCoeff();
}

struct Spread {
    /// Standard deviations: off the best plane, across the best line, and along it.
    Eigen::Vector3d deviations;
    Eigen::Vector3d normal;
};

Spread spreadOf(const Points& points) {
    const Points centered = points.colwise() - points.rowwise().mean();
    Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
    solver.computeDirect(centered * centered.transpose() / static_cast<double>(points.cols()));
    return {solver.eigenvalues().cwiseMax(0).cwiseSqrt(), solver.eigenvectors().col(0)};
}

/// Such points leave the turn about their line to the noise.
bool inLine(const Points& points, double leastWidth) {
    const Eigen::Vector3d deviations = spreadOf(points).deviations;
    return deviations[1] < std::max(leastWidth, 4 * leastWidth * deviations[2]);
}

double median(std::vector<double> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

/// Empty unless the robot's distances are a multiple of the camera's.
std::string scaleProblem(const Points& camera, const Points& robot) {
    std::vector<double> ratios;
    for (Eigen::Index i = 0; i < camera.cols(); ++i) {
        for (Eigen::Index j = 0; j < i; ++j) {
            ratios.push_back((robot.col(i) - robot.col(j)).norm() /
                             std::max(1e-6, (camera.col(i) - camera.col(j)).norm()));
        }
    }
    const double scale = median(ratios);
    for (const auto& [unit, millimetres] : {std::pair{"metres", 1000.0}, {"inches", 25.4}, {"centimetres", 10.0}}) {
        if (std::abs(scale * millimetres - 1) < 0.15) {
            return std::format("The robot's coordinates look like {}. Type them in millimetres, as the pendant shows "
                               "them.",
                               unit);
        }
    }
    if (std::abs(scale - 1) > 0.02 && worstResidual(camera, robot / scale) < mostHeldOutError) {
        return std::format("The robot's distances are {:.3g} times the camera's. Check that they are in millimetres, "
                           "and the capture's depth unit and calibration.",
                           scale);
    }
    return {};
}

constexpr std::string_view mirrored =
    "The robot's coordinates are a mirror image of the camera's: two of X, Y and Z are swapped, or one has the wrong "
    "sign.";

/// Points in one plane fit their mirror image too, with the camera on the plane's other side.
std::string sideProblem(const Points& robot, const Eigen::Isometry3d& cameraToBase) {
    if (cameraToBase.translation().z() < robot.row(2).mean()) {
        return std::string(mirrored) + " They put the camera under the table.";
    }
    const Spread spread = spreadOf(robot);
    return spread.deviations[0] < mostHeldOutError && std::abs(spread.normal.z()) < 0.7
               ? "The points lie in one steep plane, where swapped axes would not show. Check the order of X, Y and Z, "
                 "and add points across the table."
               : "";
}

/// Drops the letters and units that come with numbers copied from a pendant or a table.
std::string bareNumbers(std::string_view text) {
    std::string bare = lowerCase(text);
    for (const auto& [from, to] :
         {std::pair<std::string_view, std::string_view>{"\u2212", "-"}, {"\u00a0", " "}, {"mm", " "}, {"rad", " "}}) {
        bare = bare | std::views::split(from) | std::views::join_with(to) | std::ranges::to<std::string>();
    }
    std::ranges::replace_if(bare, [](char c) { return std::string_view("rxyz:=").contains(c); }, ' ');
    return bare;
}

/// Whether a heading or a row's labels name the axes in another order than X, Y, Z.
bool reordersAxes(std::string_view line) {
    const std::string lower = lowerCase(line);
    std::string axes;
    for (const std::string_view word : split(lower, " \t\r,;:=_|()[]\"'+-.0123456789")) {
        axes += word == "x" || word == "y" || word == "z" ? word : "";
    }
    return axes.size() >= 3 && !axes.starts_with("xyz");
}

/// Whether a lone number stands in brackets, as spreadsheets may write a negative one.
bool bracketsANumber(std::string_view line) {
    return std::ranges::any_of(line | std::views::split('(') | std::views::drop(1), [](const auto& rest) {
        const std::string_view after(rest);
        return parseCoordinate(after.substr(0, after.find(')'))).has_value();
    });
}

bool plausible(double coordinate) {
    return std::abs(coordinate) < 1e6;
}

} // namespace

Calibration calibrate(std::span<const PointPair> pairs, std::span<const int> numbers) {
    if (pairs.size() < fewestPairs || pairs.size() > mostPairs) {
        return {.problem = std::format("A calibration needs {} to {} pairs, and has {}. Six or more are better, spread "
                                       "over the table and at several heights.",
                                       fewestPairs, mostPairs, pairs.size())};
    }
    const auto numberOf = [&](Eigen::Index i) { return numbers.empty() ? i + 1 : numbers[i]; };
    Points camera(3, pairs.size());
    Points robot(3, pairs.size());
    for (const auto [i, pair] : pairs | std::views::enumerate) {
        camera.col(i) = pair.camera;
        robot.col(i) = pair.robot;
    }
    if (inLine(camera, 0.025)) {
        return {.problem = "The points are collinear, or nearly so, which leaves the turn about their line open. Add "
                           "points 10 cm or more to either side."};
    }
    Calibration result;
    std::vector<double> residualWithout;
    for (Eigen::Index i = 0; i < camera.cols(); ++i) {
        const Points from = without(camera, i);
        const Points to = without(robot, i);
        if (inLine(from, 0.0125)) {
            return {.problem = std::format("Without pair {} the points are collinear, or nearly so, and nothing checks "
                                           "that pair. Add another point off their line.",
                                           numberOf(i))};
        }
        result.heldOut.push_back((fitRigid(from, to) * pairs[i].camera - pairs[i].robot).norm());
        residualWithout.push_back(worstResidual(from, to));
    }

    if (const double worst = std::ranges::max(result.heldOut); worst <= mostHeldOutError) {
        const Eigen::Isometry3d pose = fitRigid(camera, robot);
        result.problem = sideProblem(robot, pose);
        result.cameraToBase = result.problem.empty() ? std::optional(pose) : std::nullopt;
    } else if (result.problem = scaleProblem(camera, robot); result.problem.empty()) {
        const Points flipped = Eigen::Vector3d(-1, 1, 1).asDiagonal() * robot;
        if (worstResidual(camera, flipped) < std::min(2 * mostHeldOutError, worstResidual(camera, robot) / 2)) {
            result.problem = mirrored;
            return result;
        }
        // One bad pair spoils every fit that holds it, so it is the one without which the rest agree best.
        const auto best = std::ranges::min_element(residualWithout);
        const auto suspect = best - residualWithout.begin();
        result.suspect = suspect;
        result.problem = std::format(
            "The held-out error is up to {:.1f} mm, over the {:.0f} mm allowed. Pair {} is the likeliest to be wrong{}",
            1000 * worst, 1000 * mostHeldOutError, numberOf(suspect),
            *best < mostHeldOutError ? ": correct or remove it, or add more pairs."
                                     : ", but the others disagree too. Check that the camera has not moved, and that "
                                       "the pendant shows the Base frame.");
    }
    return result;
}

Eigen::Vector3d steadyPointAt(const Capture& capture, cv::Point pixel) {
    constexpr int reach = 2;
    const cv::Rect image({}, capture.points.size());
    if (!pixel.inside(image) || std::isnan(capture.points(pixel)[2])) {
        throw InputError("There is no depth at that pixel. Click a matt surface.");
    }
    std::vector<double> depths;
    for (const cv::Vec3f& point :
         capture.points(cv::Rect(pixel.x - reach, pixel.y - reach, 2 * reach + 1, 2 * reach + 1) & image)) {
        if (!std::isnan(point[2])) {
            depths.push_back(point[2]);
        }
    }
    const double depth = median(depths);
    const auto [nearest, farthest] = std::ranges::minmax(depths);
    if (farthest - nearest > 0.008 + 0.015 * depth) {
        throw InputError("Depth jumps at that pixel, so the point is uncertain. Click farther from the edge.");
    }
    return toEigen(capture.points(pixel)) * depth / capture.points(pixel)[2];
}

std::vector<Eigen::Vector3d> parseCoordinates(std::string_view text) {
    if (text.size() > mebibyte / 16) {
        throw InputError("That is over 64 KiB of text, too much for a table of points");
    }
    std::vector<Eigen::Vector3d> rows;
    for (const auto [index, characters] : text | std::views::split('\n') | std::views::enumerate) {
        const std::string_view line(characters);
        // A spreadsheet's #REF! is no comment.
        if (line.starts_with('#') && line.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") != 1) {
            continue;
        }
        if (reordersAxes(line)) {
            throw InputError(std::format("Line {} names the axes in another order. Put them as X, Y, Z.", index + 1));
        }
        if (line.find_first_of("0123456789") == std::string_view::npos) {
            continue;
        }
        const std::string bare = bareNumbers(line);
        std::vector<double> numbers;
        try {
            numbers = parseNumberTable(bare, {});
        } catch (const InputError&) {
            numbers.clear();
        }
        // Six whole numbers between commas may as well be three with decimal commas.
        const std::size_t words = split(bare, " \t\r;").size();
        const bool pose = numbers.size() == 6 && (words == 6 || (words == 1 && bare.contains('.')));
        if ((numbers.size() != 3 && !pose) || bracketsANumber(line) || !std::ranges::all_of(numbers, plausible)) {
            throw InputError(std::format("Line {}, '{:.60}', is not X, Y and Z. Put spaces, tabs or semicolons "
                                         "between three numbers.",
                                         index + 1, split(line, "\r").front()));
        }
        rows.emplace_back(numbers.data());
    }
    if (rows.size() > mostPairs) {
        throw InputError(std::format("That is {} rows, and a calibration takes up to {}", rows.size(), mostPairs));
    }
    return rows;
}

std::optional<double> parseCoordinate(std::string_view text) {
    std::string bare = bareNumbers(text);
    std::ranges::replace(bare, ',', '.');
    const auto words = split(bare, " \t\r\n");
    const auto number = words.size() == 1 ? parseNumber<double>(words.front()) : std::nullopt;
    return number && plausible(*number) ? number : std::nullopt;
}

} // namespace kestrel::grasp
