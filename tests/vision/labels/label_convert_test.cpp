#include "core/engine/random.h"
#include "core/vision/labels/convert.h"
#include "tests/vision/labels/label_folders.h"

#include <nlohmann/json.hpp>

using namespace kestrel;
using namespace kestrel::test;
using namespace kestrel::vision;
namespace fs = std::filesystem;

namespace {

/// One picture, `s/a.png`, annotated with those regions.
Dataset annotated(const Scratch& scratch, const std::vector<Region>& regions) {
    putImage(scratch / "s/a.png");
    Dataset dataset = openFolder(scratch / "s", scratch / "kept");
    dataset.annotate(0, {regions, {"ball"}}, imageSize());
    return dataset;
}

QString textOf(const fs::path& file) {
    return QString::fromStdString(readFile(file, mebibyte));
}

QString messageOf(const Report& report) {
    return QString::fromStdString(report.value("message", ""));
}

Labels randomLabels(Random& random, const std::vector<std::string>& classes) {
    Labels labels{{}, {classes.begin(), classes.end()}};
    for (std::size_t count = random.below(5); count > 0; --count) {
        Region region{classes[random.below(classes.size() - 1)], static_cast<Shape>(random.below(3))};
        region.points.resize(region.shape == Shape::Polygon ? 3 + random.below(5) : 2);
        for (cv::Point2d& point : region.points) {
            point = {random.uniform(0, imageSize().width), random.uniform(0, imageSize().height)};
        }
        labels.regions.push_back(region);
    }
    return labels;
}

/// The furthest that a corner of a region's bounds has moved; infinite if regions or classes differ.
double drift(const Labels& from, const Labels& to) {
    if (from.complete != to.complete ||
        !std::ranges::equal(from.regions, to.regions, {}, &Region::className, &Region::className)) {
        return INFINITY;
    }
    double furthest = 0;
    for (std::size_t i = 0; i < from.regions.size(); ++i) {
        const cv::Rect2d before = from.regions[i].bounds();
        const cv::Rect2d after = to.regions[i].bounds();
        furthest = std::max({furthest, cv::norm(before.tl() - after.tl()), cv::norm(before.br() - after.br())});
    }
    return furthest;
}

} // namespace

class LabelConvertTest : public QObject {
    Q_OBJECT

private slots:
    void writesEachFormatsOwnCoordinates() {
        const Scratch scratch;
        const Dataset dataset = annotated(scratch, {{"ball", Shape::Box, {{30, 40}, {10, 20}}}});
        for (const std::string& format : labelFormats()) {
            QCOMPARE(messageOf(convertLabels(dataset, format, scratch / format, {})), "");
        }
        QCOMPARE(textOf(scratch / "yolo/labels/a.txt"), "0 0.100000000 0.300000000 0.100000000 0.200000000\n");
        QCOMPARE(textOf(scratch / "yolo/images/a.png"), textOf(scratch / "s/a.png"));
        VERIFY_CONTAINS(textOf(scratch / "voc/a.xml").simplified(),
                        "<xmin>11</xmin> <ymin>21</ymin> <xmax>30</xmax> <ymax>40</ymax>");
        VERIFY_CONTAINS(textOf(scratch / "coco/annotations/instances.json"),
                        "\"bbox\":[10.0,20.0,20.0,20.0],\"area\":400.0");
        VERIFY_CONTAINS(textOf(scratch / "labelme/a.json").simplified(), "[ [ 10.0, 20.0 ], [ 30.0, 40.0 ] ]");
    }

