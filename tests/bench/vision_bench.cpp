// The vision study's scores and times, on drawn pictures and on Middle Size League images, beside an OpenCV script.

#include "core/engine/parallel.h"
#include "core/engine/run_store.h"
#include "core/vision/learning/matching.h"
#include "core/vision/study.h"
#include "tests/support/program.h"
#include "tests/support/support.h"

#include <QElapsedTimer>
#include <opencv2/imgproc.hpp>

#include <numbers>
#include <print>

using namespace kestrel;
using namespace kestrel::test;
using namespace kestrel::vision;

namespace {

struct Bench {
    Scratch scratch;

    QJsonObject kestrel(const QStringList& arguments) const {
        const auto result = Program(scratch / "", arguments + QStringList{"--json"}).finish();
        return result.status == 0 ? result.json() : throw std::runtime_error(result.errors.toStdString());
    }

    /// Trains the run `name`, and prints its time from start to finish and its scores.
    void score(const QString& name, const QString& project, const QStringList& options, const QStringList& test) const {
        QElapsedTimer timer;
        timer.start();
        kestrel(QStringList{"train", project, "--out", name} + options);
        std::print("{}, {:.1f} s:", name.toStdString(), static_cast<double>(timer.elapsed()) / 1e3);
        const QJsonObject classes = kestrel(QStringList{"eval", name} + test)["classes"].toObject();
        for (const QString& key : classes.keys()) {
            std::print("  {} {:.3f} ({:.2f} at IoU 0.5)", key.toStdString(), classes[key]["f1"].toDouble(),
                       classes[key]["f1_iou50"].toDouble());
        }
        std::println();
    }

    [[nodiscard]] detector::Model model(const char* name) const {
        return recognizerOf(RunReader(scratch / name, std::array{&study()}).latestModel()).model;
    }
};

/// The usual script: a range of HSV, connected components, and the largest round one.
class Script {
public:
    std::vector<detector::Box> detect(const cv::Mat3b& image) {
        cv::cvtColor(image, hsv_, cv::COLOR_RGB2HSV);
        cv::inRange(hsv_, cv::Scalar(20, 100, 120), cv::Scalar(38, 255, 255), mask_);
        std::vector<detector::Box> best;
        int largest = 10;
        for (int label = cv::connectedComponentsWithStats(mask_, labels_, statistics_, centroids_) - 1; label > 0;
             --label) {
            const cv::Rect2f box =
                cv::Rect(statistics_(label, 0), statistics_(label, 1), statistics_(label, 2), statistics_(label, 3));
            const int area = statistics_(label, cv::CC_STAT_AREA);
            if (area > largest && area > 0.5 * std::numbers::pi / 4 * std::pow(std::max(box.width, box.height), 2)) {
                largest = area;
                best = {{box.x, box.y, box.width, box.height}};
            }
        }
        return best;
    }

private:
    cv::Mat hsv_;
    cv::Mat mask_;
    cv::Mat labels_;
    cv::Mat1i statistics_;
    cv::Mat centroids_;
};

/// The best of five passes over the images.
template <class Work>
double millisecondsEach(const std::vector<Example>& examples, const Work& work) {
    double least = 1e9;
    for (int pass = 0; pass < 5; ++pass) {
        QElapsedTimer timer;
        timer.start();
        for (const Example& example : examples) {
            work(example.image);
        }
        least = std::min(least, static_cast<double>(timer.nsecsElapsed()) / 1e6 / static_cast<double>(examples.size()));
    }
    return least;
}

void timeDetectors(const Bench& bench, const std::filesystem::path& folder) {
    const Dataset dataset({{folder}});
    std::vector<Example> examples;
    Script script;
    Tally tally;
    for (std::size_t i = 0; i < dataset.pictures().size(); ++i) {
        const Example& example = examples.emplace_back(dataset.example(i));
        tally.add(match(script.detect(example.image), referencesOf(example.labels, "ball"), Criterion::Center));
    }
    std::println("OpenCV script: ball {:.3f}, {:.2f} ms an image on one core", tally.f1(),
                 millisecondsEach(examples, [&](const cv::Mat3b& image) { script.detect(image); }));
    for (const char* name : {"ball", "three"}) {
        const detector::Model model = bench.model(name);
        detector::Pipeline pipeline;
        std::println(
            "{}: {:.2f} ms an image on one core", name,
            millisecondsEach(examples, [&](const cv::Mat3b& image) { pipeline.detect(model, frameOf(image)); }));
    }
}

} // namespace

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    setThreadBudget(1);
    const Bench bench;
    const QString sample = "robocup-field";
    const QStringList rulesAlone{"--set", "patch_score=false"};
    const QStringList paper{"--set", "preset=paper"};
    // Four times the pictures that the sample shows, so that most were never in view while the defaults were chosen.
    const QStringList unseen{"--set", "drawn=2000"};
    bench.score("drawn", sample, {}, unseen);
    bench.score("drawn, rules alone", sample, rulesAlone, unseen);
    bench.score("drawn, paper", sample, paper, unseen);
    bench.score("drawn, paper, rules alone", sample, paper + rulesAlone, unseen);
    if (dataFolder().empty()) {
        std::println("real images skipped: KESTREL_DATA is not set");
        return 0;
    }
    const std::filesystem::path data = dataFolder() / "robocup-msl";
    const QStringList train{"--data", QString::fromStdString(data / "train")};
    const QStringList test{"--data", QString::fromStdString(data / "test")};
    const QStringList ball = train + QStringList{"--set", "classes=ball"};
    const QStringList three = train + QStringList{"--set", "classes=[ball, obstacle, goal post]"};
    bench.score("ball", sample, ball, test);
    bench.score("three", sample, three, test);
    bench.score("three, rules alone", sample, three + rulesAlone, test);

    Dataset annotated({{data / "train"}, bench.scratch / "annotations"});
    Example first = annotated.example(0);
    first.labels.regions.push_back({"ball", Shape::Box, {{10, 10}, {30, 30}}, true});
    annotated.annotate(0, first.labels, first.image.size());
    bench.score("ball, after one more annotation", sample,
                ball + QStringList{"--set", "annotations=annotations", "--set", "start.from=ball"}, test);
    timeDetectors(bench, data / "test");
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
