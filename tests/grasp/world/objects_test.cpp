#include "core/grasp/world/basic_shapes.h"
#include "core/grasp/world/mesh.h"
#include "core/grasp/world/mesh_objects.h"
#include "core/grasp/world/physics.h"
#include "core/grasp/world/scene_generator.h"
#include "core/grasp/world/sensor.h"
#include "core/grasp/world/simulation.h"
#include "core/io/file.h"
#include "tests/grasp/support/sample_files.h"
#include "tests/grasp/support/scenes.h"
#include "tests/support/support.h"

#include <mujoco/mujoco.h>
#include <opencv2/core.hpp>

#include <set>

using namespace kestrel;
using namespace kestrel::grasp;
using namespace kestrel::test;

namespace {

ObjectSpec objectsWith(const Names& assignments) {
    static const auto specs = describeObjectSettings();
    Settings settings(specs);
    for (const std::string& assignment : assignments) {
        settings.assign(assignment);
    }
    return objectsOf(settings);
}

ObjectSpec objectsCalled(const QString& kind) {
    return kind == "arch" ? ObjectSpec{.shapes = {}, .meshes = {loadMesh("arch.obj", archObj)}}
                          : objectsWith({"scene.shapes=" + kind.toStdString()});
}

void addKinds() {
    QTest::addColumn<QString>("kind");
    for (const char* kind : {"cylinder", "prism", "sphere", "arch"}) {
        QTest::newRow(kind) << kind;
    }
}

/// Of the pixels where the camera or MuJoCo's own rays meet an object, the share where they differ by `tolerance`.
double disagreement(const Scene& scene, double tolerance) {
    const Viewpoint view = viewpoint(0.6, 1);
    const cv::Mat1f depth = castRays(scene, view).depth;
    const cv::Mat1f table = castRays(sceneOf({}), view).depth;
    const Simulation world(scene);
    const Eigen::Vector3d eye = view.cameraToWorkspace.translation();
    double met = 0;
    double wrong = 0;
    for (int row = 100; row < 380; row += 3) {
        for (int column = 160; column < 480; column += 3) {
            const Eigen::Vector3d ray =
                view.cameraToWorkspace.linear() *
                Eigen::Vector3d((column - view.camera.cx) / view.camera.fx, (row - view.camera.cy) / view.camera.fy, 1);
            int geom = 0;
            const double truth =
                mj_ray(&world.model(), &world.data(), eye.data(), ray.data(), nullptr, true, -1, &geom, nullptr);
            if (world.model().geom_bodyid[geom] > 0 || depth(row, column) < table(row, column)) {
                ++met;
                wrong += std::abs(truth - depth(row, column)) > tolerance ? 1 : 0;
            }
        }
    }
    return wrong / met;
}

} // namespace

class ObjectsTest : public QObject {
    Q_OBJECT

private slots:
    void plainBlocksKeepTheirDrawsAndBytes() {
        for (const ObjectSpec& spec : {objectsWith({}), objectsWith({"scene.shapes=Block"})}) {
            Random random(1, "object");
            Random same = random;
            const Block block = drawObject(spec, random);
            QVERIFY(block.size ==
                    Eigen::Vector3d({same.uniform(0.05, 0.09), same.uniform(0.024, 0.04), same.uniform(0.024, 0.04)}));
            QCOMPARE(random.bits(), same.bits());
            ArchiveWriter out;
            saveObject(block, spec, out);
            QCOMPARE(std::move(out).take().size(), 8 + 3 * 8 + 8 + 16 * 8 + 3U);
        }
    }

    void settingsChooseTheObjects() {
        const Scratch scratch;
        std::filesystem::create_directories(scratch / "parts/old");
        writeAtomically(scratch / "parts/old/Arch.OBJ", archObj);
        writeAtomically(scratch / "parts/._Arch.OBJ", "litter");
        writeAtomically(scratch / "parts/LICENSE", "free");
        const std::string meshes = "scene.meshes=" + toYaml(Paths{scratch / "parts"});
        const ObjectSpec alone = objectsWith({meshes, "scene.mesh_scale=0.001"});
        QVERIFY(alone.shapes.empty() && alone.meshes.size() == 1);

        const ObjectSpec all =
            objectsWith({meshes, "scene.mesh_scale=0.001", "scene.shapes=[block, CYLINDER, prism, Sphere]"});
        QVERIFY(all.meshes.front().shape == alone.meshes.front().shape);
        std::set<const Shape*> drawn;
        Random random(1, "objects");
        for (int i = 0; i < 100; ++i) {
            const Block block = drawObject(all, random);
            ArchiveWriter out;
            saveObject(block, all, out);
            const std::string bytes = std::move(out).take();
            ArchiveReader in(bytes, "bytes");
            const Block loaded = loadObject(all, in);
            QVERIFY(loaded.shape == block.shape && loaded.size == block.size);
            drawn.insert(block.shape.get());
        }
        QCOMPARE(drawn.size(), 7U);

        VERIFY_CONTAINS(refusal([] { objectsWith({"scene.shapes=cone"}); }),
                        "block, cylinder, prism, sphere, not 'cone'");
        VERIFY_CONTAINS(refusal([&] { objectsWith({meshes}); }), "Arch.OBJ: it measures 90 × 30 × 40 m");
        VERIFY_CONTAINS(refusal([&] { objectsWith({meshes}); }),
                        "scene.mesh_scale from 1 to 0.001 if the file is in millimetres");
        VERIFY_CONTAINS(refusal([&] { loadMeshObjects({scratch / "parts/LICENSE"}, 1); }), ".obj or .stl");
        std::filesystem::remove_all(scratch / "parts/old");
        VERIFY_CONTAINS(refusal([&] { objectsWith({meshes}); }), "has no .obj or .stl files");
        VERIFY_CONTAINS(refusal([&] { loadMeshObjects({scratch / "parts/old"}, 1); }), "no such file or folder");
    }

