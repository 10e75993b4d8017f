#include "core/grasp/capture/calibration_file.h"
#include "core/grasp/capture/capture.h"
#include "core/grasp/capture/pose_file.h"
#include "core/io/file.h"
#include "tests/support/support.h"

using namespace kestrel;
using namespace kestrel::grasp;
using test::refusal;

class CalibrationTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    std::filesystem::path saved(const QString& name, const QString& text) {
        writeAtomically(scratch_ / name.toStdString(), text.toStdString());
        return scratch_ / name.toStdString();
    }

private slots:
    void readsEveryKind_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("text");
        QTest::addColumn<double>("k1");
        const QString k = "600, 0, 320.5, 0, 610, 240, 0, 0, 1";
        QTest::newRow("text") << "k.txt" << "600 0 320.5\n0 610 240\n0 0 1\n" << 0.0;
        QTest::newRow("spreadsheet") << "k.csv"
                                     << QString::fromUtf8("\xEF\xBB\xBF"
                                                          "600;0;320,5\r\n0;610;240\r\n0;0;1\r\n")
                                     << 0.0;
        QTest::newRow("4x4") << "k.txt" << "600 0 320.5 0\n0 610 240 0\n0 0 1 0\n0 0 0 1" << 0.0;
        QTest::newRow("flat") << "k.yaml" << "FX: 600\nfy: 610 # px\ncx: 320.5\ncy: 240\nk1: 0.1" << 0.1;
        QTest::newRow("grouped distortion")
            << "k.yaml" << "fx: 600\nfy: 610\ncx: 320.5\ncy: 240\ndistortion: {k1: 0.1}" << 0.1;
        QTest::newRow("another key") << "k.yaml" << "K: [" + k + "]\ndist_coeff: [[0.1, 0, 0, 0, 0]]" << 0.1;
        QTest::newRow("ROS file")
            << "k.yaml"
            << "camera_matrix: {rows: 3, cols: 3, data: [" + k +
                   "]}\ndistortion_model: plumb_bob\ndistortion_coefficients: {data: [0.1, 0, 0, 0, 0]}"
            << 0.1;
        QTest::newRow("ROS topic") << "echo.txt"
                                   << "header:\n  seq: 1\nheight: 480\nwidth: 640\nD: [0.1, 0, 0, 0, 0]\nK: [" + k +
                                          "]\nroi:\n  width: 0\n---\n"
                                   << 0.1;
        QTest::newRow("OpenCV YAML") << "k.yml"
                                     << "%YAML:1.0\n---\ncameraMatrix: !!opencv-matrix\n  dt: d\n  data: [" + k + "]"
                                     << 0.0;
        QTest::newRow("OpenCV XML")
            << "k.xml"
            << R"(<?xml version="1.0"?><opencv_storage><camera_matrix type_id="opencv-matrix"><rows>3</rows><cols>3</cols><dt>d</dt><data>600. 0. 320.5 0. 610. 240. 0. 0. 1.</data></camera_matrix></opencv_storage>)"
            << 0.0;
        QTest::newRow("OpenCV XML with a list")
            << "k.xml"
            << "<opencv_storage><K><data>600 0 320.5 0 610 240 0 0 1</data></K><dist>0.1 0 0 0</dist></opencv_storage>"
            << 0.1;
        QTest::newRow("Open3D")
            << "k.json"
            << "{\n\t\"width\": 640, \"height\": 480,\n\t\"intrinsic_matrix\": [600, 0, 0, 0, 610, 0, 320.5, 240, 1]}"
            << 0.0;
        QTest::newRow("RealSense")
            << "k.json"
            << R"({"depth": {"fx": 380, "fy": 380, "ppx": 1, "ppy": 2}, "color": {"fx": 600, "fy": 610, "ppx": 320.5, "ppy": 240, "model": "distortion.inverse_brown_conrady", "coeffs": [0.1, 0, 0, 0, 0]}})"
            << 0.1;
    }
    void readsEveryKind() {
        QFETCH(QString, name);
        QFETCH(QString, text);
        QFETCH(double, k1);
        const Camera camera = readCamera(saved(name, text));
        QCOMPARE((std::vector{camera.fx, camera.fy, camera.cx, camera.cy}), (std::vector{600.0, 610.0, 320.5, 240.0}));
        QCOMPARE(camera.distortion.empty() ? 0.0 : camera.distortion.front(), k1);
    }

    void readsFisheyeLenses() {
        for (const char* model : {"fisheye_model: 1", "distortion_model: equidistant", "type: KannalaBrandt8"}) {
            const Camera camera =
                readCamera(saved("k.yaml", QString("fx: 300\nfy: 300\ncx: 320\ncy: 240\nk1: 0.1\nk4: 0.4\n") + model));
            QVERIFY2(camera.fisheye, model);
            QCOMPARE(camera.distortion, (std::vector{0.1, 0.0, 0.0, 0.4}));
        }
    }

    void readsRealCalibrations() {
        REQUIRE_REAL_DATA();
        const auto folder = test::dataFolder() / "rgbd/calibrations";
        QCOMPARE(readCamera(folder / "open3d/camera_primesense.json").cx, 319.5);
        QCOMPARE(readCamera(folder / "opencv/tutorial_camera_params.yml").distortion.at(1), -0.206384);
        QCOMPARE(readCamera(folder / "ros/test_calibration.yaml").fy, 1169.01);
    }

    void saysWhatIsWrong_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("message");
        QTest::newRow("short") << "k.txt" << "600 0 320\n0 600 240" << "has 6 numbers";
        QTest::newRow("a pose") << "k.txt" << "0 1 0 1\n1 0 0 2\n0 0 -1 3\n0 0 0 1" << "not a camera matrix";
        QTest::newRow("millimetres") << "k.yaml" << "fx: 1.9\nfy: 1.9\ncx: 320\ncy: 240" << "must be in pixels";
        QTest::newRow("no centre") << "k.yaml" << "fx: 600\nfy: 600" << "'cx'";
        QTest::newRow("a word") << "k.yaml" << "fx: 600\nfy: six\ncx: 1\ncy: 1" << "line 2: 'six'";
        QTest::newRow("two cameras") << "k.json" << R"({"left": {"fx": 1}, "right": {"fx": 2}})" << "several cameras";
        QTest::newRow("no lens") << "k.yaml" << "fx: 600\nfy: 600\ncx: 1e300\ncy: 240" << "no real lens";
        QTest::newRow("broken XML") << "k.xml" << "<opencv_storage>\n<K></opencv_storage>" << "line 2: is not XML";
        QTest::newRow("deep XML") << "k.xml"
                                  << R"(<?xml version="1.0"?><opencv_storage>)" + QString("<a>").repeated(100'000) +
                                         QString("</a>").repeated(100'000) + "</opencv_storage>"
                                  << "holds no calibration";
        QTest::newRow("a long name") << "k.json" << "{" + QString(1001, 'a') + ": {fx: 1}}" << "past the limit";
        QTest::newRow("something else") << "k.yaml" << "just words" << "holds no calibration";
    }
    void saysWhatIsWrong() {
        QFETCH(QString, name);
        QFETCH(QString, text);
        QFETCH(QString, message);
        VERIFY_CONTAINS(refusal([&] { readCamera(saved(name, text)); }), message);
    }

    void scalesToTheImageOrRefuses() {
        const Camera half = fitToImage({900, 900, 639.5, 359.5, {1280, 720}}, {640, 360}, "k");
        QCOMPARE(half.fx, 450.0);
        QCOMPARE(half.cx, 319.5);
        VERIFY_CONTAINS(refusal([] { fitToImage({900, 900, 640, 360, {1280, 720}}, {640, 480}, "k"); }),
                        "is for 1280×720");
        VERIFY_CONTAINS(refusal([] { fitToImage({900, 900, 640, 360}, {640, 480}, "k"); }), "far from");
    }

    void unprojectionUndoesTheLens() {
        const cv::Mat1f depth(480, 640, 0.7F);
        for (const Camera& camera :
             {Camera{600, 610, 320, 240}, Camera{600, 610, 320, 240, {}, {-0.2, 0.1, 0.003, -0.002, 0}},
              Camera{400, 400, 320, 240, {}, {0.05, -0.01, 0, 0}, true}}) {
            const cv::Mat3f points = camera.unproject(depth);
            for (cv::Point pixel; pixel.x < 640; pixel += cv::Point(13, 9)) {
                QCOMPARE_LT(cv::norm(camera.project(toEigen(points(pixel))) - cv::Point2d(pixel)), 0.1);
                QCOMPARE(points(pixel)[2], 0.7F);
            }
        }
    }

    void readsOnlyRigidPoses() {
        const Eigen::Isometry3d pose = readPose(saved("pose.txt", "0 1 0 0.1\n1 0 0 0.2\n0 0 -1 0.3\n0 0 0 1"));
        QVERIFY((pose * Eigen::Vector3d(1, 0, 1)).isApprox(Eigen::Vector3d(0.1, 1.2, -0.7)));
        QVERIFY(readPose(saved("pose.txt", "0 1 0 0\n1 0 0 0\n0 0 -1 0\n0.1 0.2 0.3 1")).isApprox(pose));
        VERIFY_CONTAINS(refusal([&] { readPose(saved("pose.txt", "1 0 0 0\n0 1 0 0\n0 0 -1 0")); }),
                        "not a rigid pose");
        VERIFY_CONTAINS(refusal([&] { readPose(saved("pose.txt", "1 0 0 0\n0 1 0 0\n0 0 1 700")); }), "in metres");
    }
};

QTEST_APPLESS_MAIN(CalibrationTest)
#include "calibration_test.moc"
