#include "app/main_window.h"
#include "app/project_window.h"
#include "core/grasp/attempt.h"
#include "core/io/file.h"
#include "tests/grasp/support/scenes.h"
#include "tests/support/user_folders.h"
#include "tests/support/window.h"
#include "widgets/common/log_panel.h"
#include "widgets/common/view_3d.h"
#include "widgets/grasp/capture_panel.h"
#include "widgets/grasp/plugin.h"
#include "widgets/grasp/q_map_panel.h"

#include <QAction>
#include <QComboBox>
#include <QDockWidget>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QSlider>
#include <opencv2/core.hpp>

using namespace kestrel;
using namespace kestrel::test;

namespace {

constexpr int patience = 120'000;

int pixelsLike(const QImage& image, bool (*like)(const QColor&)) {
    int count = 0;
    for (int i = 0; i < image.width() * image.height(); ++i) {
        count += like(image.pixelColor(i % image.width(), i / image.width())) ? 1 : 0;
    }
    return count;
}

bool isRed(const QColor& color) {
    return color.red() > 60 && color.red() > 2.5 * std::max(color.green(), color.blue());
}

} // namespace

/// One user's visit, in order.
class WindowTest : public QObject {
    Q_OBJECT

    UserFolders home_;
    std::array<StudyPlugin, 1> plugins_{grasp::plugin()};
    MainWindow window_{plugins_};

    template <class Widget>
    Widget& find(const char* name = nullptr) {
        return child<Widget>(window_, name);
    }
    const RunStatus& status() { return window_.project()->session().status(); }
    const QImage& frameOf(const char* panel) { return find<QDockWidget>(panel).findChild<View3D*>()->frame(); }

    void trigger(const QString& text) {
        const auto actions = window_.findChildren<QAction*>();
        const auto action = std::ranges::find(actions, text, &QAction::text);
        QVERIFY2(action != actions.end() && (*action)->isEnabled(), qPrintable(text));
        (*action)->trigger();
    }

    void drop(const std::filesystem::path& file) {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(QString::fromStdString(file))});
        QDragEnterEvent enter(QPointF(9, 9), Qt::CopyAction, &data, {}, {});
        QApplication::sendEvent(&window_, &enter);
        QDropEvent event({9, 9}, Qt::CopyAction, &data, {}, {});
        QApplication::sendEvent(&window_, &event);
    }

    static void click(ImageView& view, cv::Point pixel, Qt::MouseButton button = Qt::LeftButton) {
        QTest::mouseClick(&view, button, {}, view.imageToWidget().map(QPointF(pixel.x, pixel.y)).toPoint());
    }

