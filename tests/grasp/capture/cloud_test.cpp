#include "core/grasp/capture/cloud_picture.h"
#include "core/grasp/capture/reprojection.h"
#include "core/io/file.h"
#include "tests/grasp/support/sample_files.h"
#include "tests/grasp/support/scenes.h"
#include "tests/support/support.h"

#include <opencv2/core.hpp>

using namespace kestrel;
using namespace kestrel::grasp;
using namespace kestrel::test;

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
        for (const auto& [name, bytes] : sampleClouds()) {
            const StoredCloud cloud = read(name, bytes);
            QVERIFY2(cloud.points(0, 0) == cv::Vec3f(0.5, 2, -3) && cloud.color(0, 0) == cv::Vec3b(16, 32, 48),
                     qPrintable(name));
            QVERIFY2(cloud.points.total() == 2 && std::isnan(cloud.points(0, 1)[2]), qPrintable(name));
        }
    }

    void coloursThatAreFloatsRunToOneOrTo255() {
        const QByteArray header =
            "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\n"
            "property float red\nproperty float green\nproperty float blue\nend_header\n";
        for (const char* points : {"1 2 3 0 0 0\n4 5 6 1 0.2 0\n", "1 2 3 0 0 0\n4 5 6 255 51 0\n"}) {
            const StoredCloud cloud = read("a.ply", header + points);
            QVERIFY(cloud.points(0, 0) == cv::Vec3f(1, 2, 3) && cloud.color(0, 1) == cv::Vec3b(255, 51, 0));
        }
    }

    void stopsWhenAsked() {
        std::stop_source source;
        source.request_stop();
        writeAtomically(scratch_ / "a.pcd", sampleClouds().front().second.toStdString());
        QVERIFY_THROWS_EXCEPTION(Cancelled, readPcd(scratch_ / "a.pcd", {source.get_token()}));
    }

    void saysWhatIsWrong() {
        VERIFY_CONTAINS(refusal([&] { read("a.pcd", pcdHeader("ascii") + QByteArray("1 2 3 0 0 0\n").repeated(3)); }),
                        "line 12: follows the last of the points");
        VERIFY_CONTAINS(refusal([&] { read("a.pcd", QByteArray("# a remark\n").repeated(100'000)); }),
                        "header is longer than the limit");
        VERIFY_CONTAINS(refusal([&] {
                            read("a.pcd", pcdHeader("binary_compressed", "40000000") +
                                              QByteArray::fromHex("04000000 0054ea2a 00000000"));
                        }),
                        "not of the size that the header promises");
        VERIFY_CONTAINS(refusal([&] { read("a.pcd", pcdHeader("binary", "40000000")); }), "cut short");
        VERIFY_CONTAINS(refusal([&] { read("a.pcd", pcdHeader("ascii", "99999999999")); }), "limit of 50 million");
        VERIFY_CONTAINS(refusal([&] { read("a.pcd", pcdHeader("ascii") + "1 2 3 0 0 0\n1,5 2 3 0 0 0"); }),
                        "a.pcd, line 11: '1,5' is not a number");
        VERIFY_CONTAINS(refusal([&] { read("a.ply", "solid cube"); }), "begins with the word 'ply'");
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
