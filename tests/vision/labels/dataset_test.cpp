#include "core/engine/parallel.h"
#include "core/io/text.h"
#include "core/vision/labels/color_corrections.h"
#include "core/vision/labels/drawn_field.h"
#include "tests/vision/labels/label_folders.h"

#include <opencv2/videoio.hpp>

using namespace kestrel;
using namespace kestrel::test;
using namespace kestrel::vision;
namespace fs = std::filesystem;

namespace {

constexpr int frameBits = 10;

/// Each frame shows its number in binary, as stripes.
bool putVideo(const fs::path& file, int codec, int frames) {
    cv::VideoWriter writer(file.string(), cv::CAP_FFMPEG, codec, 29.97, {16 * frameBits, 32});
    for (int frame = 0; frame < frames; ++frame) {
        cv::Mat3b image(32, 16 * frameBits, cv::Vec3b());
        for (int bit = 0; bit < frameBits; ++bit) {
            image.colRange(16 * bit, 16 * bit + 16) = cv::Vec3b(0, 0, (frame >> bit & 1) * 255);
        }
        writer.write(image);
    }
    return writer.isOpened();
}

int numberOn(const cv::Mat3b& image) {
    int number = 0;
    for (int bit = 0; bit < frameBits; ++bit) {
        number |= (image(16, 16 * bit + 8)[0] > 128 ? 1 : 0) << bit;
    }
    return number;
}

std::string keysOf(const Dataset& dataset) {
    std::vector<std::string> keys;
    std::ranges::transform(dataset.pictures(), std::back_inserter(keys), &Picture::key);
    return join(keys, " ");
}

Labels someLabels() {
    return {{{"ボール", Shape::Box, {{30.1, 40.7}, {1.0 / 3, 2}}},
             {"a \"b\" <c>", Shape::Ellipse, {{-5, 2}, {7, 9}}, true},
             {"ボール", Shape::Polygon, {{1, 1}, {5, 1}, {3, 4}}}},
            {"ボール", "goal"},
            {"goal"}};
}

} // namespace

class DatasetTest : public QObject {
    Q_OBJECT

private slots:
    void listsBySequenceInNaturalOrder() {
        const Scratch scratch;
        for (const char* name : {"día/f10.png", "día/f9.JPG", "día/f/1.png", "día/z.png", "día/10/1.png", "día/2/1.png",
                                 "día/.cache/1.png", "día/._z.png", "día/runs/0001/plot.png"}) {
            putImage(scratch / name);
        }
        put(scratch / "día/runs/0001/run.yaml", "");
        fs::create_directory_symlink(scratch / "día", scratch / "día/f/loop");
        const Dataset dataset = openFolder(scratch / "día/");
        QCOMPARE(keysOf(dataset), "día/f9.JPG día/f10.png día/z.png día/2/1.png día/10/1.png día/f/1.png");
        QCOMPARE(dataset.pictures().back().sequence, "día/f");
        QCOMPARE(dataset.image(1)(0, 0), cv::Vec3b(255, 0, 0));
        QCOMPARE(keysOf(Dataset({{scratch / "día/z.png", scratch / "día/f10.png"}})), "día/f10.png día/z.png");
    }

    void refusesRootsThatCannotBeTheData() {
        const Scratch scratch;
        putImage(scratch / "a/images/1.png");
        putImage(scratch / "b/images/1.png");
        put(scratch / "none/notes.txt", "");
        put(scratch / "bad.mp4", "text");
        const auto refusalOf = [](const Paths& roots) { return refusal([&] { Dataset({roots}); }); };
        VERIFY_CONTAINS(refusalOf({scratch / "missing"}), "missing: does not exist");
        VERIFY_CONTAINS(refusalOf({scratch / "none"}), "holds no image");
        VERIFY_CONTAINS(refusalOf({scratch / "bad.mp4"}), "is not a video");

        VERIFY_CONTAINS(refusalOf({scratch / "a", scratch / "a/images"}), "already part of the data");
    }

