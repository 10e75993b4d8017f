// From the key for the next image to that image on the screen, with the key pressed again at once. Then the
// window's answers with 5,000 and 50,000 images.

#include "app/main_window.h"
#include "core/engine/parallel.h"
#include "core/io/file.h"
#include "tests/bench/many_images.h"
#include "tests/support/timing.h"
#include "tests/support/user_folders.h"
#include "widgets/vision/canvas.h"
#include "widgets/vision/plugin.h"

#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QElapsedTimer>
#include <QLineEdit>

#include <print>

using namespace kestrel;

namespace {

void openMany(MainWindow& window, const std::filesystem::path& home, std::size_t count, std::string_view format,
              std::size_t step) {
    const std::filesystem::path project = home / std::format("{} {} {}", count, format, step);
    test::linkImages(vision::Dataset({{test::dataFolder() / "robocup-msl/train"}}), project / "data", count, format,
                     step);
    writeAtomically(project / "project.yaml", "format: 1\nstudy: vision\ndata: data");
    const auto shown = [&] { return window.findChild<QAction*>("empty")->isEnabled(); };
    const auto measure = [&](std::string_view what, const std::function<void()>& start) {
        test::measureInWindow(std::format("{} {} images, {} labelled: {}", count, format, count / step, what), start,
                              shown);
    };
    measure("open", [&] { window.open(project, MainWindow::Start::Viewing); });
    if (format != "yolo" || step > 1) {
        return;
    }
    auto* canvas = window.findChild<vision::Canvas*>();
    measure("next", [&] { window.findChild<QAction*>("next")->trigger(); });
    measure("save a box", [&] {
        QTest::mousePress(canvas, Qt::LeftButton, {}, canvas->rect().center());
        QTest::mouseRelease(canvas, Qt::LeftButton, {}, canvas->rect().center() + QPoint(30, 30));
    });
    if (!std::filesystem::exists(project / "annotations/pictures")) {
        throw std::runtime_error("the box was not saved");
    }
    measure("filter", [&] {
        auto* filter = window.findChild<QComboBox*>("filter");
        filter->setCurrentText("Marked");
        emit filter->activated(filter->currentIndex());
    });
    measure("search", [&] { window.findChild<QLineEdit*>("pictureSearch")->setText("7"); });
}

} // namespace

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

    for (const std::size_t count : {5000, 50'000}) {
        for (const char* format : {"yolo", "voc", "coco"}) {
            openMany(window, home / "", count, format, 1);
        }
        openMany(window, home / "", count, "yolo", count / 100);
    }
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