    void theCameraSeesWhatThePhysicsTouches_data() { addKinds(); }
    void theCameraSeesWhatThePhysicsTouches() {
        QFETCH(QString, kind);
        Random random(1, "scene");
        // Rays may pass through the cuts between a mesh's parts.
        QCOMPARE_LT(disagreement(drawScene({.objects = objectsCalled(kind)}, random), kind == "arch" ? 1e-3 : 1e-5),
                    kind == "arch" ? 0.02 : 0.002);
    }

    void aFacetedBoxLooksLikeABox() {
        Random random(1, "scene");
        Scene scene = drawScene({}, random);
        const Viewpoint view = drawViewpoint({}, random);
        const Rendering boxes = castRays(scene, view);
        for (Block& block : scene.blocks) {
            block.shape = prismShape(4);
        }
        const Rendering prisms = castRays(scene, view);
        QCOMPARE_LT(cv::countNonZero(cv::abs(boxes.depth - prisms.depth) > 1e-5), 3);
        QCOMPARE_LT(cv::countNonZero(cv::Mat(boxes.color != prisms.color).reshape(1)), 30);
    }

    void objectsRestNearWhereTheyFell_data() { addKinds(); }
    void objectsRestNearWhereTheyFell() {
        QFETCH(QString, kind);
        const SceneSpec spec{.objects = objectsCalled(kind)};
        int shifted = 0;
        for (std::uint64_t index = 0; index < 10; ++index) {
            Random random(1, "scene", index);
            const Scene scene = drawScene(spec, random);
            Simulation later(scene);
            for (int step = 0; step < Simulation::stepsIn(1); ++step) {
                later.step();
            }
            for (std::size_t i = 0; i < scene.blocks.size(); ++i) {
                const Block& block = scene.blocks[i];
                QCOMPARE_LT(block.pose.translation().cwiseAbs().maxCoeff(), 0.224);
                shifted += (later.pose(i).translation() - block.pose.translation()).norm() > 0.003 ? 1 : 0;
                for (const Eigen::Vector3f& p : block.shape->surface.vertices) {
                    QCOMPARE_GT((block.pose * p.cast<double>().cwiseProduct(block.size)).z(), -0.001);
                }
            }
        }
        // One that is barely balanced on another may still slip off, and move that too.
        QCOMPARE_LE(shifted, 2);
    }

    void aSensibleGraspLiftsAndOneBesideItDoesNot_data() { addKinds(); }
    void aSensibleGraspLiftsAndOneBesideItDoesNot() {
        QFETCH(QString, kind);
        const ObjectSpec spec = objectsCalled(kind);
        for (std::uint64_t index = 0; index < 6; ++index) {
            Random random(1, "object", index);
            Block block = drawObject(spec, random);
            block.pose = Eigen::Translation3d(0, 0, block.size.z() / 2);
            const auto lifts = [&](double x) {
                return executeGrasp(sceneOf({block}), FreeGripper(GripperSpec{}),
                                    {{x, 0, std::max(0.003, block.size.z() - 0.04)}, M_PI / 2, 0.085})
                    .success();
            };
            QVERIFY(lifts(0));
            QVERIFY(!lifts(block.size.x() / 2 + 0.015));
        }
    }

    void theToyBlocksKeepTheirForm() {
        REQUIRE_REAL_DATA();
        const std::vector<Block> blocks = loadMeshObjects({dataFolder() / "blocks"}, 1);
        QCOMPARE(blocks.size(), 8U);
        for (Block block : blocks) {
            QCOMPARE_LT(std::abs(partsVolume(block) / (volumeOf(block.shape->surface) * block.size.prod()) - 1), 0.04);
            block.pose = Eigen::Translation3d(0, 0, 0.08) * Eigen::AngleAxisd(2, Eigen::Vector3d(1, 2, 3).normalized());
            QCOMPARE_LT(disagreement(sceneOf({block}), 0.004), 0.05);
        }
    }
};

QTEST_APPLESS_MAIN(ObjectsTest)
#include "objects_test.moc"
