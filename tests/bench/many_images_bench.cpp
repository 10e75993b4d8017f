// The vision study's commands on 5,000 and on 50,000 labelled images.

#include "tests/bench/many_images.h"
#include "tests/support/support.h"
#include "tests/support/timing.h"

#include <QCoreApplication>

#include <print>

using namespace kestrel;
using namespace kestrel::test;

int main(int argc, char** argv) try {
    if (dataFolder().empty()) {
        std::println("skipped: KESTREL_DATA is not set");
        return 0;
    }
    const QCoreApplication application(argc, argv);
    const vision::Dataset source({{dataFolder() / "robocup-msl/train"}});
    for (const std::size_t count : {5000, 50'000}) {
        const Scratch scratch;
        linkImages(source, scratch / "data", count, "yolo");
        const auto measure = [&](const QStringList& arguments) {
            measureCommand(std::format("{} images: {}", count, arguments.front().toStdString()), scratch / "",
                           arguments);
        };
        measure(
            {"train", "robocup-field", "--data", "data", "--set", "classes=ball", "--set", "steps=20", "--out", "run"});
        measure({"resume", "run", "--set", "steps=21"});
        measure({"eval", "run"});
        // These decode every image once, which would take minutes at the larger size.
        if (count == 5000) {
            measure({"predict", "run", "data"});
            measure({"labels", "convert", "data", "--to", "coco", "--out", "converted"});
        }
    }
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
