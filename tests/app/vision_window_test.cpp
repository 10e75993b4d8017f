#include "app/main_window.h"
#include "app/project_window.h"
#include "core/io/file.h"
#include "core/vision/labels/drawn_field.h"
#include "core/vision/study.h"
#include "tests/support/full_disk.h"
#include "tests/support/user_folders.h"
#include "tests/support/window.h"
#include "widgets/grasp/plugin.h"
#include "widgets/vision/canvas.h"
#include "widgets/vision/plugin.h"
#include "widgets/vision/thumbnail_list.h"

#include <QAction>
#include <QComboBox>
#include <QDockWidget>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QMimeData>
#include <QTableWidget>
#include <QTreeWidget>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <format>

using namespace kestrel;
using namespace kestrel::test;
using namespace kestrel::vision;
namespace fs = std::filesystem;

namespace {

constexpr int patience = 200'000;
cv::Rect patch() {
    return {40, 30, 60, 40};
}

/// 320×240 and green, with an orange `patch`, as a JPEG file. Orientation 6 is shown turned a quarter to the right.
std::string photo(char orientation = 1) {
    using namespace std::string_literals;
    cv::Mat3b image(240, 320, cv::Vec3b(40, 140, 40));
    image(patch()).setTo(cv::Scalar(20, 120, 250));
    std::vector<std::uint8_t> bytes;
    cv::imencode(".jpg", image, bytes);
    const std::string exif = "\xFF\xE1\0\x22"s + "Exif\0\0MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s +
                             orientation + "\0\0\0\0\0\0"s;
    return std::string(bytes.begin(), bytes.end()).insert(2, exif);
}

/// Drawn pictures with their balls in YOLO files, but for the first, which has a ball and no label file.
void writeMatch(const fs::path& folder, int pictures) {
    fs::create_directories(folder);
    writeAtomically(folder / "classes.txt", "ball\n");
    for (int drawn = 0, written = 0; written < pictures; ++drawn) {
        Example example = drawField(Random(drawn, "match"));
        std::string lines;
        bool large = false;
        for (const Region& region : example.labels.regions) {
            if (const cv::Rect2d box = region.bounds(); region.className == "ball") {
                lines += std::format("0 {} {} {} {}\n", (box.x + box.width / 2) / 320, (box.y + box.height / 2) / 240,
                                     box.width / 320, box.height / 240);
                large = std::min(box.width, box.height) > 24 && !region.ignore;
            }
        }
        if (written > 0) {
            writeAtomically(folder / std::format("{:03}.txt", written), lines);
        }
        if (written > 0 || large) {
            cv::cvtColor(example.image, example.image, cv::COLOR_RGB2BGR);
            cv::imwrite(folder / std::format("{:03}.png", written++), example.image);
        }
    }
}

std::map<fs::path, fs::file_time_type> filesIn(const Paths& folders) {
    std::map<fs::path, fs::file_time_type> files;
    for (const fs::path& folder : folders) {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
            files[entry.path()] = entry.last_write_time();
        }
    }
    return files;
}

bool near(const cv::Rect2d& box, const cv::Rect2d& wanted, double pixels = 1) {
    return cv::norm(box.tl() - wanted.tl()) <= pixels && cv::norm(box.br() - wanted.br()) <= pixels;
}

} // namespace

/// One user's visit, in order. What was saved is always read afresh from the files.
class VisionWindowTest : public QObject {
    Q_OBJECT

    UserFolders home_;
    fs::path hall_ = home_ / "hall";
    std::array<StudyPlugin, 2> plugins_{grasp::plugin(), vision::plugin()};
    MainWindow window_{plugins_};

    template <class Widget>
    Widget& find(const char* name = nullptr) {
        return child<Widget>(window_, name);
    }
    Session& session() { return window_.project()->session(); }
    Canvas& canvas() { return find<Canvas>(); }
    QString text(const char* label) { return find<QLabel>(label).text(); }
    Labels saved(std::size_t picture) {
        return Dataset(datasetOf(session().project().settings)).example(picture).labels;
    }
    bool ready() { return window_.project() != nullptr && find<QAction>("empty").isEnabled(); }

    void drop(const fs::path& path) {
        QMimeData mime;
        mime.setUrls({QUrl::fromLocalFile(QString::fromStdString(path))});
        QDragEnterEvent enter(QPointF(9, 9), Qt::CopyAction, &mime, {}, {});
        QApplication::sendEvent(&window_, &enter);
        QDropEvent event({9, 9}, Qt::CopyAction, &mime, {}, {});
        QApplication::sendEvent(&window_, &event);
    }