    void annotationsFollowTheirRootAndNotItsName() {
        const Scratch scratch;
        putImage(scratch / "a/images/1.png");
        putImage(scratch / "b/images/1.png", {90, 70});
        const auto open = [&](const Paths& roots) { return Dataset({roots, scratch / "annotations"}); };
        Dataset first = open({scratch / "a/images"});
        first.annotate(0, {{}, {"ball"}}, first.image(0).size());
        QVERIFY(open({scratch / "b/images"}).summary(0).states.empty());

        std::filesystem::rename(scratch / "a/images", scratch / "moved");
        const Dataset both = open({scratch / "b/images/", scratch / "moved"});
        QCOMPARE(both.pictures()[0].file, scratch / "moved/1.png");
        QCOMPARE(both.summary(0).states.at("ball"), LabelState::Empty);
        QCOMPARE(both.pictures()[1].key, "images~2/1.png");
        QVERIFY(both.summary(1).states.empty());
    }

    void aDamagedImageOrVideoFailsAlone() {
        const Scratch scratch;
        put(scratch / "s/a.jpg", "");
        putImage(scratch / "s/b.png");
        put(scratch / "s/c.mp4", "text");
        const Dataset dataset = openFolder(scratch / "s");
        VERIFY_CONTAINS(regionsOf(dataset, 0), "a.jpg: is not a whole");
        QCOMPARE(dataset.image(1).size(), imageSize());
        VERIFY_CONTAINS(regionsOf(dataset, 2), "c.mp4: cannot be decoded");
    }

