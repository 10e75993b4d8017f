#include "core/grasp/capture/cloud_picture.h"
#include "core/grasp/predict.h"
#include "core/grasp/study.h"
#include "core/grasp/world/physics.h"
#include "tests/grasp/support/scenes.h"
#include "tests/support/support.h"

#include <opencv2/imgcodecs.hpp>

using namespace kestrel;
using namespace kestrel::grasp;
using namespace kestrel::test;

class PredictTest : public QObject {
    Q_OBJECT

    Model model_ = trainedModel(300);
    Policy policy_ = loadPolicy(model_);

    Prediction at(const Capture& capture, std::optional<cv::Point> pixel,
                  const std::string& assignment = "predict.grasps=5") {
        Settings settings = model_.settings;
        settings.assign(assignment);
        std::vector<MaskEdit> edits;
        if (pixel) {
            edits.emplace_back().points.push_back(*pixel);
        }
        return predict(policy_, settings, capture, edits);
    }

private slots:
    void graspsLiftTheBlockInEitherFrame() {
        const Eigen::Isometry3d tableToWorld =
            Eigen::Translation3d(1, -2, 0.8) * Eigen::AngleAxisd(0.4, Eigen::Vector3d::UnitZ());
        for (int trial = 0; trial < 8; ++trial) {
            const Eigen::Vector3d size(0.11, 0.04, trial < 6 ? 0.035 : 0.15);
            const Scene scene =
                sceneOf({blockAt(0.05, -0.03, size, red, 0.7 * trial), blockAt(-0.1, 0.05, {0.07, 0.03, 0.03}, blue)});
            const Viewpoint view = viewpoint(0.1 * trial, trial);
            Capture capture = photograph(scene, view);
            capture.posed = trial % 2 == 1;
            capture.cameraToOutput = capture.posed ? tableToWorld * view.cameraToWorkspace : capture.cameraToOutput;

            const Prediction prediction =
                at(capture, trial % 3 == 0 ? std::nullopt : std::optional(pixelOf({0.05, -0.03, size.z()}, view)));
            QVERIFY2(!prediction.grasps.empty(), prediction.message.c_str());
            QCOMPARE(prediction.frame, capture.posed ? "world" : "camera");
            QVERIFY(std::ranges::is_sorted(prediction.grasps, std::greater(), &PredictedGrasp::q));
            const PredictedGrasp& best = prediction.grasps.front();
            const Eigen::Isometry3d toTable = view.cameraToWorkspace * capture.cameraToOutput.inverse();
            const Eigen::Vector3d axis = toTable.linear() * best.closingAxis;
            QCOMPARE_LT((toTable.linear() * best.approachAxis).z(), -0.999);
            QCOMPARE_LT(std::abs((toTable * best.position).z() - (size.z() - GripperSpec().graspDepth)), 0.002);
            QCOMPARE_LT(capture.color(best.pixel)[1], 60);
            QVERIFY(executeGrasp(scene, FreeGripper({}),
                                 {toTable * best.position, std::atan2(axis.y(), axis.x()), best.width})
                        .success());
        }
    }

    void graspsTheClickedOneOfTwoFlushBlocks() {
        const Capture capture = photograph(
            sceneOf({blockAt(0, 0, {0.05, 0.03, 0.03}), blockAt(0.07, 0, {0.09, 0.03, 0.03}, blue)}), viewpoint());
        const Eigen::Vector3d position = at(capture, pixelOf({0, 0, 0.03}, viewpoint())).grasps.at(0).position;
        QCOMPARE_LT(std::abs((viewpoint().cameraToWorkspace * position).x()), 0.02);
    }