    void key(Qt::Key code, Qt::KeyboardModifiers modifiers = {}) {
        window_.activateWindow();
        canvas().setFocus();
        QTRY_VERIFY(canvas().hasFocus());
        QTest::keyClick(&canvas(), code, modifiers);
    }
    QPoint at(QPointF point) { return canvas().regionToWidget().map(point).toPoint(); }
    void click(QPointF point) { QTest::mouseClick(&canvas(), Qt::LeftButton, {}, at(point)); }
    void drag(QPointF from, QPointF to) {
        QTest::mousePress(&canvas(), Qt::LeftButton, {}, at(from));
        QTest::mouseMove(&canvas(), at((from + to) / 2));
        QTest::mouseRelease(&canvas(), Qt::LeftButton, {}, at(to));
    }
    void choose(const char* name, const QString& item) {
        auto& box = find<QComboBox>(name);
        box.setCurrentText(item);
        emit box.activated(box.currentIndex());
    }
    void addClass(const QString& name) {
        auto* line = find<QInputDialog>().findChild<QLineEdit*>();
        line->activateWindow();
        QTRY_VERIFY(line->hasFocus());
        QTest::keyClicks(line, name);
        QTest::keyClick(line, Qt::Key_Return);
        QTRY_VERIFY(!window_.findChild<QInputDialog*>());
    }

private slots:
    void initTestCase() {
        fs::create_directory(hall_);
        for (const char* name : {"1.jpg", "2.jpg", "4.jpg"}) {
            writeAtomically(hall_ / name, photo());
        }
        writeAtomically(hall_ / "3.jpg", photo(6));
        writeAtomically(hall_ / "4.xml", "<annotation><object>");
        window_.resize(1366, 768);
        window_.show();
        QVERIFY(QTest::qWaitForWindowExposed(&window_));
    }

    void aFolderWithoutPicturesMakesNoProject() {
        fs::create_directory(home_ / "nothing");
        drop(home_ / "nothing");
        QTRY_VERIFY(window_.findChild<QMessageBox*>());
        VERIFY_CONTAINS(find<QMessageBox>().text(), "nothing");
        find<QMessageBox>().accept();
        QVERIFY(!window_.project() && !fs::exists(home_ / "Documents/Kestrel/nothing"));
    }

    void aDroppedFolderGetsAProjectAndBrowsingChangesNothing() {
        drop(hall_);
        QTRY_VERIFY(ready());
        QCOMPARE(session().project().folder.filename(), "hall");
        QCOMPARE(window_.size(), QSize(1366, 768));
        const auto before = filesIn({hall_, session().project().folder});
        for (const Qt::Key code : {Qt::Key_D, Qt::Key_D, Qt::Key_PageDown, Qt::Key_D, Qt::Key_A}) {
            key(code);
            QTRY_VERIFY(ready());
        }
        VERIFY_CONTAINS(text("pictureCaption"), "hall/1.jpg");
        QVERIFY(session().status().folder.empty());
        QVERIFY(filesIn({hall_, session().project().folder}) == before);
    }

