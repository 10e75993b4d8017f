// From colour and depth in memory to the best grasp: unprojection, table, mask, cloud, map, network and checks.

#include "core/grasp/predict.h"
#include "core/grasp/study.h"
#include "core/grasp/world/scene_generator.h"
#include "core/grasp/world/sensor.h"
#include "tests/grasp/support/scenes.h"
#include "tests/support/support.h"

#include <QElapsedTimer>
#include <opencv2/core.hpp>

#include <print>

using namespace kestrel;
using namespace kestrel::grasp;
using namespace kestrel::test;

namespace {

struct Timings {
    const Model& model;
    Policy policy = loadPolicy(model);
    std::vector<double> milliseconds{};
    int grasped = 0;

    void time(Capture capture, cv::Point click) {
        cv::Mat1f depth;
        cv::extractChannel(capture.points, depth, 2);
        QElapsedTimer timer;
        timer.start();
        capture.points = capture.camera.unproject(depth);
        grasped +=
            predict(policy, model.settings, capture, std::vector<MaskEdit>{{.points = {click}}}).grasps.empty() ? 0 : 1;
        milliseconds.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
    }

    void print(const std::string& title) {
        std::ranges::sort(milliseconds);
        std::println("{}: median {:.0f} ms, longest {:.0f} ms; a grasp for {} of {} clicks", title,
                     milliseconds[milliseconds.size() / 2], milliseconds.back(), grasped, milliseconds.size());
        milliseconds.clear();
        grasped = 0;
    }
};

} // namespace

int main() try {
    const Model model = trainedModel(600);
    Timings timings{model};
    for (std::uint64_t index = 0; index < 200; ++index) {
        Random random(1, "prediction benchmark", index);
        const Scene scene = drawScene({.variedShare = 0.5}, random);
        const Viewpoint view = viewpoint(random.uniform(0, 0.9), random.uniform(0, 6));
        timings.time(sense(scene, view, {}, random), pixelOf(scene.blocks.front().pose.translation(), view));
    }
    timings.print("simulated, 640x480");
    if (dataFolder().empty()) {
        std::println("real captures skipped: KESTREL_DATA is not set");
        return 0;
    }
    const std::vector<std::pair<std::string, std::vector<cv::Point>>> captures{
        {"tote", {{395, 258}, {310, 315}}},
        {"full tote", {{240, 320}, {400, 340}}},
        {"carpet", {{140, 240}, {280, 150}, {435, 160}}},
        {"080-opaque", {{890, 520}, {490, 360}, {955, 320}}}};
    for (const auto& [name, clicks] : captures) {
        const Capture capture = loadCapture(realCapture(name));
        for (std::size_t i = 0; i < 10 * clicks.size(); ++i) {
            timings.time(capture, clicks[i % clicks.size()]);
        }
        timings.print(std::format("{}, {}x{}", name, capture.color.cols, capture.color.rows));
    }
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