    void saysWhyThereIsNoGrasp() {
        const auto why = [&](const Block& block, std::optional<Eigen::Vector3d> point,
                             const std::string& assignment = "predict.grasps=5") {
            const Prediction prediction =
                at(photograph(sceneOf({block}), viewpoint(0.3)),
                   point.transform([](const auto& p) { return pixelOf(p, viewpoint(0.3)); }), assignment);
            return prediction.grasps.empty() ? QString::fromStdString(prediction.message) : "(grasped)";
        };
        const Block small = blockAt(0, 0, {0.06, 0.03, 0.03}, blue);
        VERIFY_CONTAINS(why(blockAt(0, 0, {0.13, 0.11, 0.05}, red, 0.3), {{0, 0, 0.05}}), "No reliable grasp");
        VERIFY_CONTAINS(why(small, {{0.1, 0, 0}}), "nothing above the table");
        VERIFY_CONTAINS(why(small, {}), "no object of the target colour");
        VERIFY_CONTAINS(why(small, {}, "target.color=blue"), "(grasped)");
        VERIFY_CONTAINS(why(small, {{0, 0, 0.03}}, "predict.min_q=1"), "predict.min_q");
    }

    void saysWhenPointsAreTooSparse() {
        Viewpoint coarse = viewpoint(0.3);
        coarse.camera = {70, 70, 35.5, 26.5, {72, 54}};
        const Capture image = photograph(sceneOf({blockAt(0, 0, {0.13, 0.11, 0.05})}), coarse);
        const Capture cloud = pictureOf({image.points.reshape(3, 1), image.color.reshape(3, 1)}, {});
        for (const Capture& capture : {image, cloud}) {
            VERIFY_CONTAINS(QString::fromStdString(at(capture, {}).message), "mm apart, too sparse");
        }
        QVERIFY(!at(photograph(sceneOf({}), viewpoint()), {}).message.contains("sparse"));
    }

    void explainsBadInput() {
        Capture capture = photograph(sceneOf({blockAt(0, 0, {0.06, 0.03, 0.03})}), viewpoint());
        VERIFY_CONTAINS(refusal([&] { at(capture, {{640, 0}}); }), "outside the 640×480 image");
        VERIFY_CONTAINS(refusal([&] { at(capture, {}, "table_height=0"); }), "--pose");
        capture.posed = true;
        capture.cameraToOutput = viewpoint().cameraToWorkspace;
        QVERIFY(!at(capture, {}, "table_height=0").grasps.empty());
        VERIFY_CONTAINS(refusal([&] { at(capture, {{320, 240}}, "table_height=0.27"); }), "0 points were missing");
        VERIFY_CONTAINS(refusal([&] { at(capture, {}, "table_height=-1"); }), "too low");
    }

    void graspsRealObjectsThatFit_data() {
        QTest::addColumn<QString>("capture");
        QTest::addColumn<QPoint>("click");
        // The object's bounds in the picture.
        QTest::addColumn<QRect>("bounds");
        QTest::newRow("lying bottle") << "080-opaque" << QPoint(890, 520) << QRect(715, 410, 335, 220);
        QTest::newRow("left bottle") << "080-opaque" << QPoint(490, 360) << QRect(420, 200, 140, 280);
        QTest::newRow("middle bottle") << "080-opaque" << QPoint(668, 290) << QRect(615, 145, 110, 270);
        QTest::newRow("right bottle") << "080-opaque" << QPoint(955, 320) << QRect(880, 170, 150, 280);
        QTest::newRow("near flower") << "123-opaque" << QPoint(600, 400) << QRect(535, 335, 135, 125);
        QTest::newRow("middle flower") << "123-opaque" << QPoint(875, 240) << QRect(815, 180, 120, 115);
        QTest::newRow("far flower") << "123-opaque" << QPoint(1080, 280) << QRect(1015, 220, 130, 115);
        QTest::newRow("whisk") << "tote" << QPoint(395, 258) << QRect(360, 205, 65, 95);
        QTest::newRow("torch") << "tote" << QPoint(310, 315) << QRect(270, 295, 85, 42);
        QTest::newRow("can") << "full tote" << QPoint(240, 320) << QRect(185, 285, 135, 70);
        QTest::newRow("detergent") << "carpet" << QPoint(140, 240) << QRect(90, 133, 110, 160);
        QTest::newRow("bleach") << "carpet" << QPoint(435, 160) << QRect(400, 68, 100, 195);
    }
    void graspsRealObjectsThatFit() {
        REQUIRE_REAL_DATA();
        QFETCH(QString, capture);
        QFETCH(QPoint, click);
        QFETCH(QRect, bounds);
        const Prediction prediction = at(loadCapture(realCapture(capture.toStdString())), {{click.x(), click.y()}});
        QVERIFY2(!prediction.grasps.empty(), prediction.message.c_str());
        QVERIFY(bounds.contains(prediction.grasps.front().pixel.x, prediction.grasps.front().pixel.y));
    }

