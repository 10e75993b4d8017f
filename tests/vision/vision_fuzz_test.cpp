#include "core/vision/labels/annotation_store.h"
#include "core/vision/labels/clipping.h"
#include "core/vision/labels/color_corrections.h"
#include "core/vision/learning/conditions.h"
#include "tests/support/fuzz.h"
#include "tests/vision/labels/label_folders.h"

#include <fstream>

using namespace kestrel;
using namespace kestrel::test;
using namespace kestrel::vision;

using Samples = std::vector<std::string>;

class VisionFuzzTest : public QObject {
    Q_OBJECT

private slots:
    void labels_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<Samples>("samples");
        QTest::newRow("Yolo") << "s/b.txt"
                              << Samples{"0 0.1 0.3 0.1 0.2\n1 0.5 0.5 1 1\n", "1 0 0 1 0 0.5 1\r\n",
                                         "0 0.1 0.3 0.1 0.2 0.1 0.3 2 0 0 0\n"};
        QTest::newRow("Names") << "s/obj.names" << Samples{"ball\ngoal post\n", "мяч\r\nb"};
        QTest::newRow("Yaml") << "s/data.yaml"
                              << Samples{"names: [ball, b]\nkpt_shape: [2, 3]\n",
                                         "a: &x ball\nnames:\n  0: *x\n  1: b\n"};
        QTest::newRow("Voc") << "s/b.xml"
                             << Samples{vocFile(vocObject("ball", {11, 21, 30, 40}) +
                                                vocObject("a&amp;b", {0, 0, 9.5, 9}, true))};
        QTest::newRow("Coco") << "s/all.json"
                              << Samples{
                                     R"({"images": [{"id": 7, "file_name": "old/s/b.png", "width": 200, "height": 100}],
            "annotations": [{"image_id": 7, "category_id": 3, "bbox": [1, 2, 30, 40], "iscrowd": 1},
                            {"image_id": 7, "category_id": "x", "segmentation": [[1, 2, 30, 4, 5, 60]]}],
            "categories": [{"id": "x", "name": "arm"}, {"id": 3, "name": "ball"}]})"};
        QTest::newRow("LabelMe") << "s/b.json" << Samples{R"({"imageWidth": 200, "imageHeight": 100, "shapes": [
            {"label": "ball", "shape_type": "circle", "points": [[20, 30], [23, 34]], "flags": {"ignore": true}},
            {"label": "arm", "shape_type": "rectangle", "points": [[1, 2], [30, 40]]},
            {"label": "arm", "points": [[1, 2], [30, 4], [5, 60]]}]})"};
        QTest::newRow("Annotation") << "kept/pictures/s/b.png.json"
                                    << Samples{R"({"kestrel": "annotation", "format": 1, "width": 200, "height": 100,
            "complete": ["ball"], "accepted": ["ball"], "regions": [
            {"class": "ball", "shape": "ellipse", "points": [[10, 20], [30.5, 40]], "ignore": false},
            {"class": "arm", "shape": "polygon", "points": [[1, 2], [30, 4], [5, 60]]}]})"};
        QTest::newRow("Roots") << "kept/roots.json" << Samples{R"({"kestrel": "roots", "format": 1, "roots": [
            {"name": "s", "path": "/old/s", "witness": "a.png", "fingerprint": 5},
            {"name": "t", "path": "/old/t", "witness": "../x", "fingerprint": 1}]})"};
        QTest::newRow("Classes") << "kept/classes.json"
                                 << Samples{R"({"kestrel": "classes", "format": 1, "classes": ["ball", "b"]})"};
        QTest::newRow("Colors")
            << "kept/colors.json"
            << Samples{R"({"kestrel": "colours", "format": 1, "classes": {"b": {"add": [1, 32767], "remove": [0]}}})"};
    }

    /// Whatever is read could be saved as an annotation, and cut to its image.
    void labels() {
        QFETCH(QString, file);
        QFETCH(Samples, samples);
        const Scratch scratch;
        putImage(scratch / "s/a.png");
        putImage(scratch / "s/b.png");
        put(scratch / "s/a.txt", "0 0.1 0.3 0.1 0.2");
        put(scratch / file.toStdString(), "");
        fuzz(samples, 250, [&](const std::string& input) {
            std::ofstream(scratch / file.toStdString(), std::ios::binary) << input;
            const Dataset dataset = openFolder(scratch / "s", scratch / "kept");
            for (const auto& [name, colors] : loadColorCorrections(scratch / "kept")) {
                QVERIFY(colors.empty() || colors.rbegin()->first < 32768);
            }
            for (const std::size_t picture : {0, 1}) {
                const Labels labels = dataset.labels(picture, imageSize());
                const std::string& key = dataset.pictures()[picture].key;
                QVERIFY(!std::ranges::contains(std::filesystem::path(key), ".."));
                QCOMPARE(refusal([&] {
                             std::ignore = AnnotationStore(scratch / "other").prepare(key, labels, imageSize());
                         }),
                         "(accepted)");
                for (const Region& region : labels.regions) {
                    const cv::Rect2d box = clipped(region, imageSize()).value_or(Region()).bounds();
                    QVERIFY(box.x >= 0 && box.y >= 0 && box.br().x <= 200.001 && box.br().y <= 100.001);
                }
            }
        });
    }

    void conditions() {
        detector::Descriptors descriptors{};
        descriptors[detector::Descriptor::Y] = 3e38F;
        fuzz({"abs(width - height) / max(area, 1, y) <= 0.5e-1", "not (fill > 0.5 or -x != 2) and y * y >= min(1, 2)"},
             3000, [&](const std::string& text) {
                 const NamedCondition condition = parseCondition(text);
                 QVERIFY(std::isfinite(valueOf(condition.terms, descriptors)));
                 QCOMPARE(parseCondition(condition.label).terms.size(), condition.terms.size());
             });
    }
};

QTEST_GUILESS_MAIN(VisionFuzzTest)
#include "vision_fuzz_test.moc"
