#include "core/io/text.h"
#include "tests/vision/labels/label_folders.h"

using namespace kestrel;
using namespace kestrel::test;
using namespace kestrel::vision;

/// Pairs of a file's path and its text.
using Files = std::vector<std::pair<std::string, std::string>>;

namespace {

constexpr const char* yoloBall = "0 0.1 0.3 0.1 0.2\n";

std::string vocBall() {
    return vocFile(vocObject("ball", {11, 21, 30, 40}));
}

constexpr QLatin1StringView ball("ball box 10,20 30,40");

std::string cocoFile(std::string_view name, std::string_view annotation = R"("bbox": [10, 20, 20, 20])") {
    return std::format(R"({{"images": [{{"id": 7, "file_name": "{}", "width": 200, "height": 100}}],
        "categories": [{{"id": 90, "name": "arm"}}, {{"id": 3, "name": "ball"}}],
        "annotations": [{{"id": 1, "image_id": 7, "category_id": 3, {}}}]}})",
                       name, annotation);
}

std::string labelMeFile(std::string_view type, std::string_view points) {
    return std::format(R"({{"imagePath": "..\\stale.png", "imageData": null, "imageWidth": 200, "imageHeight": 100,
        "shapes": [{{"label": "ball", "shape_type": "{}", "points": {}, "flags": {{}}}}]}})",
                       type, points);
}

void putFiles(const Scratch& scratch, const Files& files) {
    for (const auto& [name, text] : files) {
        isImageFile(name) ? putImage(scratch / name) : put(scratch / name, text);
    }
}

/// A row of the image `set/a.png` with files around it.
void row(const char* name, Files files, const QString& expected) {
    files.emplace_back("set/a.png", "");
    QTest::newRow(name) << files << "set" << expected;
}

void addColumns() {
    QTest::addColumn<Files>("files");
    QTest::addColumn<QString>("root");
    QTest::addColumn<QString>("expected");
}

} // namespace

