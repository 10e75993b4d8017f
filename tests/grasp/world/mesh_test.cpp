#include "core/engine/random.h"
#include "core/grasp/world/basic_shapes.h"
#include "core/grasp/world/convex_hull.h"
#include "core/grasp/world/convex_parts.h"
#include "core/grasp/world/mesh.h"
#include "core/grasp/world/physics.h"
#include "core/grasp/world/simulation.h"
#include "core/io/file.h"
#include "tests/grasp/support/sample_files.h"
#include "tests/grasp/support/scenes.h"
#include "tests/support/support.h"

#include <mujoco/mujoco.h>

#include <format>

using namespace kestrel;
using namespace kestrel::grasp;
using namespace kestrel::test;

namespace {

constexpr double archVolume = (90 * 40 - 50 * 25) * 30e-9;

/// A ring of 60 mm across its middle line and 16 mm thick.
Mesh torus(int steps) {
    Mesh mesh;
    const auto at = [&](int i, int j) { return i % steps * steps + j % steps; };
    for (int i = 0; i < steps; ++i) {
        for (int j = 0; j < steps; ++j) {
            const double radius = 30 + 8 * std::cos(2 * M_PI * j / steps);
            mesh.vertices.emplace_back(Eigen::Vector3d(radius * std::cos(2 * M_PI * i / steps),
                                                       radius * std::sin(2 * M_PI * i / steps),
                                                       8 * std::sin(2 * M_PI * j / steps))
                                           .cast<float>());
            mesh.triangles.emplace_back(at(i, j), at(i + 1, j), at(i + 1, j + 1));
            mesh.triangles.emplace_back(at(i, j), at(i + 1, j + 1), at(i, j + 1));
        }
    }
    return mesh;
}

double massOf(const Block& block) {
    return Simulation(sceneOf({block})).model().body_mass[1];
}

} // namespace

class MeshTest : public QObject {
    Q_OBJECT

private slots:
    void readsAMeshHoweverItIsSaved_data() {
        QTest::addColumn<std::string>("name");
        QTest::addColumn<std::string>("bytes");
        const auto add = [](const std::string& name, const std::string& bytes) {
            QTest::newRow(name.c_str()) << name << bytes;
        };
        const Mesh arch = archMesh();
        add("polygons.obj", std::string(archObj));
        add("windows.OBJ", "\xEF\xBB\xBF" + QString::fromUtf8(archObj)
                                                .replace("f 1 2 3", "mtllib gone.mtl\no a\nf 1 2 \\\n3")
                                                .replace("f 5", "v 9e5 0 0 # unused\n\no b\ns off\nf\t5")
                                                .replace("\n", "\r\n")
                                                .toStdString());
        add("relative.obj", "v 1 2 3\n" + objOf(arch));
        add("ascii.stl", "\xEF\xBB\xBF" + asciiStlOf(arch));
        add("binary.STL", binaryStlOf(arch));
        for (const std::size_t step : {1, 3}) {
            Mesh flipped = arch;
            for (std::size_t i = 0; i < flipped.triangles.size(); i += step) {
                flipped.triangles[i].reverseInPlace();
            }
            add(std::format("flipped{}.stl", step), binaryStlOf(flipped));
        }
        Mesh askew = arch;
        for (Eigen::Vector3f& p : askew.vertices) {
            p = Eigen::AngleAxisf(0.7F, Eigen::Vector3f(1, 2, 3).normalized()) * p + Eigen::Vector3f(500, -900, 20);
        }
        add("askew.obj", objOf(askew));
    }

    void readsAMeshHoweverItIsSaved() {
        QFETCH(std::string, name);
        QFETCH(std::string, bytes);
        const Block arch = loadMesh(name, bytes);
        QCOMPARE_LT((arch.size - Eigen::Vector3d(0.09, 0.04, 0.03)).norm(), 2e-5);
        QCOMPARE_LT(std::abs(volumeOf(arch.shape->surface) * arch.size.prod() / archVolume - 1), 1e-4);
        QCOMPARE(arch.shape->parts.size(), 3U);
        QCOMPARE_LT(std::abs(partsVolume(arch) / archVolume - 1), 0.01);
        QCOMPARE_LT(std::abs(massOf(arch) / (600 * archVolume) - 1), 0.01);
    }

    void takesHolesAndOverlappingBodies() {
        Mesh open = archMesh();
        open.triangles.erase(open.triangles.begin() + 12, open.triangles.begin() + 14);
        QCOMPARE_LT(std::abs(partsVolume(loadMesh("open.obj", objOf(open))) / archVolume - 1), 0.02);

        Mesh shifted = archMesh();
        for (Eigen::Vector3f& p : shifted.vertices) {
            p.y() += 15;
        }
        const Block both = loadMesh("both.obj", objOf(archMesh()) + objOf(shifted));
        QCOMPARE_LT(std::abs(massOf(both) / (1.5 * 600 * archVolume) - 1), 0.02);
    }

