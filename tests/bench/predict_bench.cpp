// From colour and depth in memory to the best grasp: unprojection, table, mask, cloud, map, network and checks. Then
// the whole of `kestrel predict` on large files, beside a bare loop that only reads their numbers.

#include "core/grasp/predict.h"
#include "core/grasp/study.h"
#include "core/grasp/world/scene_generator.h"
#include "core/grasp/world/sensor.h"
#include "core/io/file.h"
#include "tests/grasp/support/scenes.h"
#include "tests/support/program.h"
#include "tests/support/support.h"
#include "tests/support/timing.h"

#include <QElapsedTimer>
#include <QJsonArray>
#include <opencv2/core.hpp>

#include <fstream>
#include <print>
#include <random>
#include <ranges>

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

/// A PCD of x, y, z and packed colour.
void saveCloud(const std::filesystem::path& file, const Capture& capture, bool ordered, bool text) {
    struct Point {
        cv::Vec3f position;
        std::uint32_t color;
    };
    std::vector<Point> points;
    for (const auto& [position, color] : std::views::zip(std::span(capture.points[0], capture.points.total()),
                                                         std::span(capture.color[0], capture.color.total()))) {
        points.emplace_back(position, 65536U * color[0] + 256U * color[1] + color[2]);
    }
    if (!ordered) {
        // NOLINTNEXTLINE(bugprone-random-generator-seed): the same file each time
        std::ranges::shuffle(points, std::mt19937(1));
    }
    const cv::Size size = ordered ? capture.points.size() : cv::Size(capture.points.size().area(), 1);
    std::string bytes = std::format("FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F U\nWIDTH {}\nHEIGHT {}\nDATA {}\n",
                                    size.width, size.height, text ? "ascii" : "binary");
    for (const Point& point : points) {
        const cv::Vec3f& p = point.position;
        bytes += text ? std::format("{} {} {} {}\n", p[0], p[1], p[2], point.color)
                      : std::string(reinterpret_cast<const char*>(&point), sizeof point);
    }
    std::ofstream(file, std::ios::binary) << bytes;
}

/// The baseline: a file's bytes into memory or, if it is text, its numbers through the standard stream.
void readBarely(const std::filesystem::path& file, bool text) {
    QElapsedTimer timer;
    timer.start();
    std::size_t count = 0;
    if (text) {
        std::ifstream stream(file);
        for (std::string line; std::getline(stream, line) && !line.starts_with("DATA");) {
        }
        for (double number = 0; stream >> number;) {
            ++count;
        }
    } else {
        count = readFile(file, 1024 * mebibyte).size();
    }
    std::println("{:52} {:6} ms", std::format("  baseline: reading its {} {}", count, text ? "numbers" : "bytes"),
                 timer.elapsed());
}

void timeLargeFiles() {
    const Scratch scratch;
    resultOf(scratch / "",
             {"train", "grasp-blocks", "--set", "steps=100", "--set", "validation.scenes=0", "--out", "run"});
    const auto predictFrom = [&](const std::string& what, const QStringList& files) {
        if (measureCommand(what, scratch / "", QStringList{"predict", "run"} + files)["grasps"].toArray().isEmpty()) {
            throw std::runtime_error("No grasp for " + what);
        }
    };
    const Scene scene = sceneOf({blockAt(0, 0, {0.08, 0.035, 0.035}), blockAt(0.1, 0.05, {0.07, 0.03, 0.03}, blue)});
    const auto viewAt = [](cv::Size size) {
        Viewpoint view = viewpoint();
        view.camera = {0.94 * size.width, 0.94 * size.width, size.width / 2.0, size.height / 2.0, size};
        return view;
    };
    for (const cv::Size size : {cv::Size(640, 480), cv::Size(3840, 2160)}) {
        saveCapture(scene, viewAt(size), scratch / "a");
        predictFrom(std::format("PNG images, {}x{}", size.width, size.height),
                    {"--color", "a-color.png", "--depth", "a-depth.png", "--camera", "a-camera.yaml"});
    }
    for (const cv::Size size : {cv::Size(800, 625), cv::Size(2500, 2000)}) {
        const Capture capture = photograph(scene, viewAt(size));
        for (const auto& [ordered, text] : {std::pair(true, false), {false, false}, {false, true}}) {
            saveCloud(scratch / "cloud.pcd", capture, ordered, text);
            predictFrom(std::format("{} points, {}, {}", size.area(), ordered ? "organised" : "shuffled",
                                    text ? "ASCII" : "binary"),
                        {"--cloud", "cloud.pcd"});
            readBarely(scratch / "cloud.pcd", text);
        }
    }
}

} // namespace

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    timeLargeFiles();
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
