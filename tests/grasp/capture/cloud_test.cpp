#include "core/engine/random.h"
#include "core/grasp/capture/cloud_picture.h"
#include "core/grasp/capture/reprojection.h"
#include "core/io/file.h"
#include "tests/grasp/support/scenes.h"
#include "tests/support/support.h"

#include <opencv2/core.hpp>

using namespace kestrel;
using namespace kestrel::grasp;
using namespace kestrel::test;

namespace {

template <class... Numbers>
QByteArray bytesOf(Numbers... numbers) {
    return (QByteArray(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

QByteArray pcdHeader(const char* data, const char* width = "2") {
    return QByteArray(
               "# .PCD v0.7\nVERSION .7\nFIELDS x y z _ rgb\nSIZE 4 4 4 1 4\nTYPE F F F U F\nCOUNT 1 1 1 2 1\nWIDTH ") +
           width + "\nHEIGHT 1\nDATA " + data + "\n";
}

QByteArray plyHeader(const char* format) {
    return QByteArray("ply\nformat ") + format +
           " 1.0\ncomment x\nelement vertex 2\nproperty double x\nproperty float y\nproperty short z\n"
           "property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 0\nproperty list uchar int "
           "vertex_indices\nend_header\n";
}

/// Each holds the point (0.5, 2, -3) in the colour (16, 32, 48), then a missing one.
QList<std::pair<QString, QByteArray>> sampleFiles() {
    const std::int16_t padding = 0;
    const QByteArray byField = bytesOf(0.5F, unmeasured, 2.0F, 0.0F, -3.0F, 0.0F, padding, padding, 0x102030, 0);
    const QByteArray literals = char{31} + byField.left(32) + char{3} + byField.mid(32);
    return {{"text.pcd", pcdHeader("ascii") + "0.5 2 -3 0 0 1056816\nnan nan nan 0 0 0\n"},
            {"float colour.pcd",
             pcdHeader("ascii").replace("\n", "\r\n") + "0.5\t2 -3 0 0 1.48091464e-39\r\n\r\n0 0 0 0 0 0"},
            {"binary.pcd",
             pcdHeader("binary") + bytesOf(0.5F, 2.0F, -3.0F, padding, 0x102030, unmeasured, 0.0F, 0.0F, padding, 0)},
            {"compressed.pcd", pcdHeader("binary_compressed") + bytesOf(38, 36) + literals},
            {"text.ply", plyHeader("ascii") + "0.5 2 -3 16 32 48\n0 0 0 0 0 0\n"},
            {"little.ply", plyHeader("binary_little_endian") + bytesOf(0.5, 2.0F, std::int16_t{-3}) + "\x10\x20\x30" +
                               QByteArray(17, 0)},
            {"big.ply", plyHeader("binary_big_endian") + QByteArray::fromHex("3fe0000000000000 40000000 fffd 102030") +
                            QByteArray(17, 0)}};
}

} // namespace

class CloudTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    Capture photograph_ = photograph(
        sceneOf({blockAt(0, 0, {0.08, 0.04, 0.06}), blockAt(0.12, 0.05, {0.05, 0.09, 0.1}, blue)}), viewpoint());

    StoredCloud read(const QString& name, const QByteArray& bytes) {
        const auto file = scratch_ / name.toStdString();
        writeAtomically(file, bytes.toStdString());
        return name.endsWith("pcd") ? readPcd(file) : readPly(file);
    }

private slots:
    void readsEveryEncoding() {
        for (const auto& [name, bytes] : sampleFiles()) {
            const StoredCloud cloud = read(name, bytes);
            QVERIFY2(cloud.points(0, 0) == cv::Vec3f(0.5, 2, -3) && cloud.color(0, 0) == cv::Vec3b(16, 32, 48),
                     qPrintable(name));
            QVERIFY2(cloud.points.total() == 2 && std::isnan(cloud.points(0, 1)[2]), qPrintable(name));
        }
    }

    void saysWhatIsWrong() {
        VERIFY_CONTAINS(refusal([&] { read("a.pcd", pcdHeader("binary", "40000000")); }), "cut short");
        VERIFY_CONTAINS(refusal([&] { read("a.pcd", pcdHeader("ascii", "99999999999")); }), "limit of 50 million");
        VERIFY_CONTAINS(refusal([&] { read("a.pcd", pcdHeader("ascii") + "1 2 3 0 0 0\n1,5 2 3 0 0 0"); }),
                        "a.pcd, line 11: '1,5' is not a number");
        VERIFY_CONTAINS(refusal([&] { read("a.ply", "solid cube"); }), "begins with the word 'ply'");
    }

    void readsOrRefusesAnyDamage() {
        Random random(1, "damage");
        int refused = 0;
        for (int trial = 0; trial < 700; ++trial) {
            auto [name, bytes] = sampleFiles()[trial % 7];
            bytes[static_cast<qsizetype>(random.below(bytes.size()))] = "0189 \n-x\xff"[random.below(9)];
            bytes.chop(random.chance(0.3) ? static_cast<qsizetype>(random.below(30)) : 0);
            refused += refusal([&] { read(name, bytes); }).contains(name) ? 1 : 0;
        }
        QCOMPARE_GT(refused, 350);
    }

    void anImagesPointsKeepTheirPixelsInAnyFrame() {
        for (const Eigen::Isometry3d& frame : {Eigen::Isometry3d::Identity(), viewpoint().cameraToWorkspace}) {
            for (const int rows : {480, 1}) {
                const Capture capture = pictureOf(
                    {transformed(photograph_.points, frame).reshape(3, rows), photograph_.color.reshape(3, rows)}, {});
                QVERIFY(!capture.drawn && capture.color.size() == cv::Size(640, 480));
                QCOMPARE_LT(std::abs(capture.camera.fx - 600) + std::abs(capture.camera.cy - 239.5), 0.5);
                QVERIFY(capture.cameraToOutput.isApprox(frame, 1e-3));
            }
        }
    }

    void anUnorderedCloudIsSeenFromItsOpenSide() {
        const cv::Rect most(100, 100, 401, 301);
        const Eigen::Isometry3d yUp(Eigen::AngleAxisd(M_PI, Eigen::Vector3d::UnitX()));
        for (const Eigen::Isometry3d& frame : {Eigen::Isometry3d::Identity(), yUp, viewpoint().cameraToWorkspace}) {
            const Capture capture = pictureOf({transformed(photograph_.points(most), frame).reshape(3, 1),
                                               photograph_.color(most).clone().reshape(3, 1)},
                                              {});
            const Eigen::Vector3d top = capture.cameraToOutput.inverse() * frame *
                                        viewpoint().cameraToWorkspace.inverse() * Eigen::Vector3d(0, 0, 0.06);
            const cv::Point pixel = capture.camera.project(top);
            QVERIFY(capture.drawn);
            QCOMPARE_LT((toEigen(capture.points(pixel)) - top).norm(), 0.004);
            QCOMPARE_LT(capture.color(pixel)[1], 60);
        }
    }
};

QTEST_APPLESS_MAIN(CloudTest)
#include "cloud_test.moc"
