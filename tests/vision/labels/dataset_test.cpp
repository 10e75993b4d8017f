#include "core/engine/parallel.h"
#include "core/io/text.h"
#include "core/vision/labels/color_corrections.h"
#include "core/vision/labels/drawn_field.h"
#include "tests/support/full_disk.h"
#include "tests/vision/labels/label_folders.h"

#include <opencv2/videoio.hpp>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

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
        QVERIFY(!open({scratch / "b/images"}).summary(0).labelled());

        std::filesystem::rename(scratch / "a/images", scratch / "moved");
        const Dataset both = open({scratch / "b/images/", scratch / "moved"});
        QCOMPARE(both.pictures()[0].file, scratch / "moved/1.png");
        QCOMPARE(both.summary(0).state("ball"), LabelState::Empty);
        QCOMPARE(both.pictures()[1].key, "images~2/1.png");
        QVERIFY(!both.summary(1).labelled());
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
        QCOMPARE(dataset.summary(3).state("ball"), LabelState::Labelled);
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
        QCOMPARE(dataset.summary(0).state("goal"), LabelState::Empty);
        QCOMPARE(dataset.summary(0).state("zebra"), LabelState::Unlabelled);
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

    void aKillLosesNoFinishedEdit() {
        const Scratch scratch;
        constexpr int pictures = 3;
        for (int i = 0; i < pictures; ++i) {
            putImage(scratch / std::format("s/{}.png", i));
        }
        // Each edit adds a class too, and the first names the root.
        const auto editOf = [](int number) {
            const std::string name = std::format("class {}", number);
            return Labels{{{name, Shape::Box, {{0, 0}, {1.0 + number, 1}}}}, {name}};
        };
        for (int round = 0; round < 40; ++round) {
            const fs::path kept = scratch / std::format("kept {}", round);
            Dataset dataset = openFolder(scratch / "s", kept);
            std::array<int, 2> pipe{};
            QCOMPARE(::pipe(pipe.data()), 0);
            const pid_t writer = fork();
            QVERIFY(writer >= 0);
            for (int number = 0; writer == 0 && number <= 1000; ++number) {
                dataset.annotate(number % pictures, editOf(number), imageSize());
                if (write(pipe[1], "+", 1) != 1 || number == 1000) {
                    _exit(1);
                }
            }
            close(pipe[1]);
            int finished = 0;
            for (char mark = 0; finished < round % 5 && read(pipe[0], &mark, 1) == 1;) {
                ++finished;
            }
            std::this_thread::sleep_for(std::chrono::microseconds(Random(1, "kill", round).below(3000)));
            kill(writer, SIGKILL);
            waitpid(writer, nullptr, 0);
            for (char mark = 0; read(pipe[0], &mark, 1) == 1;) {
                ++finished;
            }
            close(pipe[0]);

            const Dataset after = openFolder(scratch / "s", kept);
            // The oldest of these may have given way to the edit that was under way.
            for (int number = finished - pictures; number < finished; ++number) {
                const Labels labels = after.labels((number + pictures) % pictures, imageSize());
                QVERIFY(labels == (number < 0 ? Labels() : editOf(number)) ||
                        (number + pictures == finished && labels == editOf(finished)));
            }
            QCOMPARE_GE(std::ssize(after.classes()), finished);
        }
    }

    void aFullDiskHarmsNothing() {
        const Scratch scratch;
        putImage(scratch / "s/a.png");
        Dataset dataset = openFolder(scratch / "s", scratch / "kept");
        dataset.annotate(0, {{}, {"goal"}}, imageSize());
        const auto before = contentsOf(scratch / "kept");
        {
            const auto full = fillDisk(16);
            QVERIFY_THROWS_EXCEPTION(std::system_error, dataset.annotate(0, {}, imageSize()));
        }
        QCOMPARE(contentsOf(scratch / "kept"), before);
        QCOMPARE(dataset.summary(0).state("goal"), LabelState::Empty);
    }

    void annotationsAreWrittenOnlyInTheirFolder() {
        const Scratch scratch;
        putImage(scratch / "s/a.png");
        fs::create_directories(scratch / "outside");
        fs::create_directories(scratch / "kept/pictures");
        fs::create_directory_symlink(scratch / "outside", scratch / "kept/pictures/s");
        VERIFY_CONTAINS(refusal([&] { openFolder(scratch / "s", scratch / "kept").annotate(0, {}, imageSize()); }),
                        "pictures/s: is a link");
        QVERIFY(fs::is_empty(scratch / "outside"));
        put(scratch / "kept/roots.json",
            R"({"kestrel": "roots", "format": 1, "roots": [{"name": "../../outside", "path": "", "witness": "none", "fingerprint": 1}]})");
        VERIFY_CONTAINS(refusal([&] { openFolder(scratch / "s", scratch / "kept"); }),
                        "root 1 needs the name of one folder");
    }

    void pipesLoopsAndPlaylistsAreNotFollowed() {
        const Scratch scratch;
        putImage(scratch / "s/a.png");
        for (const char* name : {"s/a.txt", "s/b.png", "s/c.mp4", "s/coco.json", "s/classes.txt"}) {
            QCOMPARE(mkfifo((scratch / name).c_str(), 0600), 0);
        }
        fs::create_symlink("d.png", scratch / "s/d.png");
        const Dataset dataset = openFolder(scratch / "s");
        QCOMPARE(regionsOf(dataset, 0), "");
        for (const std::size_t picture : {1, 2, 3}) {
            VERIFY_CONTAINS(regionsOf(dataset, picture), dataset.pictures()[picture].file.filename().c_str());
        }
        QVERIFY(putVideo(scratch / "real.avi", cv::VideoWriter::fourcc('M', 'J', 'P', 'G'), 3));
        put(scratch / "list.mp4", "ffconcat version 1.0\nfile real.avi\n");
        VERIFY_CONTAINS(refusal([&] { openFolder(scratch / "list.mp4"); }), "is not a video");
    }

    void openingCanBeStopped() {
        const Scratch scratch;
        putImage(scratch / "s/a.png");
        std::stop_source stop;
        stop.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, Dataset({{scratch / "s"}}, {stop.get_token()}));
        QVERIFY_THROWS_EXCEPTION(Cancelled, Dataset({}, {stop.get_token()}));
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
