#include "app/main_window.h"
#include "app/project_window.h"
#include "core/io/file.h"
#include "core/navigation/khepera/model.h"
#include "core/navigation/khepera/settings.h"
#include "tests/support/full_disk.h"
#include "tests/support/user_folders.h"
#include "tests/support/window.h"
#include "widgets/navigation/arena_view.h"
#include "widgets/navigation/network_view.h"
#include "widgets/navigation/plugin.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QDockWidget>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QPushButton>
#include <QSignalSpy>

using namespace kestrel;
using namespace kestrel::navigation;
using namespace kestrel::test;

/// One user's visit, in order.
class NavigationWindowTest : public QObject {
    Q_OBJECT

    UserFolders home_;
    std::array<StudyPlugin, 1> plugins_{plugin()};
    MainWindow window_{plugins_};

    template <class Widget>
    Widget& the(const QString& name = {}) {
        return child<Widget>(window_, name);
    }
    Session& session() { return window_.project()->session(); }
    ArenaView& view() { return the<ArenaView>(); }
    const LiveDrive& drive() { return view().drive(); }
    QString help() { return the<QLabel>("help").text(); }
    Settings stored() { return loadProject(session().project().folder, std::array{&study()}).settings; }

    QPoint pixel(Point point) { return view().pixelOf(point).toPoint(); }
    QColor colorAt(Point point) { return view().grab().toImage().pixelColor(pixel(point) * view().devicePixelRatio()); }
    bool showsObstacleAt(Point point) {
        return colorAt(point) == view().palette().color(QPalette::Disabled, QPalette::Text);
    }
    static bool near(Point one, Point other) { return (one - other).length() < 0.005; }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) { QTest::keyClick(&view(), key, modifiers); }
    void undo() { press(Qt::Key_Z, Qt::ControlModifier); }
    void click(Point point) { QTest::mouseClick(&view(), Qt::LeftButton, {}, pixel(point)); }
    void dragOn(Point from, Point to) {
        QTest::mousePress(&view(), Qt::LeftButton, {}, pixel(from));
        QTest::mouseMove(&view(), pixel((from + to) * 0.5));
        QTest::mouseMove(&view(), pixel(to));
    }
    void drag(Point from, Point to) {
        dragOn(from, to);
        QTest::mouseRelease(&view(), Qt::LeftButton, {}, pixel(to));
    }
    void choose(const QString& box, const QString& text) {
        auto& choices = the<QComboBox>(box);
        choices.setCurrentIndex(choices.findText(text));
        emit choices.activated(choices.currentIndex());
    }

    void open(const std::string& settings) {
        const auto folder = home_ / std::to_string(settings.size());
        std::filesystem::create_directories(folder);
        writeAtomically(folder / "project.yaml", "format: 1\nstudy: navigation\nseed: 1\n" + settings);
        window_.open(folder, MainWindow::Start::Viewing);
        AWAIT(drive().frame().has_value());
        view().setFocus();
        AWAIT(view().hasFocus());
    }

    void trainTo(std::int64_t generation) {
        AWAIT(the<QAction>("train").isEnabled());
        press(Qt::Key_F5);
        AWAIT(session().status().step == generation && session().status().state == RunState::Finished);
    }