    void videoFramesAreExactInAnyOrder_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<int>("codec");
        QTest::newRow("MJPEG") << "match.avi" << cv::VideoWriter::fourcc('M', 'J', 'P', 'G');
        QTest::newRow("MPEG-4") << "match.mp4" << cv::VideoWriter::fourcc('m', 'p', '4', 'v');
        QTest::newRow("Matroska") << "match.mkv" << cv::VideoWriter::fourcc('m', 'p', '4', 'v');
    }

    void videoFramesAreExactInAnyOrder() {
        QFETCH(QString, name);
        QFETCH(int, codec);
        const Scratch scratch;
        QVERIFY(putVideo(scratch / name.toStdString(), codec, 701));
        const Dataset dataset({.roots = {scratch / name.toStdString()}, .videoStep = 7});
        QCOMPARE(dataset.pictures().size(), 101U);
        QCOMPARE(dataset.pictures()[20].key, name.toStdString() + "/000140");
        for (const int picture : {100, 99, 99, 60, 3, 80, 0, 40, 100}) {
            QCOMPARE(numberOn(dataset.image(picture)), 7 * picture);
        }
        std::vector<int> shown(101);
        parallelFor(shown.size(), [&](std::size_t i) { shown[i] = numberOn(dataset.image(i)); });
        for (std::size_t i = 0; i < shown.size(); ++i) {
            QCOMPARE(shown[i], dataset.pictures()[i].frame);
        }
    }

    void withoutRootsThePicturesAreDrawn() {
        const Scratch scratch;
        Dataset dataset({.roots = {}, .annotations = scratch / "kept", .drawn = 2});
        QCOMPARE(keysOf(dataset),
                 "drawn/training/000000 drawn/training/000001 drawn/unseen/000000 drawn/unseen/000001");
        QCOMPARE(dataset.classes(), drawnClasses());
        QCOMPARE(dataset.summary(3).states.at("ball"), LabelState::Labelled);
        const Example drawn = drawField(Random(0, "drawn unseen", 1));
        QCOMPARE(cv::norm(dataset.image(3), drawn.image), 0);
        QCOMPARE(dataset.example(3).labels, drawn.labels);
        dataset.annotate(3, someLabels(), drawn.image.size());
        QCOMPARE(dataset.example(3).labels, someLabels());
    }

    void annotationsComeBackExactlyAndLeaveTheDataAlone() {
        const Scratch scratch;
        putImage(scratch / "s/é.png");
        put(scratch / "s/é.txt", "0 0.5 0.5 0.1 0.1");
        put(scratch / "s/classes.txt", "zebra\nball");
        const auto before = contentsOf(scratch / "s");
        Dataset dataset = openFolder(scratch / "s", scratch / "kept");
        QCOMPARE(regionsOf(dataset), "zebra box 90,45 110,55");
        dataset.addClass("ball");
        QVERIFY(!fs::exists(scratch / "kept"));

        dataset.addClass("yak");
        dataset.annotate(0, someLabels(), imageSize());
        QCOMPARE(dataset.summary(0).states.at("goal"), LabelState::Empty);
        QVERIFY(!dataset.summary(0).states.contains("zebra"));
        for (int i = 0; i < 5; ++i) {
            Dataset again = openFolder(scratch / "s", scratch / "kept");
            QCOMPARE(join(again.classes(), ","), "zebra,ball,yak,a \"b\" <c>,goal,ボール");
            QCOMPARE(again.classes(), dataset.classes());
            QCOMPARE(again.example(0).labels, someLabels());
            again.annotate(0, again.example(0).labels, imageSize());
        }
        QCOMPARE(contentsOf(scratch / "s"), before);
    }

    void aFaultyAnnotationIsNeverReplaced_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("cause");
        QTest::newRow("cut") << "{\"kestrel\":" << "parse error at line 1";
        QTest::newRow("other kind") << "[]" << "is not a Kestrel annotation file";
        QTest::newRow("too new") << R"({"kestrel": "annotation", "format": 2})" << "has annotation format 2";
        QTest::newRow("incomplete") << R"({"kestrel": "annotation", "format": 1})" << "'complete' not found";
    }

    void aFaultyAnnotationIsNeverReplaced() {
        QFETCH(QString, text);
        QFETCH(QString, cause);
        const Scratch scratch;
        putImage(scratch / "s/a.png");
        Dataset openedBefore = openFolder(scratch / "s", scratch / "kept");
        put(scratch / "kept/pictures/s/a.png.json", text.toStdString());
        const auto before = contentsOf(scratch / "kept");
        Dataset openedAfter = openFolder(scratch / "s", scratch / "kept");
        VERIFY_CONTAINS(QString::fromStdString(openedAfter.summary(0).problem), cause);
        VERIFY_CONTAINS(refusal([&] { openedAfter.annotate(0, someLabels(), imageSize()); }), cause);
        VERIFY_CONTAINS(refusal([&] { openedBefore.annotate(0, someLabels(), imageSize()); }), cause);
        QCOMPARE(contentsOf(scratch / "kept"), before);
    }

    void refusesWhatCouldNotBeReadBack() {
        const Scratch scratch;
        putImage(scratch / "s/a.png");
        Dataset dataset = openFolder(scratch / "s", scratch / "kept");
        VERIFY_CONTAINS(refusal([&] { dataset.addClass(""); }), "class name");
        VERIFY_CONTAINS(refusal([&] { dataset.addClass("a\nb"); }), "class name");
        const Labels unsound{{{"ball", Shape::Box, {{0, 0}, {NAN, 1}}}}};
        VERIFY_CONTAINS(refusal([&] { dataset.annotate(0, unsound, imageSize()); }), "region 1");
        VERIFY_CONTAINS(refusal([&] { openFolder(scratch / "s").annotate(0, someLabels(), imageSize()); }), "project");
        QVERIFY(dataset.classes().empty());
        QVERIFY(!fs::exists(scratch / "kept"));
    }

    void colorCorrectionsComeBackAndATooNewFileIsKept() {
        const Scratch scratch;
        QVERIFY(loadColorCorrections(scratch / "kept").empty());
        const ColorCorrections corrections{{"мяч", {{0, true}, {32767, false}}}, {"goal", {}}};
        saveColorCorrections(corrections, scratch / "kept");
        QCOMPARE(loadColorCorrections(scratch / "kept"), corrections);
        put(scratch / "kept/colors.json", R"({"kestrel":"colours","format":1,"classes":{"a":{"add":[32768]}}})");
        VERIFY_CONTAINS(refusal([&] { loadColorCorrections(scratch / "kept"); }), "has 32768");
        put(scratch / "kept/colors.json", R"({"kestrel": "colours", "format": 2})");
        VERIFY_CONTAINS(refusal([&] { saveColorCorrections({}, scratch / "kept"); }), "newer Kestrel");
    }

    void shapesHaveTheirBoundsWhicheverWayTheyWereDragged() {
        for (const Shape shape : {Shape::Box, Shape::Ellipse}) {
            const Region region{"ball", shape, {{30, 2}, {10, 8}}};
            QCOMPARE(region.bounds(), cv::Rect2d(10, 2, 20, 6));
            QCOMPARE((Region{"ball", Shape::Polygon, region.outline()}.bounds()), region.bounds());
        }
    }
};

QTEST_GUILESS_MAIN(DatasetTest)
#include "dataset_test.moc"
