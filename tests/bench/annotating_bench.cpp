// From the key for the next image to that image on the screen, with the key pressed again at once.

#include "app/main_window.h"
#include "core/engine/parallel.h"
#include "core/io/file.h"
#include "tests/support/user_folders.h"
#include "widgets/vision/canvas.h"
#include "widgets/vision/plugin.h"

#include <QAction>
#include <QApplication>
#include <QElapsedTimer>

#include <print>

using namespace kestrel;

int main(int argc, char** argv) try {
    if (test::dataFolder().empty()) {
        std::println("skipped: KESTREL_DATA is not set");
        return 0;
    }
    const test::UserFolders home;
    const QApplication application(argc, argv);
    setThreadBudget(0);
    std::filesystem::create_directory(home / "project");
    writeAtomically(home / "project/project.yaml",
                    "format: 1\nstudy: vision\ndata: " + toYaml(Paths{test::dataFolder() / "robocup-msl/train"}));
    const std::array plugins{vision::plugin()};
    MainWindow window(plugins);
    window.resize(1600, 940);
    window.show();
    window.open(home / "project", MainWindow::Start::Viewing);
    auto* canvas = window.findChild<vision::Canvas*>();
    const auto awaitPicture = [&] {
        // An edit is possible as soon as the picture is decoded.
        do {
            QApplication::processEvents();
        } while (!window.findChild<QAction*>("empty")->isEnabled());
        canvas->repaint();
    };
    awaitPicture();
    window.activateWindow();
    canvas->setFocus();
    QTest::qWait(1000);

    std::vector<double> milliseconds;
    for (int step = 0; step < 200; ++step) {
        const QImage before = canvas->grab().toImage();
        QElapsedTimer timer;
        timer.start();
        QTest::keyClick(canvas, Qt::Key_D);
        awaitPicture();
        milliseconds.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
        if (canvas->grab().toImage() == before) {
            throw std::runtime_error("the key showed no other image");
        }
    }
    std::ranges::sort(milliseconds);
    std::println("next image: median {:.0f} ms, longest {:.0f} ms", milliseconds[milliseconds.size() / 2],
                 milliseconds.back());
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