private slots:
    void initTestCase() {
        window_.resize(1366, 768);
        window_.show();
        window_.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&window_));
        open("steps: 3\nevolution: {population: 12, trials: 4, duration: 5}\n");
        QVERIFY(window_.width() <= 1366 && window_.height() <= 768);
        VERIFY_CONTAINS(drive().caption(), "Press Train");
        press(Qt::Key_Space);
        press(Qt::Key_S);
    }

    void aDragIsOneCommand() {
        choose("preset", "Open");
        const Point post{0.31, 0.25};
        const Point aside{0.25, 0.44};
        QVERIFY(showsObstacleAt(post));
        dragOn(post, aside);
        QVERIFY(showsObstacleAt(aside) && !showsObstacleAt(post) && !isDrawn(stored()));
        press(Qt::Key_Escape);
        QTest::mouseRelease(&view(), Qt::LeftButton, {}, pixel(aside));
        QVERIFY(showsObstacleAt(post) && !isDrawn(stored()));

        drag(post, aside);
        QVERIFY(showsObstacleAt(aside) && near(arenaOf(stored()).obstacles[2].center, aside));
        QCOMPARE(the<QComboBox>("preset").currentIndex(), -1);
        undo();
        QVERIFY(showsObstacleAt(post) && !showsObstacleAt(aside) && !isDrawn(stored()));
        QCOMPARE(the<QComboBox>("preset").currentText(), "Open");
        press(Qt::Key_Y, Qt::ControlModifier);
        QVERIFY(showsObstacleAt(aside));
    }

    void obstaclesAreAddedResizedAndDeleted() {
        const Point centre{0.74, 0.25};
        press(Qt::Key_O);
        drag(centre, centre + Point{0, 0.03});
        QVERIFY(showsObstacleAt(centre + Point{0, 0.02}) && !showsObstacleAt(centre + Point{0, 0.04}));
        press(Qt::Key_V);
        click(centre);
        VERIFY_CONTAINS(help(), "Obstacle at (7");
        drag(centre + Point{0.03, 0}, centre + Point{0.05, 0});
        QVERIFY(showsObstacleAt(centre + Point{0, 0.04}));
        press(Qt::Key_Delete);
        QVERIFY(!showsObstacleAt(centre));
        QCOMPARE(arenaOf(stored()).obstacles.size(), 8UZ);
    }

    void theRobotSensesAWallWhileItIsDrawn() {
        QVERIFY(drive().frame()->activations[2] < 0.2);
        press(Qt::Key_W);
        dragOn({0.12, 0.2}, {0.12, 0.3});
        QVERIFY(drive().frame()->activations[2] > 0.8);
        QTest::mouseRelease(&view(), Qt::LeftButton, {}, pixel({0.12, 0.3}));
        QVERIFY(arenaOf(stored()).walls.back() == Wall({0.12, 0.2}, {0.12, 0.3}));
        QCOMPARE(colorAt({0.12, 0.29}), view().palette().text().color());
        undo();
        QVERIFY(drive().frame()->activations[2] < 0.2);

        for (const Point corner : {Point{0.5, 0.05}, {0.6, 0.05}, {0.55, 0.12}, {0.5, 0.05}}) {
            click(corner);
        }
        QVERIFY(!view().tool().busy());
        QCOMPARE(arenaOf(stored()).walls.size(), 7UZ);
        QCOMPARE(colorAt({0.55, 0.08}), view().palette().alternateBase().color());
        press(Qt::Key_V);
        drag({0.56, 0.05}, {0.56, 0.03});
        QVERIFY(arenaOf(stored()).walls.back() == Wall({0.55, 0.12}, {0.5, 0.03}));
    }

    void theRobotIsMovedAndTurned() {
        const Point place{0.08, 0.44};
        drag(drive().frame()->pose.position, place);
        QVERIFY(near(drive().frame()->pose.position, place) && near(arenaOf(stored()).start.position, place));
        drag(place + Point{1.8 * khepera::radius, 0}, place + Point{0, -0.2});
        VERIFY_CONTAINS(help(), "heading -90°");
        QVERIFY(near(direction(drive().frame()->pose.heading), {0, -1}));
    }

    void anEditWaitsForAFullDisk() {
        const Arena before = arenaOf(stored());
        press(Qt::Key_O);
        {
            const auto full = fillDisk(16);
            click({0.74, 0.25});
            click({0.55, 0.44});
        }
        press(Qt::Key_V);
        VERIFY_CONTAINS(help(), "project.yaml: cannot be written");
        QVERIFY(arenaOf(stored()) == before && showsObstacleAt({0.74, 0.25}));
        AWAIT(!help().contains("NOT SAVED"));
        QCOMPARE(arenaOf(stored()).obstacles.size(), before.obstacles.size() + 2);
        undo();
        QCOMPARE(arenaOf(stored()).obstacles.size(), before.obstacles.size() + 1);
        undo();
        QVERIFY(arenaOf(stored()) == before);
    }

    void anArenaWithoutRoomIsRefused() {
        const Arena before = arenaOf(stored());
        press(Qt::Key_O);
        drag({0.08, 0.44}, {0.7, 0.1});
        VERIFY_CONTAINS(help(), "no room");
        QVERIFY(arenaOf(stored()) == before && !showsObstacleAt({0.3, 0.3}));
        press(Qt::Key_V);
    }

    void trainingGoesOnInTheEditedArena() {
        trainTo(3);
        QVERIFY(arenaOf(session().runner().model()->settings) == arenaOf(stored()));
        QCOMPARE(drive().caption(), "The best after 3 generations");
        QCOMPARE(the<NetworkView>().network().links.size(), 18UZ);
        the<QCheckBox>("population").click();
        QCOMPARE(drive().frame()->crowd.size(), 12UZ);

        choose("preset", "Loop");
        VERIFY_CONTAINS(help(), "3 more generations");
        trainTo(6);
        QVERIFY(arenaOf(session().runner().model()->settings) == presetArena("loop"));
        QCOMPARE(stored().integer("steps"), 3);
    }

    void weightsSetByHandDriveAtOnce() {
        the<QPushButton>("Zero").click();
        for (const auto& [name, text] : {std::pair("Bias to left wheel", "1"), {"Bias to right wheel", "1"}}) {
            auto& box = the<QDoubleSpinBox>(name);
            box.selectAll();
            QTest::keyClicks(&box, text);
            QTest::keyClick(&box, Qt::Key_Return);
        }
        QCOMPARE(stored().get<Names>(khepera::weightsSetting), Names(2, "0 0 0 0 0 0 0 0 1"));
        const auto& network = the<NetworkView>();
        QCOMPARE(network.readOut(network.pixelOf(khepera::input::bias)),
                 "Bias\nTo left motor  1.00\nTo right motor  1.00");

        // Blind, it drives from x = 0.3 into the corner.
        press(Qt::Key_S);
        choose("drivingSpeed", "10 × real time");
        press(Qt::Key_Space);
        AWAIT(drive().frame()->readings[6].value == "1");
        QVERIFY(std::abs(drive().frame()->readings[4].value.chopped(2).toDouble() - 0.42) < 0.1);
        QCOMPARE(drive().frame()->readings[5].value, "100%");
        the<QPushButton>("Evolved").click();
        QVERIFY(!khepera::handSetWeights(stored()));
        QCOMPARE(network.network().links.size(), 18UZ);
    }

    void rewindingDrivesTheChampionOfThenInTheSameArena() {
        const Network evolved = drive().network();
        the<QPushButton>("Zero").click();
        session().rewind(0);
        AWAIT(session().rewound());
        QCOMPARE(drive().caption(), "A random controller, before the first generation");
        QVERIFY(drive().frame()->infrared->weights == khepera::evolvedWeights(*session().model()));
        QVERIFY(drive().network() != evolved && drive().document().arena() == presetArena("loop"));
        session().rewind(2);
        AWAIT(drive().caption() == "The best after 2 generations");
        the<QPushButton>("Evolved").click();
        QVERIFY(!session().rewound() && drive().network() == evolved);
    }

    void aBranchShowsItsOwnArena() {
        const auto parent = session().status().folder;
        session().branch(4, {{"arena.preset", std::string("open")}});
        AWAIT(session().status().state == RunState::Finished && session().status().folder != parent);
        QVERIFY(drive().document().arena() == presetArena("open"));
        session().openRun(parent);
        AWAIT(session().status().state == RunState::Finished);
    }

    void undoGivesTheProjectItsOwnArenaBack() {
        const auto firstRun = session().status().folder;
        session().newRun();
        AWAIT(session().status().state == RunState::Idle);
        session().change("arena.preset", std::string("open"));
        QVERIFY(showsObstacleAt({0.31, 0.25}));
        session().openRun(firstRun);
        AWAIT(help().contains("This is the run's arena"));
        view().setFocus();
        press(Qt::Key_O);
        click({0.7, 0.45});
        press(Qt::Key_V);
        QVERIFY(arenaOf(stored()).walls == presetArena("loop").walls);
        undo();
        QVERIFY(arenaOf(stored()) == presetArena("open"));
        QVERIFY(drive().document().arena() == presetArena("loop"));
    }

    void evolvingDropsWeightsSetByHand() {
        the<QPushButton>("Zero").click();
        the<QAction>("new").trigger();
        AWAIT(session().status().step == 3 && session().status().state == RunState::Finished);
        QVERIFY(!khepera::handSetWeights(stored()) && !khepera::handSetWeights(session().runner().model()->settings));
        session().newRun();
        AWAIT(the<QLabel>("weightsState").text().startsWith("Random"));

        the<QPushButton>("Zero").click();
        QVERIFY(session().runner().wait(60));
        emit session().changed();
        trainTo(3);
        AWAIT(!khepera::handSetWeights(session().runner().model()->settings));
        QVERIFY(!khepera::handSetWeights(stored()));
        view().setFocus();
        undo();
        QVERIFY(khepera::handSetWeights(stored()) == khepera::Weights{});
    }

    void hiddenPanelsComputeNothing() {
        for (const char* title : {"Arena", "Network", "Robot"}) {
            the<QDockWidget>(title).close();
        }
        QSignalSpy frames(&drive(), &LiveDrive::moved);
        QVERIFY(!frames.wait(200));
        window_.project()->resetLayout();
        QVERIFY(frames.wait());
    }

    void drivingRestsUntilTheUserDoesSomething() {
        LiveDrive impatient(drive().document(), std::chrono::milliseconds(100));
        QWidget viewer(&window_);
        impatient.showIn(&viewer);
        viewer.show();
        QSignalSpy frames(&impatient, &LiveDrive::moved);
        press(Qt::Key_Shift);
        QVERIFY(!impatient.resting() && frames.wait());
        AWAIT(impatient.resting());
        AWAIT(!frames.wait(100));
    }

    void theNetworkIsExported() {
        const auto& network = the<NetworkView>();
        network.exportTo(QString::fromStdString(home_ / "network.png"));
        QCOMPARE(QImage(QString::fromStdString(home_ / "network.png")).size(), 2 * network.size());
        the<QPushButton>("Hand-wired").click();
        network.exportTo(QString::fromStdString(home_ / "network.csv"));
        VERIFY_CONTAINS(QString::fromStdString(readFile(home_ / "network.csv", mebibyte)),
                        "\"Front left\",\"Right motor\",-10\n");
    }

    void theCameraSeesWhatIsEdited() {
        open("robot: gantry\narena.preset: gantry\nsteps: 2\ngantry: {individuals: 8, large_steps: 0, small_steps: "
             "0}\n");
        QCOMPARE(the<QDockWidget>("Robot").windowTitle(), "Camera");
        trainTo(2);
        press(Qt::Key_Space);
        press(Qt::Key_S);
        const auto whiteAhead = [&] { return drive().frame()->camera->image[32 * gantry::imageSize + 32] == 255; };
        const QImage before = the<QWidget>("camera").grab().toImage();
        QVERIFY(!whiteAhead());
        drag({0.45, 1.05}, {0.75, 1.05});
        QVERIFY(whiteAhead() && the<QWidget>("camera").grab().toImage() != before);
        QCOMPARE(the<NetworkView>().network().nodes.size(), drive().frame()->activations.size());

        press(Qt::Key_Delete);
        VERIFY_CONTAINS(help(), "looks for a triangle");
        QVERIFY(whiteAhead());
        press(Qt::Key_R);
        click({0.02, 0.5});
        QVERIFY(near(arenaOf(stored()).targets.at(2).place, {0, 0.5}));
        undo();
        undo();
        QVERIFY(!isDrawn(stored()) && !whiteAhead());
    }

    void theFormHasOnlyThisRobotsSettings() {
        the<QDockWidget>("Settings").raise();
        AWAIT(the<QWidget>("khepera.controller").isHidden());
        QVERIFY(!the<QWidget>("gantry.mutation").isHidden());
    }

    void theGantryRobotOfThePastMeetsThePresentTargets() {
        open("robot: gantry\narena.preset: gantry\nsteps: 4\ngantry: {individuals: 8, large_steps: 3, small_steps: "
             "0}\n# Two stages\n");
        trainTo(4);
        session().rewind(2);
        AWAIT(drive().caption() == "The best after 2 generations: triangle against rectangle");
    }
};

QTEST_MAIN(NavigationWindowTest)
#include "navigation_window_test.moc"
