#include "core/grasp/predict_command.h"

#include "core/grasp/capture/capture_files.h"
#include "core/grasp/study.h"
#include "core/grasp/target.h"
#include "core/io/error.h"
#include "core/io/file.h"
#include "core/io/text.h"

#include <nlohmann/json.hpp>

#include <format>

namespace kestrel::grasp {

namespace {

/// Empty if the option is not given.
std::vector<double> numbersOf(const PredictArguments& arguments, const std::string& option, std::size_t count) {
    const auto given = arguments.options.find(option);
    std::vector<double> numbers;
    if (given == arguments.options.end()) {
        return numbers;
    }
    for (const std::string_view piece : split(given->second, ", ")) {
        numbers.push_back(parseNumber<double>(piece).value_or(unmeasured));
    }
    if (numbers.size() != count || !std::ranges::all_of(numbers, [](double x) { return std::abs(x) < 1e6; })) {
        throw InputError(
            std::format("--{} takes {}, not '{}'", option,
                        count == 1 ? "a number with a decimal point" : std::format("{} numbers between commas", count),
                        given->second));
    }
    return numbers;
}

std::vector<MaskEdit> clickOf(const PredictArguments& arguments, const Capture& capture) {
    const auto pixel = numbersOf(arguments, "target", 2);
    const auto point = numbersOf(arguments, "target-point", 3);
    if (!pixel.empty() && !point.empty()) {
        throw InputError("Give --target or --target-point, not both");
    }
    if (!point.empty()) {
        const Eigen::Vector3d seen = capture.cameraToOutput.inverse() * Eigen::Vector3d(point.data());
        const auto hit = seen.z() > 0 && cv::Point(capture.camera.project(seen)).inside({{}, capture.color.size()})
                             ? pointNear(capture, capture.camera.project(seen))
                             : std::nullopt;
        if (!hit || (*hit - seen).norm() > 0.1) {
            throw InputError("--target-point is not within 0.1 m of a surface in view; give it in metres, in the frame "
                             "in which grasps are reported");
        }
        return {{.points = {capture.camera.project(seen)}}};
    }
    if (pixel.empty()) {
        return {};
    }
    if (capture.drawn) {
        throw InputError(
            capture.name,
            arguments.options.contains("camera")
                ? "is not in its camera's frame, so --target has no pixels to name; use --target-point X,Y,Z"
                : "is an unordered cloud, so --target has no pixels to name; give the colour camera's calibration with "
                  "--camera, or use --target-point X,Y,Z");
    }
    return {{.points = {cv::Point2d(pixel[0], pixel[1])}}};
}

/// The capture's own table under the target, found without `table_height` so that it can check that.
Table tableUnderTarget(const Capture& capture, Settings settings, std::span<const MaskEdit> edits, double measured) {
    settings.set("table_height", {});
    const Target target = findTarget(capture, settings, edits);
    if (!target.cameraToWorkspace) {
        throw InputError("No reliable grasp: " + target.problem + ".");
    }
    return confirmTable(capture, target.cameraToWorkspace->inverse().translation(), measured);
}

std::filesystem::path programFileOf(const PredictArguments& arguments) {
    const std::filesystem::path given = arguments.options.at("urscript");
    if (!given.has_filename() || is_directory(given) || !is_directory(absolute(given).parent_path())) {
        throw InputError(std::format("--urscript takes a file in a folder that exists, not '{}'", given.string()));
    }
    for (const auto& [option, value] : arguments.options) {
        if (std::error_code absent; option != "urscript" && equivalent(given, value, absent)) {
            throw InputError(given, std::format("is also the file of --{}; give --urscript another name", option));
        }
    }
    return absolute(given).lexically_normal();
}

Report writeProgram(const std::filesystem::path& file, const RobotPrediction& result) {
    const PickPlan& plan = result.plan;
    if (plan.script.empty()) {
        throw InputError(plan.describeRefusals());
    }
    writeAtomically(file, plan.script);
    const Joints start = plan.rehearsal.postures.front().joints / radiansPerDegree;
    Report report = toReport(result.prediction);
    report["program"] = {{"file", file.string()},
                         {"grasp", plan.refusals.size()},
                         {"position", std::vector(plan.position.begin(), plan.position.end())},
                         {"width", plan.width},
                         {"start_degrees", std::vector(start.begin(), start.end())},
                         {"seconds", Motion::frameSeconds * static_cast<double>(plan.rehearsal.postures.size())},
                         {"refused", Report::array()}};
    for (const std::string& reason : plan.refusals) {
        Report& refused = report["program"]["refused"];
        refused.push_back({{"grasp", refused.size()}, {"reason", reason}});
    }
    report["message"] = "The program was rehearsed in simulation only. Run it first at a low speed, with a hand on the "
                        "emergency stop.";
    return report;
}

} // namespace

RobotPrediction predictForRobot(const Model& model, const Capture& capture, std::span<const MaskEdit> edits,
                                const Context& context) {
    const Policy policy = loadPolicy(model);
    const RobotCell cell = cellOf(model.settings, policy.spec().gripper, capture.posed);
    const Table table = tableUnderTarget(capture, model.settings, edits, cell.tableHeight);
    RobotPrediction result{predict(policy, model.settings, capture, edits), cell};
    if (result.prediction.grasps.empty()) {
        throw InputError(result.prediction.message);
    }
    std::vector<BaseGrasp> grasps;
    grasps.reserve(result.prediction.grasps.size());
    for (const PredictedGrasp& grasp : result.prediction.grasps) {
        grasps.push_back({grasp.position, grasp.closingAxis, grasp.width});
    }
    result.plan = planPick(grasps, capture, result.prediction.mask, table, cell, context);
    return result;
}

std::vector<PredictOption> describePredictOptions() {
    return {{"color", "FILE", "The colour image"},
            {"depth", "FILE", "The depth image: 16-bit PNG, float TIFF or EXR"},
            {"camera", "FILE", "The colour camera's calibration"},
            {"cloud", "FILE", "A PCD or PLY cloud, instead of the images"},
            {"pose", "FILE", "The 4x4 camera-to-world pose, with z up"},
            {"depth-scale", "M", "Metres per stored unit; by default 0.001 for integers and 1 for floats"},
            {"depth-camera", "FILE", "The depth camera's calibration, if depth is not aligned to colour"},
            {"depth-to-color", "FILE", "The depth camera's 4x4 pose in the colour camera's frame"},
            {"target", "U,V", "A column and row on the object; without it, target.color decides"},
            {"exclude", "U,V", "A column and row on a touching object that is not to be grasped"},
            {"target-point", "X,Y,Z", "A point on the object instead, in the frame of the result"},
            {"urscript", "FILE", "Write a rehearsed approach, grip and lift program for a UR5e and Robotiq gripper"}};
}

Report predictFromArguments(const Model& model, const PredictArguments& arguments, const Context& context) {
    if (!arguments.files.empty()) {
        throw InputError(arguments.files.front(), "needs an option before it: --color, --depth, --camera or --cloud");
    }
    const auto file = [&](const std::string& option) {
        return arguments.options.contains(option) ? arguments.options.at(option) : "";
    };
    const auto scale = numbersOf(arguments, "depth-scale", 1);
    const Capture capture = loadCapture({.color = file("color"),
                                         .depth = file("depth"),
                                         .camera = file("camera"),
                                         .cloud = file("cloud"),
                                         .pose = file("pose"),
                                         .depthCamera = file("depth-camera"),
                                         .depthToColor = file("depth-to-color"),
                                         .depthScale = scale.empty() ? std::nullopt : std::optional(scale[0])},
                                        context);
    std::vector<MaskEdit> edits = clickOf(arguments, capture);
    if (const auto pixel = numbersOf(arguments, "exclude", 2); !pixel.empty()) {
        if (!arguments.options.contains("target")) {
            throw InputError("--exclude corrects the mask of --target, so give that too");
        }
        edits.push_back({MaskEdit::Kind::Exclude, {cv::Point2d(pixel[0], pixel[1])}});
    }
    if (!arguments.options.contains("urscript")) {
        return toReport(predict(loadPolicy(model), model.settings, capture, edits));
    }
    const std::filesystem::path program = programFileOf(arguments);
    try {
        return writeProgram(program, predictForRobot(model, capture, edits, context));
    } catch (const InputError& refusal) {
        throw InputError(std::format("{}\nNo program was written{}.", refusal.what(),
                                     exists(program) ? "; " + program.string() + " is still the older file" : ""));
    }
}

} // namespace kestrel::grasp
