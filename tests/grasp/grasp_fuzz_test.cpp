#include "core/grasp/arm/robot_files.h"
#include "core/grasp/capture/cloud_records.h"
#include "core/grasp/learning/safetensors.h"
#include "core/grasp/robot/point_pairs.h"
#include "core/grasp/state/height_map.h"
#include "core/grasp/study.h"
#include "core/grasp/target.h"
#include "core/grasp/world/simulation.h"
#include "core/io/file.h"
#include "tests/grasp/support/sample_files.h"
#include "tests/grasp/support/scenes.h"
#include "tests/support/fuzz.h"
#include "tests/support/support.h"

#include <format>
#include <fstream>

using namespace kestrel;
using namespace kestrel::grasp;
using namespace kestrel::test;
namespace fs = std::filesystem;

class GraspFuzzTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    Settings settings_{study().settings};
    Scene scene_ = sceneOf({blockAt(0, 0, {0.12, 0.08, 0.05})});
    Viewpoint view_{{40, 40, 15.5, 11.5, {32, 24}}, lookAtWorkspace(0.5, 0.4, 0)};

    fs::path saved(const fs::path& name, const std::string& bytes) {
        // Some file systems flush a file that is overwritten.
        fs::remove(scratch_ / name);
        std::ofstream(scratch_ / name, std::ios::binary) << bytes;
        return scratch_ / name;
    }

    /// What is read must be fit for all that comes before the network.
    void use(const CaptureFiles& files) {
        const Capture capture = loadCapture(files);
        const cv::Point center(capture.color.cols / 2, capture.color.rows / 2);
        const Target target = findTarget(capture, settings_, std::vector<MaskEdit>{{.points = {center}}});
        if (target.cameraToWorkspace) {
            QVERIFY(target.cameraToWorkspace->matrix().allFinite());
            QVERIFY(observe(capture, *target.cameraToWorkspace, target.mask).cloud.points.leftCols<6>().allFinite());
        }
    }

private slots:
    void cloudFiles() {
        std::vector<std::string> samples;
        for (const auto& [name, bytes] : sampleClouds()) {
            samples.push_back(bytes.toStdString());
        }
        fuzz(samples, 500, [&](const std::string& bytes) {
            const StoredCloud cloud = (bytes.starts_with("ply") ? readPly : readPcd)(saved("cloud", bytes), {});
            QVERIFY(!cloud.points.empty() && cloud.points.size() == cloud.color.size());
        });
    }

    void cloudsOfAScene() {
        std::string points;
        for (const cv::Vec3f& p : photograph(scene_, view_).points) {
            points += std::format("{:.3f} {:.3f} {:.3f}\n", p[0], p[1], p[2]);
        }
        const std::string fields = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\n";
        fuzz({fields + "WIDTH 32\nHEIGHT 24\nDATA ascii\n" + points, fields + "WIDTH 768\nDATA ascii\n" + points}, 30,
             [&](const std::string& bytes) { use({.cloud = saved("scene.pcd", bytes)}); });
    }

    void calibrations() {
        CaptureFiles files = saveCapture(scene_, view_, scratch_ / "capture");
        fuzz({"# K\n40 0 15.5\n0 40 11.5\n0 0 1\n",
              "width: 32\nheight: 24\ncolor: {fx: 40, fy: 40, ppx: 15.5, ppy: 11.5}\ndistortion: {k1: 0.1, p2: 0.0}\n",
              "width: 64\nheight: 48\nK: {data: [80, 0, 31.5, 0, 80, 23.5, 0, 0, 1]}\nD: [0.1, 0, 0, 0]\nmodel: "
              "fisheye\n",
              "<opencv_storage><K><data>40 0 15.5 0 40 11.5 0 0 1</data></K><D>0.1 0 0 0 0</D></opencv_storage>"},
             200, [&](const std::string& bytes) {
                 files.camera = saved(bytes.starts_with('<') ? "camera.xml" : "camera.txt", bytes);
                 use(files);
             });
    }

    void poses() {
        CaptureFiles files = saveCapture(scene_, view_, scratch_ / "capture");
        fuzz({"1 0 0 0\n0 -0.921 0.389 -0.195\n0 -0.389 -0.921 0.461\n0 0 0 1\n",
              "T = [1;0;0;0\r\n0;-0,921;0,389;-0,195\r\n0;-0,389;-0,921;0,461]"},
             100, [&](const std::string& bytes) {
                 files.pose = saved("pose.txt", bytes);
                 use(files);
             });
    }

    void pastedCoordinates() {
        fuzz({"X\tY\tZ\r\n1,5\t2\t-3\r\n", "x: 1.5 mm, y: 2 mm, z: \u22123 mm\n4 5 6 0.1 3.1 0\n"}, 500,
             [](const std::string& text) {
                 for (const Eigen::Vector3d& row : parseCoordinates(text)) {
                     QVERIFY(row.allFinite());
                 }
             });
    }

    void meshes() {
        fuzz({std::string(archObj), asciiStlOf(archMesh()), binaryStlOf(archMesh())}, 60, [](const std::string& bytes) {
            const Block block = loadMesh(bytes.contains("\nf ") ? "a.obj" : "a.stl", bytes);
            QVERIFY(partsVolume(block) > 0 && partsVolume(block) < 0.05);
            Simulation(sceneOf({block})).step();
        });
    }

    void robots() {
        fs::copy(KESTREL_LAB_ARM, scratch_ / "lab_arm", fs::copy_options::recursive);
        const std::string mjcf = R"(<mujoco><asset><mesh name="m" vertex="0 0 0 0.1 0 0 0 0.1 0 0 0 0.1"/></asset>
<worldbody><body pos="0 0 0.1"><geom type="mesh" mesh="m"/><site name="s"/>
<body pos="0.04 0.07 0"><joint name="p" type="slide" axis="1 0 0" range="-0.05 0"/><geom size="0.01"/></body>
<replicate count="2"><body><joint name="q" range="0 30"/><geom type="box" size="0.01 0.03 0.01"/></body></replicate>
</body></worldbody><equality><joint joint1="p" joint2="q0"/></equality>
<actuator><motor joint="p" ctrlrange="-5 5"/></actuator></mujoco>)";
        fuzz({readFile(scratch_ / "lab_arm/urdf/lab_arm.urdf", mebibyte), mjcf}, 150, [&](const std::string& bytes) {
            for (const Mechanism::Link& link : readMechanism(saved("lab_arm/urdf/robot.xml", bytes)).links) {
                QVERIFY(link.pose.matrix().allFinite() && link.inertia.allFinite() && std::isfinite(link.mass));
            }
        });
    }

    void weights() {
        fuzz({formatSafetensors({{"a", {{2, 3}, {1, 2, 3, 4, 5, 6}}}, {"b", {{}, {7}}}}, {{"format", "pt"}})}, 500,
             [&](const std::string& bytes) {
                 const SafetensorsFile file(saved("weights", bytes));
                 for (const std::string& name : file.names()) {
                     QVERIFY(std::ranges::all_of(file.read(name).values, [](float x) { return std::isfinite(x); }));
                 }
             });
    }
};

QTEST_APPLESS_MAIN(GraspFuzzTest)
#include "grasp_fuzz_test.moc"