    void keepsWhatTheFormatHoldsAndTellsOfTheRest_data() {
        QTest::addColumn<QString>("format");
        QTest::addColumn<Region>("region");
        QTest::addColumn<QString>("expected");
        QTest::addColumn<QString>("remark");
        const Region ignored{"ball", Shape::Box, {{1, 2}, {3, 4}}, true};
        const Region circle{"ball", Shape::Ellipse, {{1, 2}, {5, 6}}};
        const Region triangle{"ball", Shape::Polygon, {{-10, 0}, {10, 0}, {10, 20}}};
        QTest::newRow("edge box") << "yolo" << Region{"ball", Shape::Box, {{-3, 90}, {250, 101}}}
                                  << "ball box 0,90 200,100" << "";
        QTest::newRow("edge polygon") << "coco" << triangle << "ball polygon 0,0 10,0 10,20 0,10" << "";
        QTest::newRow("outside") << "coco" << Region{"ball", Shape::Box, {{-3, 1}, {0, 5}}} << "" << "covering nothing";
        QTest::newRow("thin") << "voc" << Region{"ball", Shape::Box, {{3, 1}, {3.25, 2}}} << "ball box 3,1 3.25,2"
                              << "";
        QTest::newRow("ignored, YOLO") << "yolo" << ignored << "" << "Ignored regions that were left out: 1.";
        for (const char* format : {"voc", "coco", "labelme"}) {
            QTest::addRow("ignored, %s", format) << format << ignored << "ball box 1,2 3,4 ignored" << "";
        }
        QTest::newRow("circle") << "labelme" << circle << "ball ellipse 1,2 5,6" << "";
        QTest::newRow("circle, YOLO") << "yolo" << circle << "ball box 1,2 5,6" << "in place of their own shape";
        QTest::newRow("partly labelled") << "voc" << Region{"goal", Shape::Box, {{1, 2}, {3, 4}}} << "goal box 1,2 3,4"
                                         << "only some classes";
    }

    void keepsWhatTheFormatHoldsAndTellsOfTheRest() {
        QFETCH(QString, format);
        QFETCH(Region, region);
        QFETCH(QString, remark);
        const Scratch scratch;
        const QString message =
            messageOf(convertLabels(annotated(scratch, {region}), format.toStdString(), scratch / "out", {}));
        QTEST(regionsOf(openFolder(scratch / "out")), "expected");
        QCOMPARE(message.isEmpty(), remark.isEmpty());
        VERIFY_CONTAINS(message, remark);
    }

    void aYoloFileWithAPolygonHoldsOnlyPolygons() {
        const Scratch scratch;
        const std::vector<Region> regions{{"ball", Shape::Box, {{1, 2}, {3, 4}}},
                                          {"ball", Shape::Polygon, {{1, 1}, {5, 1}, {3, 4}}}};
        convertLabels(annotated(scratch, regions), "yolo", scratch / "out", {});
        QCOMPARE(textOf(scratch / "out/labels/a.txt").section('\n', 0, 0).split(' ').size(), 9);
        QCOMPARE(regionsOf(openFolder(scratch / "out")), describe(regions));
    }

    void nothingDriftsOrChangesOrderOverManyConversions() {
        const std::vector<std::string> classes{"zebra", "ボール",     "<a> & \"b\": #1", "no",        "007",
                                               "=1+1",  "*/ ?\?/ \\", "]]> &amp; '",     "never used"};
        for (std::uint64_t seed = 0; seed < 3; ++seed) {
            const Scratch scratch;
            Random random(seed, "labels");
            for (const char* name : {"s/classes.png", "s/día 1/a.b.png", "s/día 2/a.b.png", "s/images/x/猫.jpg"}) {
                putImage(scratch / name);
            }
            Dataset dataset = openFolder(scratch / "s", scratch / "kept");
            std::ranges::for_each(classes, [&](const std::string& name) { dataset.addClass(name); });
            std::vector<Labels> truth;
            for (std::size_t i = 0; i < dataset.pictures().size(); ++i) {
                dataset.annotate(i, truth.emplace_back(randomLabels(random, classes)), imageSize());
            }
            for (int round = 0; round < 16; ++round) {
                const fs::path out = scratch / std::to_string(round);
                convertLabels(dataset, labelFormats()[random.below(4)], out, {});
                dataset = openFolder(out);
                QCOMPARE(dataset.classes(), classes);
                QCOMPARE(dataset.pictures().size(), truth.size());
                for (std::size_t i = 0; i < truth.size(); ++i) {
                    QCOMPARE_LT(drift(truth[i], dataset.labels(i, imageSize())), 0.001);
                }
            }
        }
    }

    void imagesThatShareAStemKeepTheirOwnLabels() {
        const Scratch scratch;
        putImage(scratch / "s/a.jpg");
        putImage(scratch / "s/unlabelled.png");
        Dataset dataset = annotated(scratch, {{"ball", Shape::Box, {{1, 2}, {3, 4}}}});
        dataset.annotate(1, {{}, {"ball"}}, imageSize());
        QCOMPARE(convertLabels(dataset, "voc", scratch / "out", {})["unlabelled"].get<int>(), 1);
        const Dataset converted = openFolder(scratch / "out");
        QCOMPARE(converted.pictures().size(), 2U);
        QCOMPARE(converted.pictures()[0].key, "out/a-2.png");
        QCOMPARE(converted.summary(0).state("ball"), LabelState::Empty);
        QCOMPARE(regionsOf(converted, 1), "ball box 1,2 3,4");
    }