class LabelImportTest : public QObject {
    Q_OBJECT

private slots:
    void reads_data() {
        addColumns();
        const Files::value_type names{"obj.names", "ball\ngoal post\n"};
        row("YOLO", {names, {"set/a.txt", yoloBall}}, ball);
        row("YOLO from Windows",
            {{"set/classes.txt", "\xEF\xBB\xBFМяч \r\nb\r\n\r\n"},
             {"set/a.txt", "\xEF\xBB\xBF\r\n0.0\t1e-1 .3  0.1 0.2\r\n"}},
            "Мяч box 10,20 30,40");
        row("carriage returns", {{"obj.names", "ball\rb\r"}, {"set/a.txt", "\r0 0.1 0.3 0.1 0.2\r"}}, ball);
        row("YOLO backwards", {names, {"set/a.txt", "0 0.1 0.3 -0.1 -0.2"}}, ball);
        row("YOLO polygon", {names, {"set/a.txt", "1 0 0 1 0 0.5 1"}}, "goal post polygon 0,0 200,0 100,100");
        row("YOLO without names", {{"set/a.txt", yoloBall}}, "0 box 10,20 30,40");
        row("YOLO in capitals", {names, {"set/a.TXT", yoloBall}}, ball);
        row("pose", {names, {"set/a.txt", "0 0.1 0.3 0.1 0.2 0.1 0.3 2 0 0 0"}}, ball);
        row("pose, all hidden", {names, {"set/a.txt", "0 0.1 0.3 0.1 0.2 0.1 0.3 1 0 0 0 0.12 0.25 1 0 0 0"}}, ball);
        row("pose without visibility",
            {names, {"data.yaml", "kpt_shape: [2, 2]"}, {"set/a.txt", "0 0.1 0.3 0.1 0.2 0.1 0.3 0.12 0.25"}}, ball);
        row("polygon along the edges", {names, {"set/a.txt", "0 0 0.5 0.5 0.5 0.5 0.7 1 0.7 0 1"}},
            "ball polygon 0,50 100,50 100,70 200,70 0,100");
        row("YAML list", {{"data.yaml", "names: [ball, b]"}, {"set/a.txt", yoloBall}}, ball);
        row("YAML map", {{"data.yaml", "names:\n  1: b\n  0: ball"}, {"set/a.txt", yoloBall}}, ball);
        row("nearest names", {{"obj.names", "x"}, {"set/classes.txt", "ball"}, {"set/a.txt", yoloBall}}, ball);
        row("VOC", {{"set/a.xml", vocBall()}}, ball);
        row("VOC whole image", {{"set/a.xml", vocFile(vocObject("b", {1, 1, 200, 100}))}}, "b box 0,0 200,100");
        row("VOC from 0", {{"set/a.xml", vocFile(vocObject("b", {0, 0, 5, 5}))}}, "b box 0,0 5,5");
        row("VOC fractional", {{"set/a.xml", vocFile(vocObject("b", {1.5, 2.25, 9.75, 8}))}}, "b box 0.5,1.25 9.75,8");
        row("VOC backwards", {{"set/a.xml", vocFile(vocObject("ball", {30, 40, 11, 21}))}}, ball);
        row("VOC difficult", {{"set/a.xml", vocFile(vocObject("ball", {11, 21, 30, 40}, true))}}, ball + " ignored");
        row("VOC without size", {{"set/a.xml", vocFile(vocObject("ball", {11, 21, 30, 40}), {})}}, ball);
        row("VOC of a larger copy", {{"set/a.xml", vocFile(vocObject("ball", {21, 41, 60, 80}), {400, 200})}}, ball);
        row("COCO", {{"set/_annotations.coco.json", cocoFile("a.png")}}, ball);
        row("COCO above", {{"annotations/instances_set.json", cocoFile("a.png")}}, ball);
        row("COCO stale path", {{"set/result.json", cocoFile(R"(C:\\old\\a.png)")}}, ball);
        row("COCO crowd",
            {{"set/c.json",
              cocoFile("a.png", R"("bbox": [10,20,20,20], "iscrowd": 1, "segmentation": {"counts": "x"})")}},
            ball + " ignored");
        row("COCO polygon", {{"set/c.json", cocoFile("a.png", R"("segmentation": [[1,2,3,4,5,0]])")}},
            "ball polygon 1,2 3,4 5,0");
        row("LabelMe", {{"set/a.json", labelMeFile("rectangle", "[[10,20],[30,40]]")}}, ball);
        row("LabelMe circle", {{"set/a.json", labelMeFile("circle", "[[20,30],[23,34]]")}}, "ball ellipse 15,25 25,35");
        row("LabelMe polygon", {{"set/a.json", labelMeFile("polygon", "[[1,2],[3,4],[5,0]]")}},
            "ball polygon 1,2 3,4 5,0");
        row("formats that agree", {names, {"set/a.txt", yoloBall}, {"set/a.xml", vocBall()}}, ball);
        row("files of other kinds",
            {{"set/a.json", R"({"title": 1})"}, {"set/b.json", "{"}, {"data.yaml", "x: 1"}, {"set/a.xml", vocBall()}},
            ball);
        QTest::newRow("images and labels") << Files{names, {"images/train/a.png", ""}, {"labels/train/a.txt", yoloBall}}
                                           << "images/train" << QString(ball);
        QTest::newRow("VOC's folders") << Files{{"v/JPEGImages/a.jpg", ""}, {"v/Annotations/a.xml", vocBall()}} << "v"
                                       << QString(ball);
    }

    void reads() {
        QFETCH(Files, files);
        QFETCH(QString, root);
        const Scratch scratch;
        putFiles(scratch, files);
        QTEST(regionsOf(openFolder(scratch / root.toStdString())), "expected");
    }