    void anAddedClassCanBeUndone() {
        const auto classes = [&] { return Dataset(datasetOf(session().project().settings)).classes(); };
        click({5, 5});
        addClass("bal");
        QCOMPARE(classes(), Names{"bal"});
        key(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(classes(), Names{});
    }

    void aBoxDraggedBackwardsIsTheSameBox() {
        click({5, 5});
        addClass("<b>ball");
        drag({100, 70}, {40, 30});
        QCOMPARE(saved(0).regions.size(), 1);
        QVERIFY(near(saved(0).regions[0].bounds(), patch()));
        QCOMPARE(saved(0).state("<b>ball"), LabelState::Labelled);
    }

    void undoAndRedoAreSaved() {
        const Labels drawn = saved(0);
        drag({100, 70}, {400, 90});
        QVERIFY(near(saved(0).regions.at(0).bounds(), {40, 30, 280, 60}));
        key(Qt::Key_Z, Qt::ControlModifier);
        key(Qt::Key_V);
        drag({70, 50}, {80, 70});
        const Labels shifted = saved(0);
        QVERIFY(near(shifted.regions.at(0).bounds(), patch() + cv::Point(10, 20), 2));
        key(Qt::Key_Right);
        key(Qt::Key_Right);
        QCOMPARE(saved(0).regions.at(0).bounds().x, shifted.regions[0].bounds().x + 2);
        key(Qt::Key_D);
        key(Qt::Key_Z, Qt::ControlModifier);
        VERIFY_CONTAINS(text("pictureCaption"), "1.jpg");
        QVERIFY(saved(0) == shifted);
        key(Qt::Key_Z, Qt::ControlModifier);
        key(Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(saved(0) == Labels());
        key(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
        QVERIFY(saved(0) == drawn);
    }

    void emptyNeverDeletesAndDeletingUnlabels() {
        key(Qt::Key_D);
        QTRY_VERIFY(ready());
        key(Qt::Key_C);
        QTRY_VERIFY(saved(1) == saved(0));
        key(Qt::Key_N);
        QVERIFY(saved(1) == saved(0));
        VERIFY_CONTAINS(text("help"), "Delete them first");
        click({70, 50});
        key(Qt::Key_Delete);
        QCOMPARE(saved(1).state("<b>ball"), LabelState::Unlabelled);
        key(Qt::Key_N);
        QCOMPARE(saved(1).state("<b>ball"), LabelState::Empty);
    }

    void anEditWaitsForAFullDisk() {
        const Labels before = saved(1);
        key(Qt::Key_R);
        {
            const auto full = fillDisk(16);
            drag({10, 10}, {50, 50});
            drag({110, 110}, {150, 150});
            QTimer::singleShot(0, [] { QApplication::activeModalWidget()->close(); });
            QVERIFY(!window_.close());
        }
        VERIFY_CONTAINS(text("labelProblem"), "2.jpg.json: cannot be written");
        QVERIFY(saved(1) == before);
        QTRY_COMPARE(text("labelProblem"), "");
        QCOMPARE(saved(1).regions.size(), 2);
        key(Qt::Key_Z, Qt::ControlModifier);
        key(Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(saved(1) == before);
    }

    void drawsPolygonsAndEllipsesAndIgnoresThem() {
        key(Qt::Key_P);
        for (const QPointF corner : {QPointF(150, 100), {250, 100}, {200, 200}, {10, 10}}) {
            click(corner);
        }
        key(Qt::Key_Backspace);
        key(Qt::Key_Return);
        key(Qt::Key_E);
        drag({10, 150}, {60, 200});
        key(Qt::Key_I);
        const std::vector<Region> regions = saved(1).regions;
        QCOMPARE(regions.size(), 2);
        QVERIFY(regions[0].shape == Shape::Polygon && regions[0].points.size() == 3 && !regions[0].ignore);
        QVERIFY(regions[1].shape == Shape::Ellipse && regions[1].ignore);
    }

    void theCanvasTurnsAPictureAsTheDetectorDoes() {
        key(Qt::Key_D);
        QTRY_VERIFY(ready());
        const cv::Rect2d turned(240 - patch().br().y, patch().x, patch().height, patch().width);
        QCOMPARE_GT(canvas().grab().toImage().pixelColor(at({190, 70})).red(), 200);
        key(Qt::Key_W);
        click({190, 70});
        QTRY_COMPARE(saved(2).regions.size(), 1);
        QVERIFY(near(saved(2).regions[0].bounds(), turned, 3));
        QCOMPARE_GT(Dataset({{hall_}}).image(2)(70, 190)[0], 200);
    }

    void brushedColoursAreSavedAndUndone() {
        const fs::path annotations = datasetOf(session().project().settings).annotations;
        key(Qt::Key_B);
        drag({185, 60}, {195, 80});
        QVERIFY(loadColorCorrections(annotations).at("<b>ball").begin()->second);
        QTRY_VERIFY(canvas().grab().toImage().pixelColor(at({10, 10})).green() < 100);
        key(Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(loadColorCorrections(annotations).empty());
    }

    void faultyLabelsCannotBeEdited() {
        const auto before = filesIn({hall_, session().project().folder});
        key(Qt::Key_D);
        QTRY_VERIFY(text("labelProblem").contains("4.xml"));
        key(Qt::Key_R);
        drag({10, 10}, {90, 90});
        key(Qt::Key_N);
        QVERIFY(filesIn({hall_, session().project().folder}) == before);
    }

    void aLabelledFolderTrainsAtOnce() {
        writeMatch(home_ / "match", 80);
        drop(home_ / "match");
        QTRY_COMPARE(session().project().folder.filename(), "match");
        QTRY_COMPARE_WITH_TIMEOUT(session().status().state, RunState::Finished, patience);
        QTRY_VERIFY(text("split").contains("12 held out"));
        QCOMPARE(find<QTreeWidget>("scores").topLevelItem(0)->text(0), "ball");
    }

    void rewindingShowsTheRulesAndScoresOfThen() {
        auto& rules = find<QTableWidget>("rules");
        const auto showing = [&](std::int64_t step) {
            const QString generation = QString("of generation %1").arg(step);
            QTRY_VERIFY(text("split").contains(generation + " ") && text("rulesSummary").contains(generation + "."));
            const Recognizer then = recognizerOf(*session().model());
            QCOMPARE(rules.rowCount(), std::ssize(then.notes.at(0)) + 1);
            QCOMPARE(rules.item(1, 0)->text().toStdString(), then.notes[0].at(0).sentence);
        };
        find<QDockWidget>("Rules").raise();
        session().rewind(0);
        showing(0);
        session().showPresent();
        showing(session().status().step);
        find<QDockWidget>("Results").raise();
    }

    void enterAcceptsProposalsUntilTheyAreEdited() {
        QTRY_VERIFY(text("help").contains("proposals"));
        key(Qt::Key_Return);
        const Labels accepted = saved(0);
        QVERIFY(accepted.state("ball") == LabelState::Labelled && accepted.accepted.contains("ball"));
        const cv::Rect2d box = accepted.regions.at(0).bounds();
        const QPointF center(box.x + box.width / 2, box.y + box.height / 2);
        click(center);
        key(box.x > 1 ? Qt::Key_Left : Qt::Key_Right);
        QVERIFY(saved(0).accepted.empty());

        choose("stage", "Candidates");
        click(center);
        QTRY_VERIFY(text("rulesSummary").contains("so it is detected"));
        QVERIFY(!find<QTableWidget>("rules").findItems("yes", Qt::MatchExactly).empty());
    }

    void relearningStartsAChildAndLeavesTheProjectAlone() {
        VERIFY_CONTAINS(text("advice"), "latest edits");
        const fs::path parent = session().status().folder;
        const std::string project = readFile(session().project().folder / "project.yaml", mebibyte);
        key(Qt::Key_R, Qt::ControlModifier);
        QTRY_COMPARE_WITH_TIMEOUT(session().status().state, RunState::Finished, patience);
        QVERIFY(session().runner().model()->settings.get<Paths>("start.from") == Paths{parent});
        QVERIFY(!session().outdated());
        QCOMPARE(readFile(session().project().folder / "project.yaml", mebibyte), project);
        QTRY_VERIFY(text("split").contains("held out"));
        QCOMPARE(find<QTreeWidget>("scores").topLevelItem(0)->child(0)->text(0), "before");
    }

    void aMistakeLeadsToItsPicture() {
        choose("filter", "Held out");
        QTRY_VERIFY(ready());
        key(Qt::Key_Escape);
        drag({3, 3}, {12, 12});
        const QString marked = text("pictureCaption");
        key(Qt::Key_D);
        auto& gallery = find<ThumbnailList>("mistakes");
        QTRY_VERIFY(gallery.model()->index(0, 0).data(Qt::ToolTipRole).toString().contains(marked.section('/', -1)));
        emit gallery.pressed(gallery.model()->index(0, 0));
        QTRY_COMPARE(text("pictureCaption"), marked);
        QCOMPARE(find<QComboBox>("stage").currentText(), "Against reference");
    }

    void aNewVenueHasTheDetectorsClasses() {
        fs::create_directory(home_ / "venue");
        writeAtomically(home_ / "venue/1.jpg", photo());
        session().change("data", Paths{home_ / "venue"});
        QTRY_VERIFY(text("pictureCaption").contains("venue/1.jpg"));
        VERIFY_CONTAINS(text("pictureCaption"), "ball: unlabelled");
        VERIFY_CONTAINS(text("advice"), "relearn its colours");
    }

    void theSameFolderReopensItsProject() {
        drop(hall_ / "");
        QTRY_COMPARE(session().project().folder.filename(), "hall");
        QCOMPARE(saved(0).regions.size(), 1);
    }

    void nothingIsWrittenOutsideTheProject() {
        session().change("annotations", Paths{home_ / "elsewhere"});
        QTRY_VERIFY(ready());
        key(Qt::Key_Escape);
        click({5, 5});
        addClass("ball");
        QTRY_VERIFY(window_.findChild<QMessageBox*>());
        VERIFY_CONTAINS(find<QMessageBox>().text(), "outside");
        find<QMessageBox>().accept();
        QVERIFY(!fs::exists(home_ / "elsewhere"));
    }

    void aCaptureStillGoesToGrasp() {
        cv::imwrite(home_ / "desk-depth.png", cv::Mat1w(48, 64, 600));
        drop(home_ / "desk-depth.png");
        QCOMPARE(session().study().name, "grasp");
    }
};

QTEST_MAIN(VisionWindowTest)
#include "vision_window_test.moc"
