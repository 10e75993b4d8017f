#include "core/grasp/predict.h"

#include "core/grasp/capture/color_mask.h"
#include "core/grasp/capture/plane_fit.h"
#include "core/grasp/state/footprint.h"
#include "core/grasp/state/regions.h"
#include "core/grasp/target.h"
#include "core/io/error.h"

#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include <algorithm>
#include <format>
#include <ranges>

namespace kestrel::grasp {

namespace {

PredictedGrasp describe(const Observation& seen, const Grasp& grasp, Action action, double q) {
    const Eigen::Isometry3d toCamera = seen.cameraToWorkspace.inverse();
    const Eigen::Isometry3d toOutput = seen.capture.cameraToOutput * toCamera;
    // The target's highest pixel among those nearly as close as any to the line of approach.
    int pixel = 0;
    float best = std::numeric_limits<float>::max();
    for (Eigen::Index i = 0; i < seen.cloud.points.rows(); ++i) {
        if (seen.mask.data[seen.cloud.pixels[i]] != 0) {
            const auto point = seen.cloud.points.row(i);
            const float cost = (point.head<2>().transpose() - grasp.position.head<2>().cast<float>()).norm() -
                               0.1F * point[PointCloud::Z];
            pixel = cost < best ? seen.cloud.pixels[i] : pixel;
            best = std::min(best, cost);
        }
    }
    return {toOutput * grasp.position,
            toOutput.linear() * grasp.closingAxis(),
            -toOutput.linear().col(2),
            grasp.width,
            q,
            {pixel % seen.mask.cols, pixel / seen.mask.cols},
            action};
}

/// How likely a cell is to be a neighbour that the mask took in: far from the click, or level with it and of another
/// colour. From 0 to 4.
double strayness(const HeightMap& map, cv::Point cell, const Eigen::Vector3d& clicked) {
    const cv::Point home = cellAt(clicked.x(), clicked.y());
    const auto colorAt = [&](cv::Point at) { return Color{map.color(at)[0], map.color(at)[1], map.color(at)[2]}; };
    const std::array<cv::Point, 5> underPad{{{0, 0}, {5, 0}, {-5, 0}, {0, 5}, {0, -5}}};
    const bool unlike = onMap(home) && std::ranges::any_of(underPad, [&](cv::Point offset) {
                            const cv::Point at = cell + offset;
                            return onMap(at) && map.target(at) != 0 && std::abs(map.height(at) - clicked.z()) < 0.015 &&
                                   colorAngle(colorAt(at), colorAt(home)) > colorTolerance;
                        });
    return std::clamp((cv::norm(cell - home) * cellSize - 0.035) / 0.015, 0.0, 2.0) + (unlike ? 2 : 0);
}

/// A clear object has many grasps of nearly the same Q, and a real one may be heavy, slippery and partly hidden. So
/// each of these doubts costs a grasp up to a twentieth of its Q: being off the centre of mass, below the top, askew
/// to a long object, and putting a finger of a compact one's grasp where nothing was measured. Straying from the
/// `clicked` point costs more.
std::vector<Action> ranked(const Decision& decision, const std::optional<Eigen::Vector3d>& clicked) {
    const HeightMap& map = decision.observation->map;
    const QMaps& q = decision.q;
    const Footprint footprint = footprintOf(map);
    const double longness = std::clamp(footprint.elongation - 1.7, 0.0, 1.0);
    double top = 0;
    cv::minMaxLoc(map.height, nullptr, &top, nullptr, nullptr, map.target);
    const auto blind = [&](cv::Point cell) { return onMap(cell) && !std::isnan(map.height(cell)) ? 0.0 : 1.0; };

    std::vector<std::pair<double, Action>> scored;
    for (const cv::Point cell : q.cells) {
        const double offCenter = cv::norm(cv::Point2d(cell) - footprint.center) * cellSize / 0.06;
        const double belowTop =
            (top - decision.gripper.graspDepth - tipHeight(map.height, cell, decision.gripper)) / 0.03;
        const double stray = clicked ? strayness(map, cell, decision.observation->cameraToWorkspace * *clicked) : 0;
        for (int rotation = 0; rotation < distinctRotations(q.rotations()); ++rotation) {
            const Action action = q.actionAt(cell, rotation);
            const double angle = rotationAngle(action.rotation, q.rotations());
            const cv::Point finger = cv::Point2d(std::cos(angle), -std::sin(angle)) *
                                     (decision.gripper.width(action.narrowing) / 2 / cellSize);
            const double doubts = stray + std::min(offCenter, 1.0) + std::clamp(belowTop, 0.0, 1.0) +
                                  std::lerp(std::max(blind(cell + finger), blind(cell - finger)),
                                            std::abs(std::sin(angle - footprint.narrowAngle)), longness);
            scored.emplace_back(q.at(action) * (1 - doubts / 20), action);
        }
    }
    std::ranges::stable_sort(scored, std::greater(), [](const auto& entry) { return entry.first; });
    return scored | std::views::values | std::ranges::to<std::vector>();
}

/// Whether the fingers pinch a corner of something too broad for them. Depth is ragged at a corner, so the pads may
/// seem to meet parallel sides there; but a little to one side the target has ended, and to the other it does not fit.
bool pinchesCorner(const HeightMap& map, const Grasp& grasp, const GripperSpec& gripper) {
    constexpr double aside = 0.03;
    const Eigen::Vector2d along = grasp.closingAxis().head<2>();
    const auto breadthAt = [&](double offset) {
        const int reach = cvCeil(gripper.opening / cellSize);
        return cellSize * static_cast<double>(std::ranges::count_if(std::views::iota(-reach, reach + 1), [&](int step) {
                   const Eigen::Vector2d p =
                       grasp.position.head<2>() + step * cellSize * along + offset * along.unitOrthogonal();
                   const cv::Point cell = cellAt(p.x(), p.y());
                   return onMap(cell) && map.target(cell) != 0 && map.height(cell) > grasp.position.z();
               }));
    };
    const auto [least, most] = std::minmax({breadthAt(-aside), breadthAt(aside)});
    return least < breadthAt(0) / 2 && most > gripper.opening;
}

/// Takes grasps by rank, passing over those that the measured points forbid and near copies of better ones. Returns
/// why there is none, if so.
std::string chooseGrasps(Prediction& prediction, const Settings& settings,
                         const std::optional<Eigen::Vector3d>& clicked) {
    Decision& decision = prediction.decision;
    const HeightMap& map = decision.observation->map;
    const QMaps& q = decision.q;
    const double minQ = settings.real("predict.min_q");
    const auto wanted = static_cast<std::size_t>(settings.integer("predict.grasps"));
    const auto outdoes = [&](const PredictedGrasp& better, Action action) {
        const double turn = rotationAngle(better.action.rotation - action.rotation, q.rotations());
        return q.at(action) > better.q || q.at(action) < minQ ||
               (cv::norm(better.action.cell - action.cell) * cellSize < 0.015 && std::abs(std::sin(turn)) < 0.6);
    };
    std::string problem =
        std::format("no part of the target fits the gripper's opening of {:.0f} mm", 1000 * decision.gripper.opening);
    for (const auto [rank, action] : ranked(decision, clicked) | std::views::enumerate) {
        // Grasps of low Q only decide the message, for which a sample of them is enough.
        if (prediction.grasps.size() == wanted || (q.at(action) < minQ && rank % 23 != 0) ||
            std::ranges::any_of(prediction.grasps,
                                [&](const PredictedGrasp& better) { return outdoes(better, action); })) {
            continue;
        }
        const Grasp grasp = graspAt(map, action, q.rotations(), decision.gripper).value();
        const GraspFit fit = fitOf(map, grasp, decision.gripper);
        if (!fit.fits || pinchesCorner(map, grasp, decision.gripper)) {
            continue;
        }
        if (fit.blocked > 0.05) {
            problem = "wherever the target fits, the gripper would land on something";
        } else if (q.at(action) < minQ) {
            return std::format("those that fit have a Q of about {:.2f} at best, under the {} of predict.min_q",
                               q.at(action), minQ);
        } else {
            prediction.grasps.push_back(describe(*decision.observation, grasp, action, q.at(action)));
            decision.action = decision.action.value_or(action);
            decision.grasp = decision.grasp.value_or(grasp);
        }
    }
    return prediction.grasps.empty() ? problem : "";
}

/// How far apart neighbouring points lie across the line of sight: on the target or, without one, in the nearer part of
/// the scene. A picture drawn from a cloud repeats each point over several pixels, and has gaps between them.
double pointSpacing(const Capture& capture, const cv::Mat1b& target) {
    constexpr int farthest = 64;
    std::vector<double> spacings;
    std::vector<cv::Point> pixels;
    cv::findNonZero(target, pixels);
    pixels = pixels.empty() ? samplePoints(capture.points, 2000).pixels : pixels;
    for (const cv::Point pixel : pixels | std::views::stride(pixels.size() / 2000 + 1)) {
        const cv::Vec3f point = capture.points(pixel);
        const std::span after(capture.points[pixel.y] + pixel.x, std::min(farthest, capture.points.cols - pixel.x));
        const auto next =
            std::ranges::find_if(after, [&](const cv::Vec3f& p) { return !std::isnan(p[2]) && p != point; });
        if (next != after.end()) {
            spacings.push_back(cv::norm(*next * (point[2] / (*next)[2]) - point));
        }
    }
    std::erase_if(spacings, [](double spacing) { return std::isnan(spacing); });
    std::ranges::sort(spacings);
    return spacings.empty() ? 0 : spacings[spacings.size() / 3];
}

std::string frameOf(const Capture& capture) {
    if (capture.posed) {
        return "world";
    }
    return capture.cameraToOutput.matrix().isIdentity() ? "camera" : "cloud";
}

} // namespace

Prediction predict(const Policy& policy, const Settings& settings, const Capture& capture,
                   std::span<const MaskEdit> edits) {
    auto [mask, cameraToWorkspace, problem, clicked] = findTarget(capture, settings, edits);
    Prediction prediction{.mask = mask, .decision = {.gripper = policy.spec().gripper}, .frame = frameOf(capture)};
    // The map bridges gaps of up to three cells. Past that a broad object seems to have room for the fingers inside it.
    const double spacing = pointSpacing(capture, mask);
    if (problem.empty() && spacing > 3 * cellSize) {
        problem = "the target's shape is unknown";
    }
    if (cameraToWorkspace) {
        const auto seen = std::make_shared<const Observation>(observe(capture, *cameraToWorkspace, mask));
        if (seen->cloud.pixels.empty() ||
            (!cv::hasNonZero(mask) && seen->cloud.tooLow > std::ssize(seen->cloud.pixels))) {
            throw InputError(capture.name, std::format("the map is empty at the target: {} points were missing, {} "
                                                       "outside the workspace and {} too low, under the "
                                                       "table; check table_height, --pose and --depth-scale",
                                                       seen->cloud.missing, seen->cloud.outside, seen->cloud.tooLow));
        }
        prediction.decision.observation = seen;
        prediction.decision.q = policy.qMaps(seen->map);
        if (problem.empty()) {
            problem = !showsTarget(seen->map) ? "the target has too little usable depth above the table"
                                              : chooseGrasps(prediction, settings, clicked);
        }
    }
    if (const double distance = clicked ? clicked->norm() : 0; !problem.empty() && distance > 1.5) {
        problem += std::format(". The target measures {:.1f} m away; if it was nearer, set --depth-scale", distance);
    }
    if (!problem.empty() && spacing > 2 * cellSize) {
        problem += std::format(". The points are about {:.0f} mm apart, too sparse to show an object's sides; give a "
                               "capture that has not been thinned to over {:.0f} mm",
                               1000 * spacing, 2000 * cellSize);
    }
    prediction.message = problem.empty() ? "" : "No reliable grasp: " + problem + ".";
    return prediction;
}

Report toReport(const Prediction& prediction) {
    const auto list = [](const Eigen::Vector3d& v) { return Report{v.x(), v.y(), v.z()}; };
    Report report{{"frame", prediction.frame}, {"grasps", Report::array()}};
    for (const PredictedGrasp& grasp : prediction.grasps) {
        report["grasps"].push_back(
            {{"position", list(grasp.position)},
             {"closing_axis", list(grasp.closingAxis)},
             {"approach_axis", list(grasp.approachAxis)},
             {"width", grasp.width},
             {"q", grasp.q},
             {"pixel",
              prediction.decision.observation->capture.drawn ? Report() : Report{grasp.pixel.x, grasp.pixel.y}}});
    }
    if (!prediction.message.empty()) {
        report["message"] = prediction.message;
    }
    return report;
}

} // namespace kestrel::grasp