    void severalRootsKeepTheirNames() {
        const Scratch scratch;
        for (const std::string root : {"train", "val"}) {
            putImage(scratch / root / "a.png");
            put(scratch / root / "a.txt", "0 0.5 0.5 0.1 0.1");
        }
        const Report report =
            convertLabels(Dataset({{scratch / "train", scratch / "val"}}), "yolo", scratch / "val/out", {});
        VERIFY_CONTAINS(messageOf(report), "inside the data");
        QVERIFY(fs::exists(scratch / "val/out/images/train/a.png"));
        QVERIFY(fs::exists(scratch / "val/out/labels/val/a.txt"));
    }

    void drawnPicturesAreWrittenAsImages() {
        const Scratch scratch;
        const Dataset drawn({.roots = {}, .drawn = 1});
        convertLabels(drawn, "coco", scratch / "out", {});
        const Dataset converted = openFolder(scratch / "out");
        QCOMPARE(converted.pictures().at(1).key, "out/unseen/000000.png");
        QCOMPARE(cv::norm(converted.image(1), drawn.image(1)), 0);
    }

    void aTurnedImageIsWrittenUpright() {
        const Scratch scratch;
        putTurnedImage(scratch / "s/a.jpg");
        put(scratch / "s/a.txt", "0 0.75 0.25 0.5 0.5");
        convertLabels(openFolder(scratch / "s"), "coco", scratch / "out", {});
        QCOMPARE(cv::imread((scratch / "out/a.png").string(), cv::IMREAD_UNCHANGED).size(), cv::Size(100, 200));
        QCOMPARE(regionsOf(openFolder(scratch / "out")), "0 box 50,0 100,100");
    }

    void aFailureLeavesNothing() {
        const Scratch scratch;
        const Dataset sound = annotated(scratch, {});
        const auto refusalOf = [&](const Dataset& dataset, const std::string& format, const char* out) {
            return refusal([&] { convertLabels(dataset, format, scratch / out, {}); });
        };
        VERIFY_CONTAINS(refusalOf(sound, "csv", "new/out"), "yolo, voc, coco, labelme");
        VERIFY_CONTAINS(refusalOf(sound, "voc", "s"), "not an empty folder");
        VERIFY_CONTAINS(refusalOf(openFolder(scratch / "s"), "voc", "new/out"), "None of the pictures");
        put(scratch / "s/b.png", "damaged");
        put(scratch / "s/b.txt", "0 0.5 0.5 0.1 0.1");
        VERIFY_CONTAINS(refusalOf(openFolder(scratch / "s", scratch / "kept"), "voc", "new/out"), "b.png");
        put(scratch / "s/b.txt", "0 0.5");
        VERIFY_CONTAINS(refusalOf(openFolder(scratch / "s"), "voc", "new/out"), "b.txt, line 1");
        std::stop_source stop;
        stop.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, convertLabels(sound, "voc", scratch / "new/out", {stop.get_token()}));
        QVERIFY(!fs::exists(scratch / "new"));
        QVERIFY(fs::exists(scratch / "s/a.png"));
    }

    void roboCupMslComesThroughEveryFormat() {
        REQUIRE_REAL_DATA();
        const Scratch scratch;
        Dataset dataset = openFolder(dataFolder() / "robocup-msl/test/20260312");
        const std::vector<std::string> classes = dataset.classes();
        for (const std::string format : {"yolo", "voc", "coco", "labelme"}) {
            QCOMPARE(messageOf(convertLabels(dataset, format, scratch / format, {})), "");
            dataset = openFolder(scratch / format);
            QCOMPARE(dataset.classes(), classes);
        }
        convertLabels(dataset, "yolo", scratch / "again", {});
        QVERIFY(contentsOf(scratch / "yolo/labels").size() > 20);
        QCOMPARE(contentsOf(scratch / "again/labels"), contentsOf(scratch / "yolo/labels"));
    }
};

QTEST_GUILESS_MAIN(LabelConvertTest)
#include "label_convert_test.moc"
