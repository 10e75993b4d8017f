#include "core/grasp/capture/color_mask.h"
#include "core/grasp/state/footprint.h"
#include "tests/grasp/support/scenes.h"
#include "tests/support/support.h"

#include <opencv2/core.hpp>

using namespace kestrel;
using namespace kestrel::grasp;
using namespace kestrel::test;

namespace {

Observation seen(const Scene& scene, double tilt) {
    const Capture capture = photograph(scene, viewpoint(tilt));
    return observe(capture, viewpoint(tilt).cameraToWorkspace, maskByColor(capture.color, red));
}

} // namespace

class HeightMapTest : public QObject {
    Q_OBJECT

private slots:
    void showsABlockWhereItIs() {
        for (const double tilt : {0.0, 0.5, 0.9}) {
            const HeightMap map = seen(sceneOf({blockAt(0.1, -0.06, {0.08, 0.03, 0.04}, red, M_PI / 6)}), tilt).map;
            const Footprint footprint = footprintOf(map);
            QCOMPARE_LT(std::abs(map.height(cellAt(0.1, -0.06)) - 0.04), 1e-4);
            QCOMPARE_LT(std::abs(map.height(cellAt(-0.1, 0))), 1e-4);
            QCOMPARE_LT((cellCenter(footprint.center) - Eigen::Vector2d(0.1, -0.06)).norm(), 0.003);
            QCOMPARE_LT(std::abs(std::ssize(footprint.cells) - 600), 90);
            QCOMPARE(footprint.narrowRotation(12), 4);
        }
    }

    void whatWasNotSeenHasNoHeightAndNoGrasp() {
        const Observation observation = seen(sceneOf({blockAt(0, 0, {0.08, 0.03, 0.1})}), 0.8);
        const cv::Point behind = cellAt(0, 0.06);
        QVERIFY(std::isnan(observation.map.height(behind)));
        QVERIFY(!graspAt(observation.map, {behind, 0}, 12, {}));
        const PointCloud& cloud = observation.cloud;
        QCOMPARE(cloud.points.rows() + cloud.missing + cloud.outside + cloud.tooLow, 640 * 480);
    }

    void tipsGoBelowTheSurfaceAndClearTheTable() {
        const HeightMap map =
            seen(sceneOf({blockAt(0, 0, {0.04, 0.04, 0.1}), blockAt(0.1, 0, {0.04, 0.04, 0.01})}), 0).map;
        QCOMPARE_LT(std::abs(tipHeight(map.height, cellAt(0, 0), {.graspDepth = 0.03}) - 0.07), 1e-4);
        QCOMPARE(tipHeight(map.height, cellAt(0.1, 0), {}), 0.003F);
    }

    void knowsWhatFitsTheGripper() {
        const auto fit = [](const Scene& scene, double x, double angle) {
            return fitOf(seen(scene, 0).map, {{x, 0, 0.005}, angle, 0.085}, {});
        };
        const Block bar = blockAt(0, 0, {0.12, 0.03, 0.03});
        QVERIFY(fit(sceneOf({bar}), 0, M_PI / 2).fits);
        QCOMPARE(fit(sceneOf({bar}), 0, M_PI / 2).blocked, 0.0);
        QVERIFY(!fit(sceneOf({bar}), 0, 0).fits);
        QCOMPARE_GT(fit(sceneOf({bar, blockAt(0, 0.05, {0.05, 0.03, 0.03}, blue)}), 0, M_PI / 2).blocked, 0.9);
        const Block diamond = blockAt(0, 0, {0.12, 0.12, 0.03}, red, M_PI / 4);
        QVERIFY(!fit(sceneOf({diamond}), 0.065, M_PI / 2).fits);
    }
};

QTEST_APPLESS_MAIN(HeightMapTest)
#include "height_map_test.moc"
