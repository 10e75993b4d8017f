#include "core/grasp/capture/depth_edges.h"
#include "core/grasp/capture/image_files.h"
#include "core/io/file.h"
#include "tests/grasp/support/scenes.h"
#include "tests/support/support.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

using namespace kestrel;
using namespace kestrel::grasp;
using namespace kestrel::test;

class CaptureFilesTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    Scene scene_ = sceneOf({blockAt(0, 0, {0.08, 0.04, 0.06}), blockAt(0.12, 0.05, {0.05, 0.09, 0.1}, blue, 0.5),
                            blockAt(-0.13, -0.04, {0.1, 0.05, 0.08}, green, 1)});
    CaptureFiles files_ = saveCapture(scene_, viewpoint(), scratch_ / "a");

    CaptureFiles withDepth(const std::string& name, const cv::Mat& depth) {
        CaptureFiles files = files_;
        files.depth = scratch_ / name;
        cv::imwrite(files.depth, depth);
        return files;
    }

private slots:
    void readsEveryKindOfDepth() {
        cv::Mat1f metres = castRays(scene_, viewpoint()).depth;
        metres(0, 0) = 0;
        metres(0, 1) = unmeasured;
        cv::Mat thrice;
        cv::merge(std::vector<cv::Mat>(3, metres), thrice);
        cv::Mat millimetres;
        metres.convertTo(millimetres, CV_16U, 1000);
        for (const CaptureFiles& files : {withDepth("d.png", millimetres), withDepth("d.tiff", metres),
                                          withDepth("d.exr", metres), withDepth("d3.exr", thrice)}) {
            const Capture capture = loadCapture(files);
            QVERIFY(std::isnan(capture.points(0, 0)[2]) && std::isnan(capture.points(0, 1)[0]));
            QCOMPARE_LT(std::abs(capture.points(300, 200)[2] - metres(300, 200)), 6e-4);
            QCOMPARE_GT(capture.color(pixelOf({0, 0, 0.06}, viewpoint()))[0], 150);
        }
    }

    void refusesDepthThatItCannotTrust() {
        const cv::Mat depth = cv::imread(files_.depth, cv::IMREAD_UNCHANGED);
        VERIFY_CONTAINS(refusal([&] { loadCapture(withDepth("tenths.png", depth * 10)); }), "0.0001 makes it 0.60 m");
        VERIFY_CONTAINS(refusal([&] { loadCapture(withDepth("jet.png", cv::imread(files_.color))); }), "colourised");
        VERIFY_CONTAINS(refusal([&] { loadCapture(withDepth("none.png", depth * 0)); }), "307200 points are missing");
        VERIFY_CONTAINS(refusal([&] { loadCapture(withDepth("small.png", depth.rowRange(0, 400))); }),
                        "--depth-camera");
        VERIFY_CONTAINS(refusal([&] { readDepthImage(files_.camera, {}); }), "is not a whole image");
    }

    void registersUnalignedDepthOrRefusesIt() {
        Viewpoint beside = viewpoint();
        beside.camera.fx = beside.camera.fy = 420;
        beside.cameraToWorkspace.translate(Eigen::Vector3d(0.025, 0, 0));
        const CaptureFiles other = saveCapture(scene_, beside, scratch_ / "b");
        CaptureFiles files = files_;
        files.depth = other.depth;
        VERIFY_CONTAINS(refusal([&] { loadCapture(files); }), "is not aligned");

        files.depthCamera = other.camera;
        files.depthToColor = scratch_ / "between.txt";
        writeAtomically(files.depthToColor, "1 0 0 0.025\n0 1 0 0\n0 0 1 0");
        const Capture registered = loadCapture(files);
        cv::Mat1f depth;
        cv::extractChannel(registered.points, depth, 2);
        QCOMPARE_GT(cv::countNonZero(cv::abs(depth - castRays(scene_, viewpoint()).depth) < 0.005), 0.98 * 640 * 480);
        QVERIFY(!misalignment(registered));
    }

    void depthEdgesLieOnOutlines() {
        const cv::Mat1b edges = depthEdges(loadCapture(files_));
        const auto near = [&](const Eigen::Vector3d& point) {
            return cv::hasNonZero(edges(cv::Rect(pixelOf(point, viewpoint()) - cv::Point(3, 3), cv::Size(7, 7))));
        };
        QVERIFY(near({0, 0.02, 0.06}));
        QVERIFY(!near({0, 0, 0.06}) && !near({0, -0.12, 0}));
    }

    void noticesShiftedRealDepth() {
        REQUIRE_REAL_DATA();
        for (const char* name : {"080-opaque", "123-opaque", "carpet", "tote", "full tote"}) {
            Capture capture = loadCapture(realCapture(name));
            QVERIFY2(!misalignment(capture), name);
            const int shift = capture.color.cols / 25;
            capture.color = capture.color.colRange(shift, capture.color.cols);
            capture.points = capture.points.colRange(0, capture.color.cols);
            QVERIFY2(misalignment(capture), name);
        }
    }

    void findsTheRestOfARealCapture() {
        REQUIRE_REAL_DATA();
        for (const char* name : {"080-opaque", "123-transparent", "tote", "full tote"}) {
            const CaptureFiles truth = realCapture(name);
            for (const auto& picked : {truth.color, truth.depth}) {
                const CaptureFiles guess = guessCaptureFiles(Paths{picked});
                QVERIFY2(guess.color == truth.color && guess.depth == truth.depth && guess.camera == truth.camera &&
                             guess.pose == truth.pose,
                         picked.c_str());
            }
        }
    }
};

QTEST_APPLESS_MAIN(CaptureFilesTest)
#include "capture_files_test.moc"