    void aSliverAmongItsPartsStaysASolid() {
        const QString bent =
            QString::fromUtf8(archObj).replace("v 90 30 0\nv 90 30 40\nv 0 30 40", "v 70 0 25\nv 70 0 0\nv 90 0 0");
        QCOMPARE_GT(massOf(loadMesh("bent.obj", bent.toStdString())), 0);
    }

    void keepsTheHoleOfAFineRing() {
        Block ring = loadMesh("ring.stl", binaryStlOf(torus(120)));
        const double volume = 2 * M_PI * 30 * M_PI * 8 * 8 * 1e-9;
        QCOMPARE_LE(ring.shape->surface.triangles.size(), 10'000U);
        QCOMPARE_LT(std::abs(partsVolume(ring) / volume - 1), 0.08);
        QCOMPARE_LT(std::abs(massOf(ring) / (600 * volume) - 1), 0.05);
        ring.pose = Eigen::Translation3d(0, 0, 0.009);
        const Block ball{{0.03, 0.03, 0.03}, blue, Eigen::Isometry3d(Eigen::Translation3d(0, 0, 0.04)), sphereShape()};
        QCOMPARE_LT(settle(sceneOf({ring, ball})).blocks[1].pose.translation().z(), 0.0155);
    }

    void saysWhatIsWrongWithAMesh() {
        const auto refusalOf = [](const std::string& name, const std::string& bytes) {
            return refusal([&] { loadMesh(name, bytes); });
        };
        const std::string corners = "v 0 0 0\r\nv 50 0 0\r\nv 0 50 0\r\n";
        VERIFY_CONTAINS(refusalOf("a.obj", corners + "f 1 2 4"), "a.obj, line 4: the corner \"4\" is not one of the 3");
        VERIFY_CONTAINS(refusalOf("a.obj", corners + "f 1 2"), "line 4: a face needs");
        VERIFY_CONTAINS(refusalOf("a.obj", "\nv 0,5 1 2"), "line 2: \"0,5\" is not a coordinate");
        VERIFY_CONTAINS(refusalOf("a.obj", "v nan 1 2"), "not a coordinate");
        VERIFY_CONTAINS(refusalOf("a.obj", corners), "no faces");
        VERIFY_CONTAINS(refusalOf("a.obj", corners + "f 1 2 3"), "not a solid");
        VERIFY_CONTAINS(refusalOf("a.stl", ""), "no faces");
        VERIFY_CONTAINS(refusalOf("a.stl", binaryStlOf(archMesh()).substr(0, 600)),
                        "declares 28 triangles, but holds 10");
        const std::string ascii = asciiStlOf(archMesh());
        VERIFY_CONTAINS(refusalOf("a.stl", ascii.substr(0, ascii.rfind(" facet"))), "cut short");
        VERIFY_CONTAINS(refusalOf("a.obj", corners + "f" + std::string(mebibyte, ' ')),
                        "line 4: is longer than the limit");
        std::string many = corners;
        for (int i = 0; i <= 500'000; ++i) {
            many += "f 1 2 3\n";
        }
        VERIFY_CONTAINS(refusalOf("a.obj", many), "more than 500000 triangles");
    }

    void aHullHoldsItsPoints() {
        for (std::uint64_t index = 0; index < 50; ++index) {
            Random random(1, "points", index);
            std::vector<Eigen::Vector3f> points(60);
            // On a coarse lattice many points are in line, in a plane or the same.
            std::ranges::generate(points, [&] {
                return Eigen::Vector3f::NullaryExpr([&] { return static_cast<float>(random.below(5)) / 4 - 0.5F; })
                    .eval();
            });
            const Mesh hull = convexHull(points);
            QCOMPARE(hull.triangles.size(), 2 * hull.vertices.size() - 4);
            for (const Eigen::Vector3i& t : hull.triangles) {
                const auto face =
                    Eigen::Hyperplane<float, 3>::Through(hull.vertices[t[2]], hull.vertices[t[1]], hull.vertices[t[0]]);
                QVERIFY(std::ranges::all_of(points, [&](const auto& p) { return face.signedDistance(p) < 0.003F; }));
            }
        }
    }

    void cuttingStopsWhenAsked() {
        Mesh ring = torus(20);
        fitToUnitCube(ring);
        std::stop_source source;
        source.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, convexParts(ring, {source.get_token()}));
    }
};

QTEST_APPLESS_MAIN(MeshTest)
#include "mesh_test.moc"
