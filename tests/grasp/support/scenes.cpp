#include "tests/grasp/support/scenes.h"

#include "core/engine/parallel.h"
#include "core/engine/training.h"
#include "core/grasp/study.h"
#include "tests/support/support.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <format>

namespace kestrel::test {

using namespace grasp;

Block blockAt(double x, double y, const Eigen::Vector3d& size, Color color, double yaw, double floor) {
    return {size, color,
            Eigen::Translation3d(x, y, floor + size.z() / 2) * Eigen::AngleAxisd(yaw, Eigen::Vector3d::UnitZ())};
}

Scene sceneOf(std::vector<Block> blocks) {
    return {std::move(blocks), {190, 190, 180}};
}

Viewpoint viewpoint(double tilt, double azimuth) {
    return {{600, 600, 319.5, 239.5, {640, 480}},
            lookAtWorkspace(0.7, tilt, azimuth),
            Eigen::Vector3d(0.3, -0.4, 1).normalized()};
}

Capture photograph(const Scene& scene, const Viewpoint& view) {
    const Rendering image = castRays(scene, view);
    return {image.color, view.camera.unproject(image.depth), view.camera};
}

cv::Point pixelOf(const Eigen::Vector3d& inWorkspace, const Viewpoint& view) {
    return view.camera.project(view.cameraToWorkspace.inverse() * inWorkspace);
}

CaptureFiles saveCapture(const Scene& scene, const Viewpoint& view, const std::filesystem::path& name) {
    CaptureFiles files{.color = name.string() + "-color.png",
                       .depth = name.string() + "-depth.png",
                       .camera = name.string() + "-camera.yaml"};
    const Rendering image = castRays(scene, view);
    cv::Mat stored;
    cv::cvtColor(image.color, stored, cv::COLOR_RGB2BGR);
    cv::imwrite(files.color, stored);
    image.depth.convertTo(stored, CV_16U, 1000);
    cv::imwrite(files.depth, stored);
    const Camera& camera = view.camera;
    writeAtomically(files.camera,
                    std::format("fx: {}\nfy: {}\ncx: {}\ncy: {}\n", camera.fx, camera.fy, camera.cx, camera.cy));
    return files;
}

Model trainedModel(int attempts, std::uint64_t seed) {
    setThreadBudget(0);
    Settings settings(study().settings);
    settings.assign("validation.scenes=0");
    const auto learner = study().create(settings, seed, {});
    for (int index = 0; index < attempts; ++index) {
        learner->step(index, settings, {});
    }
    return modelOf(*learner, settings, seed, attempts);
}

CaptureFiles realCapture(const std::string& name) {
    const std::filesystem::path folder = dataFolder() / "rgbd";
    const std::filesystem::path tote = folder / "arc-tote";
    if (name == "tote") {
        return {.color = tote / "input-0.color.png",
                .depth = tote / "input-0.depth.png",
                .camera = tote / "camera-0.intrinsics.txt",
                .pose = tote / "camera-0.pose.txt",
                .depthScale = 1e-4};
    }
    if (name == "full tote") {
        return {.color = tote / "test-image.color.png",
                .depth = tote / "test-image.depth.png",
                .camera = tote / "test-camera-intrinsics.txt",
                .depthScale = 1e-4};
    }
    if (name == "carpet") {
        return {.cloud = folder / "pcl/milk_cartoon_all_small_clorox.pcd"};
    }
    const std::string stem = folder / ("cleargrasp/000000" + name);
    return {.color = stem + "-rgb-img.jpg",
            .depth = stem + "-depth-img.exr",
            .camera = folder / "cleargrasp/camera_intrinsics.yaml"};
}

} // namespace kestrel::test