    void namesTheFault_data() {
        addColumns();
        const Files::value_type names{"obj.names", "ball\n"};
        row("short line", {{"set/a.txt", std::string(yoloBall) + "\n0 0.1 0.2"}}, "a.txt, line 3: has 3 numbers");
        row("decimal comma", {{"set/a.txt", "0 0,1 0,3 0,1 0,2"}}, "line 1: '0,1' is not a number");
        row("short pose", {{"data.yaml", "kpt_shape: [2, 3]"}, {"set/a.txt", "0 0 0 1 0 0.5 1"}}, "a pose takes 11");
        row("too many regions",
            {{"set/a.txt", std::views::repeat(std::string_view(yoloBall), 10'001) | std::views::join |
                               std::ranges::to<std::string>()}},
            "limit of 10000 regions");
        row("size in words", {{"set/a.xml", "<annotation>\n<size><width>2 00</width></size></annotation>"}},
            "line 2: <size><width> needs a number");
        row("NaN", {{"set/a.txt", "0 nan 0.3 0.1 0.2"}}, "'nan' is not a number");
        row("pixels", {{"set/a.txt", "0 20 30 20 20"}}, "takes fractions");
        row("class past the list", {names, {"set/a.txt", "1 0.1 0.3 0.1 0.2"}}, "names only classes 0 to 0");
        row("gap in names", {{"obj.names", "a\n\nb"}, {"set/a.txt", yoloBall}}, "obj.names, line 2");
        row("Latin-1 names", {{"obj.names", "bal\xF3n"}, {"set/a.txt", yoloBall}}, "UTF-8");
        row("stray comma in YAML", {{"data.yaml", ",names: [a]"}, {"set/a.txt", yoloBall}}, "line 1: has a stray");
        row("gap in YAML", {{"data.yaml", "names: {0: a, 2: b}"}, {"set/a.txt", yoloBall}}, "has no class 1");
        row("two lists", {names, {"classes.txt", "b"}, {"set/a.txt", yoloBall}}, "other classes than obj.names");
        row("cut XML", {{"set/a.xml", vocBall().substr(0, vocBall().size() - 30)}},
            "a.xml, line 3: is not well-formed");
        row("no box", {{"set/a.xml", vocFile("<object><name>b</name></object>")}}, "line 3: this object needs");
        row("no name", {{"set/a.xml", vocFile(vocObject("", {1, 1, 2, 2}))}}, "needs a class name");
        row("cut JSON", {{"set/a.json", "{\n\"shapes\": ["}}, "a.json: parse error at line 2");
        row("deep JSON", {{"set/a.json", std::string(100'000, '[')}}, "32 levels");
        row("point", {{"set/a.json", labelMeFile("point", "[[1,2]]")}}, "shape 1 has the shape_type 'point'");
        row("text for a number", {{"set/a.json", labelMeFile("circle", R"([[1,"2"]])")}}, "shape 1: type must be");
        row("cut COCO", {{"set/c.json", cocoFile("a.png").substr(0, 90)}}, "c.json: parse error");
        row("short bbox", {{"set/c.json", cocoFile("a.png", R"("bbox": [1])")}}, "entry 1 of annotations needs");
        row("two COCO files", {{"set/b.json", cocoFile("a.png")}, {"set/c.json", cocoFile("a.png")}}, "keep one");
        row("formats that differ", {names, {"set/a.txt", ""}, {"set/a.xml", vocBall()}},
            "a.txt: labels a.png otherwise");
        QTest::newRow("two images of a name")
            << Files{{"s/x/a.png", ""}, {"s/y/a.png", ""}, {"s/c.json", cocoFile("a.png")}} << "s"
            << "s/x/a.png or s/y/a.png";
    }

    void namesTheFault() {
        QFETCH(Files, files);
        QFETCH(QString, root);
        QFETCH(QString, expected);
        const Scratch scratch;
        putFiles(scratch, files);
        Dataset dataset = openFolder(scratch / root.toStdString(), scratch / "kept");
        VERIFY_CONTAINS(QString::fromStdString(dataset.summary(0).problem), expected);
        QVERIFY(!dataset.summary(0).labelled());
        VERIFY_CONTAINS(regionsOf(dataset), expected);
        VERIFY_CONTAINS(refusal([&] { dataset.annotate(0, {}, imageSize()); }), expected);
    }

    void aFileCountsForEveryClassOfItsSet() {
        const Scratch scratch;
        putFiles(scratch, {{"obj.names", "zebra\nball"},
                           {"s/a.png", ""},
                           {"s/a.txt", yoloBall},
                           {"s/b.png", ""},
                           {"s/b.txt", ""},
                           {"s/c.png", ""},
                           {"v/a.png", ""},
                           {"v/a.xml", vocBall()},
                           {"v/b.png", ""},
                           {"v/b.xml", vocFile(vocObject("arm", {1, 1, 2, 2}))}});
        using States = std::map<std::string, LabelState>;
        using enum LabelState;
        const auto statesOf = [](const Dataset& dataset, std::size_t picture) {
            States states;
            for (const std::string& name : dataset.labels(picture, imageSize()).complete) {
                states[name] = dataset.summary(picture).state(name);
            }
            return states;
        };
        const Dataset yolo = openFolder(scratch / "s");
        QCOMPARE(join(yolo.classes(), ","), "zebra,ball");
        QCOMPARE(statesOf(yolo, 0), (States{{"zebra", Labelled}, {"ball", Empty}}));
        QCOMPARE(statesOf(yolo, 1), (States{{"zebra", Empty}, {"ball", Empty}}));
        QCOMPARE(statesOf(yolo, 2), States{});
        std::filesystem::remove(scratch / "obj.names");
        QCOMPARE(statesOf(openFolder(scratch / "v"), 0), (States{{"arm", Empty}, {"ball", Labelled}}));
    }

    void cocoLeavesTheNamesakeInAnotherFolderUnlabelled() {
        for (const auto& [file, name] :
             Files{{"instances_train", "a.png"}, {"all", "train/a.png"}, {"all", "images/train/a.png"}}) {
            const Scratch scratch;
            putFiles(scratch, {{"images/test/a.png", ""},
                               {"images/train/a.png", ""},
                               {std::format("annotations/{}.json", file), cocoFile(name)}});
            const Dataset both = openFolder(scratch / "images");
            QCOMPARE(regionsOf(both, 0), "");
            QCOMPARE(regionsOf(both, 1), ball);
            QCOMPARE(join(both.classes(), ","), "ball,arm");
            QCOMPARE(regionsOf(openFolder(scratch / "images/test")), "");
        }
    }

    void cocoTellsApartFramesOfOneNameByTheirFolders() {
        const Scratch scratch;
        putFiles(scratch, {{"s/images/1/left/a.png", ""},
                           {"s/images/2/left/a.png", ""},
                           {"s/images/2/right/a.png", ""},
                           {"s/annotations/all.json", cocoFile("old/2/left/a.png")}});
        const Dataset dataset = openFolder(scratch / "s");
        QCOMPARE(regionsOf(dataset, 0) + regionsOf(dataset, 2), "");
        QCOMPARE(regionsOf(dataset, 1), ball);
    }

    void labelsLieOnTheImageAsItsExifOrientationShowsIt() {
        const Scratch scratch;
        putTurnedImage(scratch / "s/a.jpg");
        put(scratch / "s/a.txt", "0 0.75 0.25 0.5 0.5");
        const Example example = openFolder(scratch / "s").example(0);
        QCOMPARE(describe(example.labels.regions), "0 box 50,0 100,100");
        QVERIFY(cv::mean(example.image(example.labels.regions[0].bounds()))[0] > 240);
    }

    void labelsMadeWithoutTheExifOrientationAreRefusedAndKept() {
        const Scratch scratch;
        putTurnedImage(scratch / "s/a.jpg");
        put(scratch / "s/a.xml", vocBall());
        Dataset dataset = openFolder(scratch / "s", scratch / "kept");
        VERIFY_CONTAINS(regionsOf(dataset), "EXIF");
        VERIFY_CONTAINS(refusal([&] { dataset.annotate(0, {}, {100, 200}); }), "EXIF");
    }

    void readsRoboCupMsl() {
        REQUIRE_REAL_DATA();
        const Dataset dataset({{dataFolder() / "robocup-msl/train", dataFolder() / "robocup-msl/test"}});
        QCOMPARE(dataset.pictures().size(), 574U);
        QCOMPARE(join(dataset.classes(), ","), "ball,obstacle,human,parking,goal post");
        int unlabelled = 0;
        std::ptrdiff_t balls = 0;
        for (std::size_t i = 0; i < dataset.pictures().size(); ++i) {
            unlabelled += dataset.summary(i).labelled() ? 0 : 1;
            balls += std::ranges::count(dataset.labels(i, {608, 800}).regions, "ball", &Region::className);
        }
        QCOMPARE(unlabelled, 1);
        QCOMPARE(balls, 593);
    }
};

QTEST_GUILESS_MAIN(LabelImportTest)
#include "label_import_test.moc"

#include <ranges>
