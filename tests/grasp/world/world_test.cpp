#include "core/grasp/capture/color_mask.h"
#include "core/grasp/world/palette.h"
#include "core/grasp/world/physics.h"
#include "core/grasp/world/scene_generator.h"
#include "core/grasp/world/sensor.h"
#include "core/grasp/world/simulation.h"
#include "tests/grasp/support/scenes.h"
#include "tests/support/support.h"

#include <mujoco/mujoco.h>
#include <opencv2/core.hpp>

using namespace kestrel;
using namespace kestrel::grasp;
using namespace kestrel::test;

namespace {

Outcome graspCenter(const Scene& scene, double angle = M_PI / 2, const GripperSpec& gripper = {}) {
    return executeGrasp(scene, FreeGripper(gripper), {{0, 0, 0.005}, angle, gripper.opening});
}

} // namespace

class WorldTest : public QObject {
    Q_OBJECT

    Eigen::Vector3d size_{0.09, 0.03, 0.03};

private slots:
    void liftsABlockAcrossItsNarrowAxis() {
        const Outcome outcome = graspCenter(sceneOf({blockAt(0, 0.01, size_)}));
        QVERIFY(outcome.success() && outcome.tookTarget());
        QCOMPARE_GT(outcome.motion.frames.back().front().translation().z(), 0.115F);
    }

    void holdsByFrictionAlone() {
        const Scene scene = sceneOf({blockAt(0, 0, {0.16, 0.06, 0.05})});
        // The block weighs 2.8 N, and two pads hold up to 2 × friction × force.
        QVERIFY(graspCenter(scene, M_PI / 2, {.friction = 0.8, .force = 4}).success());
        QVERIFY(!graspCenter(scene, M_PI / 2, {.friction = 0.2, .force = 4}).success());
    }

    void failsWhenAFingerLandsOnSomething() {
        const Outcome lengthwise = graspCenter(sceneOf({blockAt(0, 0, {0.11, 0.03, 0.03})}), 0);
        QVERIFY(lengthwise.carried.empty());
        QVERIFY(!graspCenter(sceneOf({blockAt(0, 0, size_), blockAt(0, 0.048, {0.09, 0.04, 0.04}, blue)})).success());
        QVERIFY(graspCenter(sceneOf({blockAt(0, 0, {0.11, 0.03, 0.03})}), 0, {.opening = 0.14}).success());
    }

    void onlyTheTargetAloneIsASuccess() {
        const Outcome both = graspCenter(sceneOf({blockAt(0, -0.016, size_), blockAt(0, 0.016, size_, blue)}));
        QVERIFY(both.carried.size() == 2 && !both.lifted);
        const Outcome wrong = graspCenter(sceneOf({blockAt(0.15, 0, size_), blockAt(0, 0, size_, blue)}));
        QVERIFY(wrong.lifted == 1U && !wrong.success());
        QCOMPARE(wrong.after().blocks.size(), 1U);
    }

    void dropsBlocksOfTheGivenSizesToRest() {
        for (std::uint64_t index = 0; index < 20; ++index) {
            Random random(1, "scene", index);
            const Scene scene = drawScene({}, random);
            const Scene later = settle(scene);
            QCOMPARE(scene.blocks.size(), 5U);
            const auto likeTarget = [&](Color other) { return looksLike(scene.blocks.front().color, other); };
            QVERIFY(!likeTarget(scene.tableColor) &&
                    std::ranges::count_if(scene.blocks, likeTarget, &Block::color) == 1);
            for (std::size_t i = 0; i < 5; ++i) {
                const Block& block = scene.blocks[i];
                QVERIFY((block.size.array() >= Eigen::Array3d(0.05, 0.024, 0.024)).all() &&
                        (block.size.array() <= Eigen::Array3d(0.09, 0.04, 0.04)).all());
                QCOMPARE_LT((later.blocks[i].pose.translation() - block.pose.translation()).norm(), 0.003);
                for (unsigned corner = 0; corner < 8; ++corner) {
                    QCOMPARE_GT(block.corner(corner).z(), -0.001);
                }
            }
        }
    }

