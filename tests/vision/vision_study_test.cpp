#include "core/engine/run_store.h"
#include "core/engine/runner.h"
#include "core/vision/groundwork.h"
#include "core/vision/learning/rule_problem.h"
#include "core/vision/split.h"
#include "core/vision/study.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <format>

using namespace kestrel;
using namespace kestrel::vision;
using detector::Box;
using test::refusal;
namespace fs = std::filesystem;

namespace {

/// Each image has a disc, which is the ball, and a bar of the same colour. Colours are blue, green, red.
void drawHall(const fs::path& folder, int count, const cv::Scalar& ball, const cv::Scalar& carpet) {
    fs::create_directories(folder);
    writeAtomically(folder / "classes.txt", "ball\nbar\n");
    for (int i = 0; i < count; ++i) {
        Random random(1, folder.filename().string(), i);
        cv::Mat3b image(120, 160);
        cv::RNG(random.bits()).fill(image, cv::RNG::NORMAL, carpet, cv::Scalar::all(6));
        const cv::Point2d center{random.uniform(20, 140), random.uniform(15, 45) + 60 * (i % 2)};
        const int radius = 5 + static_cast<int>(random.below(8));
        const cv::Rect bar{static_cast<int>(random.below(110)), 80 - 60 * (i % 2) + static_cast<int>(random.below(20)),
                           40, 7};
        cv::circle(image, center, radius, ball, cv::FILLED);
        image(bar).setTo(ball);
        cv::imwrite(folder / std::format("{:03}.png", i), image);
        writeAtomically(folder / std::format("{:03}.txt", i),
                        std::format("0 {} {} {} {}\n1 {} {} 0.25 0.06\n", center.x / 160, center.y / 120, radius / 80.0,
                                    radius / 60.0, (bar.x + 20) / 160.0, (bar.y + 3.5) / 120));
    }
}

double f1Of(const Report& classes, const char* name) {
    return classes.at(name).at("f1").get<double>();
}

} // namespace

class VisionStudyTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    const cv::Scalar orange_{20, 120, 240};
    const cv::Scalar green_{50, 140, 40};

    Project project(std::initializer_list<std::string> assignments) {
        Project project{&study(), 1, Settings(study().settings), scratch_ / ""};
        project.settings.set("data", Paths{scratch_ / "hall"});
        project.settings.set("annotations", Paths{});
        for (const std::string& assignment : assignments) {
            project.settings.assign(assignment);
        }
        return project;
    }

    static fs::path train(Runner::Source source) {
        Runner runner(std::move(source));
        runner.train();
        runner.wait(250);
        if (runner.status().error) {
            std::rethrow_exception(runner.status().error);
        }
        return runner.status().folder;
    }
    fs::path train(std::initializer_list<std::string> assignments) {
        return train(Runner::NewRun{project(assignments)});
    }

    static Model modelOf(const fs::path& run) { return RunReader(run, std::array{&study()}).latestModel(); }
    static Report scores(const fs::path& run) { return study().evaluate(modelOf(run), {}); }