private slots:
    void initTestCase() {
        window_.resize(1366, 768);
        window_.show();
        QVERIFY(QTest::qWaitForWindowExposed(&window_));
    }

    void oneClickStartsTraining() {
        QTest::mouseClick(&find<QPushButton>("grasp-blocks"), Qt::LeftButton);
        QVERIFY(window_.project());
        QTRY_VERIFY_WITH_TIMEOUT(status().step >= 120, patience);
        VERIFY_CONTAINS(find<QLabel>("state").text(), "attempts/s");
        VERIFY_CONTAINS(find<QLabel>("success").text(), "%");
        QVERIFY(status().folder.string().starts_with((home_ / "").string()));
        QCOMPARE(window_.size(), QSize(1366, 768));
    }

    void rewindsWhileItTrains() {
        Session& session = window_.project()->session();
        session.setPace(Pace::Watching);
        const auto rewindTo = [&](int step) {
            find<QSlider>("timeline").setValue(step);
            QTRY_VERIFY(session.rewound() && session.model()->step == step);
            QTRY_VERIFY(find<QLabel>("caption").text().startsWith(QString("Best grasp after %1 attempts").arg(step)));
        };
        const auto decision = [&] {
            return std::static_pointer_cast<const grasp::Attempt>(session.snapshot())->decision;
        };
        rewindTo(10);
        const grasp::Decision early = decision();
        rewindTo(100);
        QCOMPARE(cv::norm(decision().observation->map.color, early.observation->map.color), 0.0);
        QVERIFY(decision().q.at(*early.action) != early.q.at(*early.action));
        QCOMPARE(status().state, RunState::Running);
        session.showPresent();
        QTRY_VERIFY(find<QLabel>("caption").text().startsWith("Attempt"));
    }

    void pausesAndSteps() {
        trigger("Pause");
        QTRY_COMPARE(status().state, RunState::Paused);
        const std::int64_t step = status().step;
        trigger("Step");
        QTRY_COMPARE(status().step, step + 1);
        QTRY_VERIFY(find<QLabel>("caption").text().startsWith(QString("Attempt %1").arg(step + 1)));
    }

    void drawsTheSceneAndTheCloud() {
        QTRY_VERIFY_WITH_TIMEOUT(pixelsLike(frameOf("Scene"), isRed) > 30, patience);
        QTRY_VERIFY(pixelsLike(frameOf("Point Cloud"), isRed) > 10);
        find<QDockWidget>("Point Cloud").findChild<QComboBox*>()->setCurrentText("Colour: height");
        QTRY_COMPARE(pixelsLike(frameOf("Point Cloud"), isRed), 0);
    }

    void showsAnArmAndOffersOthers() {
        const auto isUrBlue = [](const QColor& c) {
            return c.hue() > 198 && c.hue() < 210 && c.saturation() > 70 && c.saturation() < 125;
        };
        const std::int64_t step = status().step;
        auto& robot = find<QComboBox>("robot");
        QCOMPARE(robot.currentText(), "UR5e");
        QTRY_VERIFY_WITH_TIMEOUT(pixelsLike(frameOf("Scene"), isUrBlue) > 100, patience);
        robot.setCurrentText("Free gripper");
        QTRY_VERIFY_WITH_TIMEOUT(pixelsLike(frameOf("Scene"), isUrBlue) < 50, patience);
        robot.setCurrentText("Panda");
        QTRY_VERIFY_WITH_TIMEOUT(find<QLabel>("caption").text().contains("lifted"), patience);
        QCOMPARE(status().step, step);
    }

    void aClickOnAQMapTriesThatGraspOnACopy() {
        const std::int64_t step = status().step;
        auto& view = *find<grasp::QMapPanel>().findChild<ImageView*>();
        for (int offset = 0; offset < 30; offset += 6) {
            QTest::mouseClick(&view, Qt::LeftButton, {}, view.rect().center() + QPoint(offset, 0));
        }
        QTRY_VERIFY(find<QLabel>("caption").text().startsWith("Your grasp"));
        QTRY_VERIFY(find<LogPanel>().toPlainText().contains("on a copy of the scene"));
        QCOMPARE(status().step, step);
    }

    void aDroppedCaptureGivesAGraspForAClick() {
        const auto files = saveCapture(
            sceneOf({blockAt(0, 0, {0.08, 0.03, 0.04}, green), blockAt(0.1, 0.1, {0.03, 0.08, 0.04}, blue)}),
            viewpoint(), home_ / "desk");
        drop(files.depth);
        auto& panel = find<grasp::CapturePanel>();
        QTRY_VERIFY(panel.shown());
        VERIFY_CONTAINS(find<QLabel>("result").text(), "Click an object");

        const cv::Point first = pixelOf({0, 0, 0.04}, viewpoint());
        const cv::Point second = pixelOf({0.1, 0.1, 0.04}, viewpoint());
        auto& view = find<grasp::CaptureView>();
        click(view, first);
        QTRY_VERIFY(find<QLabel>("result").text().startsWith("Grasp at"));
        QCOMPARE_LT(cv::norm(panel.shown()->grasps.front().pixel - first), 30);

        trigger("Add");
        click(view, second);
        QTRY_VERIFY(panel.shown()->mask(second) != 0 && panel.shown()->mask(first) != 0);
        trigger("Erase");
        click(view, first);
        QTRY_VERIFY(panel.shown()->mask(first) == 0);
        view.history().undo();
        QTRY_VERIFY(panel.shown()->mask(first) != 0);
    }

    void thePastMeetsTheCaptureWithThePresentSettings() {
        Session& session = window_.project()->session();
        auto& result = find<QLabel>("result");
        session.rewind(100);
        QTRY_VERIFY(result.text().endsWith("after 100 attempts of training."));
        session.change("predict.min_q", 1.0);
        QTRY_VERIFY(result.text().contains("under the 1 of predict.min_q"));
        session.change("predict.min_q", 0.5);
        session.showPresent();
        const QString now = QString("after %1 attempts").arg(status().step);
        QTRY_VERIFY(result.text().contains(now));
        QTRY_VERIFY(find<QLabel>("caption").text().startsWith("Best grasp " + now));
    }

    void aBadCaptureOffersItsFilesForMending() {
        auto files = grasp::guessCaptureFiles(Paths{home_ / "desk-color.png"});
        files.depthScale = 1;
        find<grasp::CapturePanel>().open(files);
        QTRY_VERIFY(window_.findChild<grasp::CaptureDialog*>());
        VERIFY_CONTAINS(find<QLabel>("problem").text(), "0.001 makes it 0.60 m");
        find<QLineEdit>("depth-scale").setText("0,001");
        find<grasp::CaptureDialog>().accept();
        QTRY_VERIFY(find<QLabel>("result").text().startsWith("Click an object"));
    }

    void aBrokenProjectGivesAnErrorAndTheWindowLivesOn() {
        std::filesystem::create_directory(home_ / "broken");
        writeAtomically(home_ / "broken/project.yaml", "format: 1\nstudy: grasp\nsteps: <b>\n");
        drop(home_ / "broken");
        VERIFY_CONTAINS(find<QMessageBox>().text(), "project.yaml, line 3");
        find<QMessageBox>().accept();
        QCOMPARE(status().state, RunState::Paused);
    }

    void remembersTheRunAndTheLayout() {
        const RunStatus before = status();
        find<QDockWidget>("Point Cloud").setFloating(true);
        find<QDockWidget>("Q-Maps").close();
        find<QDockWidget>("Runs").raise();
        QTRY_VERIFY(find<QDockWidget>("Scene").visibleRegion().isEmpty());
        trigger("&Close Project");
        window_.open("grasp-blocks", MainWindow::Start::Viewing);
        QTRY_COMPARE(status().state, RunState::Idle);
        QCOMPARE(status().step, before.step);
        QVERIFY(find<QDockWidget>("Point Cloud").isFloating() && !find<QDockWidget>("Q-Maps").isVisible());
        QVERIFY(!find<QDockWidget>("Scene").visibleRegion().isEmpty());
        QTRY_VERIFY(pixelsLike(frameOf("Point Cloud"), isRed) > 10);
        trigger("&Reset Layout");
        QVERIFY(!find<QDockWidget>("Point Cloud").isFloating() && find<QDockWidget>("Q-Maps").isVisible());
        QTRY_VERIFY(find<QDockWidget>("Scene").width() > 400);
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
