#include "core/engine/random.h"
#include "core/grasp/capture/click_mask.h"
#include "core/grasp/capture/color_mask.h"
#include "core/grasp/world/sensor.h"
#include "tests/grasp/support/scenes.h"
#include "tests/support/support.h"

#include <opencv2/core.hpp>

using namespace kestrel;
using namespace kestrel::grasp;
using namespace kestrel::test;

namespace {

MaskEdit click(const Eigen::Vector3d& point, MaskEdit::Kind kind = MaskEdit::Kind::Include) {
    return {kind, {pixelOf(point, viewpoint())}};
}

/// The overlap, as intersection over union, of the mask with the first `count` blocks.
double overlap(const Scene& scene, std::size_t count, const std::vector<MaskEdit>& edits) {
    Random noise(1, "noise");
    const Capture capture = sense(scene, viewpoint(), {.noise = {0.001, 0.001}, .holes = {0, 0}}, noise);
    const Eigen::Vector3d around = pointNear(capture, edits.front().points.front()).value();
    const cv::Mat1b mask = maskFromClicks(capture, findTable(capture, around), around, edits);
    Scene painted = scene;
    for (std::size_t i = 0; i < scene.blocks.size(); ++i) {
        painted.blocks[i].color = i < count ? red : blue;
    }
    const cv::Mat1b truth = maskByColor(castRays(painted, viewpoint()).color, red);
    return static_cast<double>(cv::countNonZero(mask & truth)) / cv::countNonZero(mask | truth);
}

} // namespace

class ClickMaskTest : public QObject {
    Q_OBJECT

private slots:
    void findsTheTableAndNotTheWall() {
        const Block wall = blockAt(0, 0.13, {2, 0.1, 0.5}, green);
        for (const double azimuth : {0.0, 0.9, -0.9}) {
            for (const double tilt : {0.6, 1.1}) {
                const Viewpoint view = viewpoint(tilt, azimuth);
                const Eigen::Isometry3d toCamera = view.cameraToWorkspace.inverse();
                const Table table = findTable(photograph(sceneOf({blockAt(0, 0, {0.05, 0.05, 0.15}), wall}), view),
                                              toCamera * Eigen::Vector3d(0, 0, 0.15));
                QCOMPARE_GT(table.plane.up.dot(toCamera.linear().col(2)), 0.9995);
                QCOMPARE_LT(std::abs(table.plane.heightOf(toCamera.translation())), 0.002);
            }
        }
    }

    void findsTheTableOfAnUpturnedCamera() {
        Viewpoint view = viewpoint();
        view.cameraToWorkspace.rotate(Eigen::AngleAxisd(3, Eigen::Vector3d::UnitZ()));
        const Eigen::Vector3d top = view.cameraToWorkspace.inverse() * Eigen::Vector3d(0, 0, 0.05);
        QCOMPARE_LT(
            std::abs(findTable(photograph(sceneOf({blockAt(0, 0, {0.15, 0.1, 0.05})}), view), top).plane.heightOf(top) -
                     0.05),
            0.002);
    }

    void findsTheTableOfATurnedCameraBeforeAWall() {
        const Scene scene = sceneOf({blockAt(0, 0, {0.03, 0.03, 0.1}), blockAt(0, 0.2, {2, 0.1, 0.5}, green)});
        for (const double roll : {1.57, 3.14}) {
            Viewpoint view = viewpoint(0.9);
            view.cameraToWorkspace.rotate(Eigen::AngleAxisd(roll, Eigen::Vector3d::UnitZ()));
            const Eigen::Isometry3d toCamera = view.cameraToWorkspace.inverse();
            const Table table = findTable(photograph(scene, view), toCamera * Eigen::Vector3d(0, 0, 0.1));
            QCOMPARE_GT(table.plane.up.dot(toCamera.linear().col(2)), 0.999);
        }
    }

    void takesAManyColouredObjectWhole() {
        const Eigen::Vector3d slice(0.03, 0.04, 0.04);
        QCOMPARE_GT(
            overlap(sceneOf({blockAt(-0.03, 0, slice, green), blockAt(0, 0, slice), blockAt(0.03, 0, slice, blue)}), 3,
                    {click({0, 0, 0.04})}),
            0.8);
    }

    void takesABottleWithItsCap() {
        const Scene scene =
            sceneOf({blockAt(0, 0, {0.06, 0.06, 0.1}), blockAt(0, 0, {0.025, 0.025, 0.03}, blue, 0, 0.1)});
        QCOMPARE_GT(overlap(scene, 2, {click({0, -0.03, 0.05})}), 0.85);
        QCOMPARE_GT(overlap(scene, 2, {click({0, 0, 0.13})}), 0.85);
    }

    void leavesATouchingObjectOut_data() {
        QTest::addColumn<double>("height");
        QTest::addColumn<bool>("sameColor");
        QTest::newRow("level with it") << 0.03 << false;
        QTest::newRow("higher") << 0.05 << false;
        QTest::newRow("higher, of its colour") << 0.055 << true;
    }
    void leavesATouchingObjectOut() {
        QFETCH(double, height);
        QFETCH(bool, sameColor);
        const Scene scene = sceneOf(
            {blockAt(0, 0, {0.08, 0.03, 0.03}), blockAt(0.02, 0.055, {0.03, 0.08, height}, sameColor ? red : blue)});
        QCOMPARE_GT(overlap(scene, 1, {click({-0.01, 0, 0.03})}), 0.75);
    }

    void canBeCorrected() {
        const Eigen::Vector3d size(0.08, 0.03, 0.03);
        const Scene flush = sceneOf({blockAt(0, 0, size), blockAt(0, 0.03, size, blue)});
        QCOMPARE_GT(overlap(flush, 1, {click({0, 0, 0.03}), click({0.02, 0.03, 0.03}, MaskEdit::Kind::Exclude)}), 0.75);
        const Scene apart = sceneOf({blockAt(0, 0, size), blockAt(0, 0.08, size, blue)});
        QCOMPARE_GT(overlap(apart, 2, {click({0, 0, 0.03}), click({0, 0.08, 0.03})}), 0.75);
        MaskEdit eraser = click({0, 0, 0.03}, MaskEdit::Kind::Erase);
        eraser.radius = 80;
        QCOMPARE(overlap(apart, 1, {click({0, 0, 0.03}), eraser}), 0.0);
    }
};

QTEST_APPLESS_MAIN(ClickMaskTest)
#include "click_mask_test.moc"