private slots:
    void initTestCase() { drawHall(scratch_ / "hall", 60, orange_, green_); }

    void matchesEachReferenceOnce() {
        const References references{{{10, 10, 10, 10}, {50, 50, 10, 10}}, {{100, 0, 20, 20}}};
        const std::vector<Box> found{{13, 13, 4, 4}, {11, 11, 10, 10}, {54, 54, 3, 3}, {105, 5, 5, 5}};
        const Matching centered = match(found, references, Criterion::Center);
        QCOMPARE((std::array{centered.hits, centered.misses.size(), centered.falseAlarms.size()}),
                 (std::array<std::size_t, 3>{1, 1, 2}));
        QCOMPARE(match(found, references, Criterion::Iou50).falseAlarms.front().width, 4.0F);
    }

    void computesThePapersFitness() {
        const Overlap overlap{.missed = 25, .common = 75, .outside = 225, .all = 1000};
        QCOMPARE(overlap.fitness({1, 0, 0}), 0.75);
        QCOMPARE(overlap.fitness({0, 1, 0}), 0.75);
        QCOMPARE(overlap.fitness({0, 2, 2}), 0.5);
        QCOMPARE(Overlap{.all = 1000}.fitness({1, 1, 1}), 1.0);
    }

    void neverHoldsOutANeighbourOfATrainingFrame() {
        for (std::uint64_t trial = 0; trial < 50; ++trial) {
            Random random(2, "split", trial);
            std::vector<Picture> pictures;
            for (const char* sequence : {"a", "b", "c"}) {
                pictures.insert(pictures.end(), 1 + random.below(200), {"", sequence + std::to_string(trial), "file"});
            }
            const auto roles = splitOf(pictures, Settings(study().settings));
            for (std::size_t i = 1; i < roles.size(); ++i) {
                QVERIFY(pictures[i].sequence != pictures[i - 1].sequence || roles[i] == roles[i - 1] ||
                        roles[i] == Role::Gap || roles[i - 1] == Role::Gap);
            }
            QVERIFY(std::ranges::contains(roles, Role::HeldOut));
        }
    }

    void rulesAloneTellShapesOfOneColourApart() {
        const fs::path run = train({"patch_score=false", "steps=60"});
        const Report report = scores(run);
        QCOMPARE(report["images"].get<int>(), 9);
        QCOMPARE_GT(f1Of(report["classes"], "ball"), 0.9);
        QCOMPARE_GT(f1Of(report["classes"], "bar"), 0.9);
        const std::vector<RuleNote> notes = recognizerOf(modelOf(run)).notes.front();
        QVERIFY(!notes.empty() && std::ranges::is_sorted(notes, std::greater(), &RuleNote::loss));

        const Report image = study().predict(modelOf(run), {{}, {scratch_ / "hall/059.png"}}, {})["images"][0];
        QCOMPARE(image["detections"].size(), 2U);
        QCOMPARE_LT(std::abs(image["detections"][1]["box"][2].get<double>() - 40), 3.0);
    }

    void neverScoresWhatItLearntFrom() {
        Model model = modelOf(train({"classes=ball", "patch_score=false", "steps=5"}));
        model.settings.assign("holdout.share=0.6");
        // The nine held out, and the one that parted them from the rest.
        QCOMPARE(study().evaluate(model, {})["images"].get<int>(), 10);
    }

    void aResumedRunEndsTheSame() {
        setThreadBudget(1);
        const fs::path broken = train({"classes=ball", "preset=paper", "patch_score=false", "steps=7"});
        setThreadBudget(0);
        Runner(Runner::StoredRun{&study(), broken}).change("steps", std::int64_t{20});
        train(Runner::StoredRun{&study(), broken});
        QVERIFY(modelOf(broken).parameters ==
                modelOf(train({"classes=ball", "preset=paper", "patch_score=false", "steps=20"})).parameters);
    }

    void markingOnlyBallsTeachesNothingOfBars() {
        const fs::path annotations = scratch_ / "balls only";
        Dataset dataset({{scratch_ / "hall"}, annotations});
        for (std::size_t i = 0; i < 40; ++i) {
            Example example = dataset.example(i);
            std::erase_if(example.labels.regions, [](const Region& region) { return region.className == "bar"; });
            example.labels.complete.erase("bar");
            dataset.annotate(i, example.labels, example.image.size());
        }
        const fs::path run =
            train({"patch_score=false", "steps=60", "classes=bar", "annotations=" + annotations.string()});
        QCOMPARE_GT(f1Of(scores(run)["classes"], "bar"), 0.9);
    }

    void aChildRunReusesCandidatesAndANewVenueRelearnsColours() {
        const fs::path parent = train({"classes=ball", "patch_score=false", "steps=40"});
        const std::string from = "start.from=" + parent.string();
        const fs::path child = train({"classes=ball", "patch_score=false", "steps=40", from});
        QVERIFY(scores(child)["classes"] == scores(parent)["classes"]);

        drawHall(scratch_ / "venue", 24, {200, 60, 230}, {110, 130, 60});
        const Report report = scores(
            train({"data=" + (scratch_ / "venue").string(), "steps=40", "classes=ball", from, "start.relearn=colors"}));
        QCOMPARE_LT(f1Of(report["before"], "ball"), 0.3);
        QCOMPARE_GT(f1Of(report["classes"], "ball"), 0.85);
    }

    void aRunResumesWithoutTheOneItStartedFrom() {
        const fs::path parent = train({"classes=ball", "patch_score=false", "steps=2"});
        const fs::path child = train({"classes=ball", "patch_score=false", "steps=2", "start.from=" + parent.string()});
        fs::remove_all(parent);
        Runner(Runner::StoredRun{&study(), child}).change("steps", std::int64_t{4});
        QCOMPARE(modelOf(train(Runner::StoredRun{&study(), child})).step, 4);
    }

    void aSampleOfManyPicturesKeepsARareClass() {
        const fs::path many = scratch_ / "many";
        fs::create_directory(many);
        cv::imwrite(scratch_ / "tiny.png", cv::Mat3b(8, 8, cv::Vec3b(50, 140, 40)));
        writeAtomically(scratch_ / "none.txt", "");
        writeAtomically(scratch_ / "one.txt", "0 0.5 0.5 0.5 0.5");
        for (int i = 0; i < 6000; ++i) {
            fs::create_hard_link(scratch_ / "tiny.png", many / std::format("{}.png", i));
            fs::create_hard_link(scratch_ / (i % 100 == 0 ? "one.txt" : "none.txt"), many / std::format("{}.txt", i));
        }
        const Groundwork groundwork =
            layGroundwork(project({"data=" + many.string(), "patch_score=false", "holdout.share=0"}).settings, 1, {});
        QCOMPARE(groundwork.sightings.size(), 5000U);
        QCOMPARE(std::ranges::count_if(groundwork.sightings,
                                       [](const Sighting& one) { return !one.truth[0]->objects.empty(); }),
                 60);
    }

    void findsTheDrawnObjects() {
        const Report classes = scores(train({"data=[]", "drawn=100", "steps=60"}))["classes"];
        for (const char* name : {"ball", "goal", "beacon"}) {
            QCOMPARE_GT(f1Of(classes, name), 0.8);
        }
    }

    void findsRealRobotsOnAnotherDay() {
        REQUIRE_REAL_DATA();
        const fs::path days = test::dataFolder() / "robocup-msl/train";
        Model model = modelOf(train({"data=" + (days / "20220716").string(), "classes=[ball, Obstacle]", "steps=60"}));
        QVERIFY(!recognizerOf(model).model.classes[1].stances.empty());
        model.settings.set("data", Paths{days / "20190606"});
        model.otherData = true;
        const Report classes = study().evaluate(model, {})["classes"];
        QCOMPARE_GT(f1Of(classes, "ball"), 0.7);
        QCOMPARE_GT(f1Of(classes, "obstacle"), 0.55);
    }

    void saysWhatIsMissing() {
        VERIFY_CONTAINS(refusal([&] { train({"classes=bal"}); }), "no class 'bal'; it has: ball, bar");
        VERIFY_CONTAINS(refusal([&] { train({"conditions=[widht > 3]"}); }), "width");
        fs::create_directory(scratch_ / "bare");
        fs::copy(scratch_ / "hall/000.png", scratch_ / "bare");
        VERIFY_CONTAINS(refusal([&] { train({"data=" + (scratch_ / "bare").string()}); }),
                        "No training image has a labelled object");
    }
};

QTEST_APPLESS_MAIN(VisionStudyTest)
#include "vision_study_test.moc"
