#include "core/grasp/capture/capture_files.h"

#include "core/grasp/capture/calibration_file.h"
#include "core/grasp/capture/cloud_picture.h"
#include "core/grasp/capture/depth_edges.h"
#include "core/grasp/capture/image_files.h"
#include "core/grasp/capture/plane_fit.h"
#include "core/grasp/capture/pose_file.h"
#include "core/grasp/capture/reprojection.h"
#include "core/io/error.h"
#include "core/io/text.h"

#include <opencv2/core.hpp>

#include <algorithm>
#include <format>

namespace kestrel::grasp {

namespace {

constexpr std::string_view howToRegister =
    "save depth aligned to colour, or give the depth camera's calibration with "
    "--depth-camera and its pose in the colour camera's frame with --depth-to-color";

Capture loadImages(const CaptureFiles& files, const Context& context) {
    if (files.color.empty() || files.depth.empty() || files.camera.empty()) {
        throw InputError("A capture needs --color, --depth and --camera, or else --cloud");
    }
    if (!files.depthToColor.empty() && files.depthCamera.empty()) {
        throw InputError("--depth-to-color needs the depth camera's calibration too; give --depth-camera");
    }
    const cv::Mat3b color = readColorImage(files.color);
    context.throwIfStopped();
    const cv::Mat1f depth = readDepthImage(files.depth, files.depthScale);
    context.throwIfStopped();
    if (files.depthCamera.empty() && depth.size() != color.size()) {
        throw InputError(files.depth, std::format("is {}×{} and the colour image {}×{}, so they are not aligned; {}",
                                                  depth.cols, depth.rows, color.cols, color.rows, howToRegister));
    }
    const Camera camera = fitToImage(readCamera(files.camera), color.size(), files.camera);
    const Camera depthCamera = files.depthCamera.empty() ? camera
                                                         : fitToImage(readCamera(files.depthCamera, CameraRole::Depth),
                                                                      depth.size(), files.depthCamera);
    Capture capture{color, depthCamera.unproject(depth), camera};

    // Giving a pose between the cameras, or one calibration for both, is the user's word that they agree.
    const bool vouched = !files.depthToColor.empty() || (!files.depthCamera.empty() && depthCamera == camera);
    if (depthCamera != camera || !files.depthToColor.empty()) {
        const auto depthToColor =
            files.depthToColor.empty() ? Eigen::Isometry3d::Identity() : readPose(files.depthToColor);
        if (depthToColor.translation().norm() > 0.5) {
            throw InputError(files.depthToColor, "puts the two cameras over 0.5 m apart; give the offset in metres");
        }
        capture.points =
            reproject(capture.points, {}, depthToColor, camera, cvFloor(camera.fx / depthCamera.fx + 1.2), context)
                .points;
    }
    if (const auto pixels = vouched ? std::nullopt : misalignment(capture)) {
        throw InputError(
            files.depth,
            std::format("is not aligned to the colour image: its edges fit best about {:.0f} pixels away; {}", *pixels,
                        howToRegister));
    }
    return capture;
}

Capture loadCloud(const CaptureFiles& files, const Context& context) {
    if (!files.color.empty() || !files.depth.empty() || !files.depthCamera.empty() || !files.depthToColor.empty()) {
        throw InputError("A capture is either --cloud, or --color with --depth; leave out one of them");
    }
    const std::string extension = lowerCase(files.cloud.extension().string());
    if (extension != ".pcd" && extension != ".ply") {
        throw InputError(files.cloud, "is not a .pcd or .ply file");
    }
    StoredCloud cloud = extension == ".pcd" ? readPcd(files.cloud, context) : readPly(files.cloud, context);
    const double scale = files.depthScale.value_or(1);
    cloud.points *= scale;

    const Eigen::Matrix3Xf sample = samplePoints(cloud.points, 4000).points;
    if (sample.cols() < 40) {
        cv::Mat1f depth;
        cv::extractChannel(cloud.points, depth, 2);
        const auto missing = std::ranges::count_if(depth, [](float z) { return std::isnan(z); });
        throw InputError(files.cloud,
                         std::format("the map would be empty: {} of its {} points are missing, 0 outside and 0 too low",
                                     missing, depth.total()));
    }
    // The origin may be anywhere, so the cloud's own size stands for the camera's distance.
    Eigen::VectorXf spans = (sample.leftCols(sample.cols() / 2) - sample.rightCols(sample.cols() / 2)).colwise().norm();
    std::ranges::sort(spans);
    checkDepthScale(2 * spans[spans.size() / 4], scale, files.cloud);

    std::optional<Camera> camera;
    if (!files.camera.empty()) {
        camera = readCamera(files.camera);
        camera->size =
            camera->size.empty() ? cv::Size(cvCeil(2.1 * camera->cx), cvCeil(2.1 * camera->cy)) : camera->size;
        if (camera->size.empty() || std::max(camera->size.width, camera->size.height) > 8192) {
            throw InputError(files.camera, "describes no image of up to 8192 pixels a side");
        }
    }
    Capture capture = pictureOf(cloud, camera, context);
    // Whichever way up a sensor's cloud is stored, grasps and the pose are those of the camera.
    const Eigen::Isometry3d& toCloud = capture.cameraToOutput;
    if (toCloud.translation().norm() < 0.01 && toCloud.linear()(0, 0) > 0.999 &&
        std::abs(toCloud.linear()(2, 2)) > 0.999) {
        capture.cameraToOutput.setIdentity();
    }
    return capture;
}

} // namespace

Capture loadCapture(const CaptureFiles& files, const Context& context) {
    if (files.depthScale && !(*files.depthScale > 0 && *files.depthScale <= 1000)) {
        throw InputError("--depth-scale is the metres in one stored unit, and must be above 0");
    }
    Capture capture = files.cloud.empty() ? loadImages(files, context) : loadCloud(files, context);
    capture.name = files.cloud.empty() ? files.depth : files.cloud;
    if (!files.pose.empty()) {
        capture.cameraToOutput = readPose(files.pose) * capture.cameraToOutput;
        capture.posed = true;
    }
    return capture;
}

} // namespace kestrel::grasp