    void aTargetOfAnyColourIsMasked() {
        const std::vector<Color> colors{green,           blue,          {235, 210, 40},  {240, 130, 25},
                                        {140, 55, 190},  {120, 75, 40}, {255, 170, 190}, {255, 255, 255},
                                        {128, 128, 128}, {30, 30, 30},  {0, 0, 0}};
        for (const Color color : colors) {
            for (std::uint64_t index = 0; index < 8; ++index) {
                Random random(1, "colour", index);
                const Scene scene = drawScene(
                    {.objects = {.shapes = {BasicShape::Block, BasicShape::Sphere}}, .targetColor = color}, random);
                const Viewpoint view = drawViewpoint({}, random);
                const cv::Mat1b mask = maskByColor(sense(scene, view, {}, random).color, color);
                Scene painted = scene;
                painted.tableColor = blue;
                for (Block& block : painted.blocks) {
                    block.color = &block == painted.blocks.data() ? red : blue;
                }
                const cv::Mat1b truth = maskByColor(castRays(painted, view).color, red);
                QVERIFY2(cv::countNonZero(mask != truth) <= 0.03 * cv::countNonZero(truth), toYaml(color).c_str());
            }
        }
    }

    void aBlackTargetMayLieOnAGreyTable() {
        Random random(1, "table");
        const Color black{10, 10, 10};
        const Color table = drawColor({black}, {0, 0.15}, random);
        QVERIFY(colorAngle(table, black) < colorTolerance && !looksLike(black, table));
        QVERIFY(!looksLike({128, 128, 128}, drawColor({{128, 128, 128}}, {0, 0.15}, random)));
    }

    void unstablePhysicsIsNamed() {
        for (const auto& [values, cause] : {std::pair(&mjData::qpos, "a position"),
                                            {&mjData::qvel, "a velocity"},
                                            {&mjData::ctrl, "a motor's command"}}) {
            const auto manoeuvre =
                FreeGripper(GripperSpec{}).plan({.position = {0, 0, 0.005}, .width = 0.085}, {0.1, 0.15});
            Simulation world(sceneOf({blockAt(0, 0, size_)}), [&](mjSpec& spec) { manoeuvre->addTo(spec); });
            (world.data().*values)[0] = NAN;
            try {
                world.step();
                QFAIL(cause);
            } catch (const std::runtime_error& error) {
                VERIFY_CONTAINS(error.what(), QString("became unstable: ") + cause);
            }
        }
    }

    void aFlungBlockIsNotLifted() {
        // Deep inside the table, which throws it high into the air.
        const Outcome outcome = graspCenter(sceneOf({blockAt(0.2, 0, size_, red, 0, -1)}));
        QVERIFY(outcome.tookTarget() && !outcome.success());
    }

    void theSensorHasTheFaultsAskedOfIt() {
        const auto depthOf = [](const Scene& scene, const SensorSpec& spec) {
            Random random(1, "noise");
            cv::Mat1f depth;
            cv::extractChannel(sense(scene, viewpoint(0), spec, random).points, depth, 2);
            return depth;
        };
        const cv::Mat1f bare = depthOf(sceneOf({}), {.noise = {0.002, 0.002}, .holes = {0.1, 0.1}});
        cv::Scalar mean;
        cv::Scalar deviation;
        cv::meanStdDev(bare, mean, deviation, bare > 0);
        QCOMPARE_LT(std::abs(mean[0] - 0.7), 2e-4);
        QCOMPARE_LT(std::abs(deviation[0] - 0.002), 3e-4);
        QCOMPARE_LT(std::abs(cv::countNonZero(bare > 0) / (640.0 * 480) - 0.9), 0.03);

        const cv::Mat1f shadowed = depthOf(sceneOf({blockAt(0, 0, {0.04, 0.04, 0.2})}), {.holes = {0, 0}});
        QVERIFY(std::isnan(shadowed(240, 320 - 32)) && !std::isnan(shadowed(240, 320 + 32)));
    }
};

QTEST_APPLESS_MAIN(WorldTest)
#include "world_test.moc"