    void crossesLyingThings() {
        REQUIRE_REAL_DATA();
        const auto askew = [&](const std::string& name, cv::Point from, cv::Point to) {
            const Capture capture = loadCapture(realCapture(name));
            const Eigen::Vector3d along =
                capture.cameraToOutput.linear() * (pointNear(capture, to).value() - pointNear(capture, from).value());
            return std::abs(at(capture, (from + to) / 2).grasps.at(0).closingAxis.dot(along.normalized()));
        };
        const double mostSine = std::sin(25 * M_PI / 180);
        QCOMPARE_LT(askew("080-opaque", {820, 450}, {1000, 520}), mostSine);
        QCOMPARE_LT(askew("tote", {380, 228}, {408, 282}), mostSine);
        QCOMPARE_LT(askew("tote", {285, 311}, {338, 320}), mostSine);
    }

    void neverGraspsBesideATransparentObject() {
        REQUIRE_REAL_DATA();
        for (const std::string scene : {"080", "123"}) {
            const Capture capture = loadCapture(realCapture(scene + "-transparent"));
            const cv::Mat1b objects =
                cv::imread(dataFolder() / ("rgbd/cleargrasp/000000" + scene + "-mask.png"), cv::IMREAD_GRAYSCALE);
            std::vector<cv::Point> pixels;
            cv::findNonZero(objects, pixels);
            int messages = 0;
            for (std::size_t i = 0; i < 30; ++i) {
                const Prediction prediction = at(capture, pixels[(2 * i + 1) * pixels.size() / 60]);
                messages += prediction.message.empty() ? 0 : 1;
                QVERIFY(prediction.grasps.empty() ||
                        cv::hasNonZero(
                            objects(cv::Rect(prediction.grasps.front().pixel - cv::Point(4, 4), cv::Size(9, 9)))));
            }
            QCOMPARE_GT(messages, 0);
        }
    }

    void givesAMessageForWhatCannotBeGrasped_data() {
        QTest::addColumn<QString>("capture");
        QTest::addColumn<QPoint>("click");
        QTest::addColumn<QString>("message");
        QTest::newRow("clear lying bottle") << "080-transparent" << QPoint(890, 520) << "no usable depth";
        QTest::newRow("clear standing bottle") << "080-transparent" << QPoint(955, 320) << "no usable depth";
        QTest::newRow("wine glass") << "tote" << QPoint(275, 420) << "usable depth";
        QTest::newRow("black mesh") << "full tote" << QPoint(205, 170) << "no usable depth";
        QTest::newRow("wide case") << "080-opaque" << QPoint(270, 260) << "No reliable grasp";
        QTest::newRow("notebook") << "123-opaque" << QPoint(370, 480) << "No reliable grasp";
    }
    void givesAMessageForWhatCannotBeGrasped() {
        REQUIRE_REAL_DATA();
        QFETCH(QString, capture);
        QFETCH(QPoint, click);
        QFETCH(QString, message);
        const Prediction prediction = at(loadCapture(realCapture(capture.toStdString())), {{click.x(), click.y()}});
        QVERIFY(prediction.grasps.empty());
        VERIFY_CONTAINS(QString::fromStdString(prediction.message), message);
    }

    void doesNotTakeARedBinForTheTarget() {
        REQUIRE_REAL_DATA();
        for (const char* name : {"tote", "full tote"}) {
            QVERIFY2(at(loadCapture(realCapture(name)), {}).grasps.empty(), name);
        }
    }
};

QTEST_APPLESS_MAIN(PredictTest)
#include "predict_test.moc"
