#include "core/io/file.h"
#include "core/navigation/gantry/export_c.h"
#include "core/navigation/gantry/fitness.h"
#include "core/navigation/gantry/genotype.h"
#include "core/navigation/gantry/robot.h"
#include "tests/support/support.h"

#include <QProcess>
#include <hwy/targets.h>

#include <algorithm>
#include <ranges>
#include <sstream>

using namespace kestrel;
using namespace kestrel::navigation;
using namespace kestrel::navigation::gantry;

namespace {

constexpr double pi = std::numbers::pi;

/// With things in front of the targets, and a target on an inner wall.
Arena cluttered() {
    Arena arena = presetArena("gantry");
    arena.walls.push_back({{1.0, 0.7}, {1.3, 0.55}});
    arena.obstacles = {{{0.4, 0.7}, 0.04}, {{0.2, 0.2}, 0.06}};
    arena.targets.push_back({Shape::Triangle, {1.15, 0.62}, 0.15, 0.2});
    return arena;
}

/// After many mutations, with hidden units and loops.
Controller grown(std::uint64_t index) {
    Random random(1, "controller", index);
    Genotype genotype = randomGenotype(random);
    for (int generation = 0; generation < 10; ++generation) {
        genotype = offspring(genotype, randomGenotype(random), {0.3, 0.2, 1}, random);
    }
    return express(genotype);
}

/// Each wheel at a constant share of the top speed.
Controller constant(double left, double right) {
    Controller controller;
    for (auto&& [unit, share] : std::views::zip(controller.units, std::array{left, -left, right, -right})) {
        unit.bias = static_cast<std::int32_t>(share * (1 << weightBits));
    }
    return controller;
}

/// One pixel, by casting its ray at everything in three dimensions.
int traced(const Arena& arena, const Trial& trial, const Pose& pose, int column, int row) {
    const double focal = 32 / std::tan(Conditions().fieldOfView / 2);
    const Point ray = direction(pose.heading) + direction(pose.heading + pi / 2) * ((31.5 - column) / focal);
    const auto meet = [&](const Wall& wall) {
        const Point along = wall.to - wall.from;
        const Point offset = wall.from - pose.position;
        const double share = offset.cross(ray) / ray.cross(along);
        const double depth = offset.cross(along) / ray.cross(along);
        return std::pair(share >= 0 && share <= 1 && depth > 0 ? depth : 1e9, share);
    };
    double nearest = 1e8;
    for (const Wall& wall : arena.walls) {
        nearest = std::min(nearest, meet(wall).first + 1e-6);
    }
    for (const Obstacle& obstacle : arena.obstacles) {
        const double depth = (obstacle.center - pose.position).dot(ray) / ray.dot(ray);
        if (depth > 0 && (pose.position + ray * depth - obstacle.center).length() < obstacle.radius) {
            nearest = std::min(nearest, depth);
        }
    }
    for (const Paper& paper : trial.papers) {
        const auto [depth, share] = meet(paper.base);
        const double height = cameraHeight + depth * (31.5 - row) / focal;
        const double top = paper.height * (paper.shape == Shape::Triangle ? 1 - std::abs(2 * share - 1) : 1);
        if (depth < nearest && height >= 0 && height <= top) {
            return paper.grey;
        }
    }
    return trial.backdrop;
}

/// Standard output and error together.
std::string outputOf(const QString& program, const QStringList& arguments, const std::filesystem::path& folder,
                     const std::string& input = {}) {
    QProcess process;
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.setWorkingDirectory(QString::fromStdString(folder));
    process.start(program, arguments);
    process.write(QByteArray::fromStdString(input));
    process.closeWriteChannel();
    return process.waitForFinished(-1) ? process.readAll().toStdString() : "did not run";
}

constexpr std::string_view cProgram = R"(#include "controller.h"
#include <stdio.h>
int main(void) {
    kestrel_controller controller;
    unsigned char image[KESTREL_IMAGE_SIZE * KESTREL_IMAGE_SIZE];
    int bumpers[4];
    float wheels[2];
    while (fread(image, sizeof image, 1, stdin) == 1) {
        for (int side = 0; side < 4; ++side) bumpers[side] = getchar();
        if (getchar()) kestrel_controller_reset(&controller);
        kestrel_controller_step(&controller, image, bumpers, wheels);
        printf("%.9f %.9f\n", (double)wheels[0], (double)wheels[1]);
    }
    return 0;
}
)";

} // namespace

class GantryRobotTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { hwy::SetSupportedTargetsForTest(0); }

    void theImageIsWhatARayTracerSees() {
        const Trials trials(cluttered(), {});
        Random random(1, "images");
        int lit = 0;
        int wrong = 0;
        for (std::size_t turn = 0; turn < 300; ++turn) {
            const Trial trial = trials.draw(static_cast<Stage>(turn / 100), turn, random);
            const Image image = Robot({}, trials.arena(), trial).image();
            for (const auto [pixel, grey] : image | std::views::enumerate) {
                lit += grey != trial.backdrop ? 1 : 0;
                wrong += grey != traced(trials.arena(), trial, trial.start, pixel % 64, pixel / 64) ? 1 : 0;
            }
        }
        QVERIFY(lit > 30000);
        // Single precision may put a pixel's centre on the other side of an edge.
        QVERIFY2(wrong <= 10, qPrintable(QString::number(wrong)));
    }

    void fieldsReadWhatTheFullImageShows_data() {
        QTest::addColumn<qint64>("target");
        for (const std::int64_t target : {HWY_SSE2, HWY_AVX2, HWY_AVX3}) {
            if ((hwy::SupportedTargets() & target) != 0) {
                QTest::newRow(hwy::TargetName(target)) << qint64{target};
            }
        }
    }

    /// A batch's lanes, which never render an image, against single robots' images.
    void fieldsReadWhatTheFullImageShows() {
        QFETCH(qint64, target);
        hwy::SetSupportedTargetsForTest(target);
        const Trials trials(cluttered(), {});
        const Room room(trials.arena(), {});
        Random random(1, "fields");
        std::array<int, greyLevels> seen{};
        for (std::size_t index = 0; index < 24; ++index) {
            const Controller controller = index == 2 ? handWired() : grown(index);
            std::vector<Trial> some;
            std::vector<Robot> robots;
            for (std::size_t lane = 0; lane < laneCount; ++lane) {
                some.push_back(trials.draw(static_cast<Stage>(index % 3), lane, random));
                robots.emplace_back(controller, trials.arena(), some.back());
            }
            const Scenes scenes(some);
            Batch batch;
            batch.start(controller, room, scenes);
            for (int round = 0; round < 30; ++round) {
                for (auto&& [lane, robot] : robots | std::views::enumerate) {
                    const Image image = robot.image();
                    for (const auto& [node, field] : controller.fields | std::views::enumerate) {
                        QCOMPARE(batch.activations[node][lane], field.read(image) * fullActivation / 15);
                        QCOMPARE(robot.levels()[node], field.read(image));
                        ++seen[field.read(image)];
                    }
                    QCOMPARE(batch.result(lane, room).score, robot.result().score);
                    robot.step(10);
                }
                batch.drive(controller, room, scenes, 10);
            }
        }
        QVERIFY(std::ranges::min(seen) > 0);
    }

    void wheelsDriveArcs() {
        Robot robot(constant(0.5, 1), {}, {}, {.motorNoise = 0});
        robot.step(40);
        const double turned = 0.5 * topSpeed / wheelBase * 4;
        const double arc = 1.5 * wheelBase;
        QVERIFY(std::abs(robot.pose().heading - turned) < 1e-3);
        QVERIFY((robot.pose().position - Point{std::sin(turned), 1 - std::cos(turned)} * arc).length() < 5e-4);
    }

    void motorNoiseHasItsStatedSpread() {
        Robot robot(constant(1, 1), {}, {}, {.steps = 5000});
        std::array<double, 3> products{};
        for (int step = 0; step < 4000; ++step) {
            robot.step();
            const double left = robot.wheelSpeeds()[0] / topSpeed - 1;
            const double right = robot.wheelSpeeds()[1] / topSpeed - 1;
            products = {products[0] + left * left, products[1] + right * right, products[2] + left * right};
        }
        QVERIFY(std::abs(std::sqrt(products[0] / 4000) - 0.05) < 0.002);
        QVERIFY(std::abs(std::sqrt(products[1] / 4000) - 0.05) < 0.002);
        QVERIFY(std::abs(products[2] / products[0]) < 0.06);
    }

    void aWallStopsItAndPressesABumper_data() {
        QTest::addColumn<double>("heading");
        QTest::addColumn<double>("speed");
        QTest::addColumn<int>("side");
        QTest::newRow("front") << 0.2 << 1.0 << 0;
        QTest::newRow("left") << -1.0 << 1.0 << 1;
        QTest::newRow("back") << pi << -1.0 << 2;
        QTest::newRow("right") << 1.0 << 1.0 << 3;
    }

    void aWallStopsItAndPressesABumper() {
        QFETCH(double, heading);
        QFETCH(double, speed);
        QFETCH(int, side);
        Robot robot(constant(speed, speed), {.walls = {{{0.3, -2}, {0.3, 2}}}}, {.start = {{}, heading}},
                    {.motorNoise = 0});
        robot.step(5);
        QCOMPARE(robot.bumpers(), Bumpers{});
        QVERIFY(!robot.result().collided);
        robot.step(100);
        Bumpers expected{};
        expected[side] = true;
        QCOMPARE(robot.bumpers(), expected);
        QVERIFY(robot.result().collided);
        QVERIFY(robot.pose().position.x <= 0.3 - radius && robot.pose().position.x > 0.28 - radius);
    }

    void trialsEndAtATargetOrWithTheTime() {
        const Arena arena = presetArena("gantry");
        Robot robot(constant(1, 1), arena, trialAsDrawn(arena, Stage::Shapes), {.motorNoise = 0});
        const auto from = [&](double x) {
            robot.place({{x, 0.3}, pi / 2});
            robot.step(1000);
            return robot.result();
        };
        const std::array results{from(0.45), from(1.05), from(0.75)};
        QCOMPARE(results[0].outcome, Outcome::Reached);
        QCOMPARE(results[0].steps, 37);
        QCOMPARE(results[1].outcome, Outcome::Mistaken);
        QCOMPARE(results[2].outcome, Outcome::TimedOut);
        QCOMPARE(results[2].steps, Conditions().steps);
        QVERIFY(results[0].score > 0.9 && results[1].score < 0.5 && results[2].score < 0.5);
    }

    void nothingScoresLessThanStandingStill() {
        const Trials trials(cluttered(), {});
        const Exam exam(trials, Stage::Shapes, 32, 32, Random(1, "worst"));
        QCOMPARE(exam.sit({}).fitness, 0.0);
        for (std::size_t index = 0; index < 30; ++index) {
            QVERIFY(exam.sit(grown(index)).fitness >= 0);
        }
        QVERIFY(Exam(trials, Stage::Shapes, 256, 4, Random(1, "worst")).sit(handWired()).fitness > 0.01);
    }

    void itSeesEditsWhileItDrives() {
        Arena arena = presetArena("gantry");
        arena.start = {{0.45, 0.2}, pi / 2};
        Robot robot(handWired(), arena, trialAsDrawn(arena, Stage::Shapes));
        robot.step(3);
        const Pose before = robot.pose();
        QCOMPARE(robot.levels()[2], 15);
        arena.obstacles.push_back({{0.45, 0.7}, 0.1});
        robot.setScene(arena, trialAsDrawn(arena, Stage::Shapes));
        QCOMPARE(robot.pose(), before);
        QCOMPARE(robot.levels(), Levels{});
        robot.setController(constant(-1, -1));
        robot.step();
        QVERIFY(robot.pose().position.y < before.position.y);
    }

    void exportedCDrivesAsTheSimulatorDoes_data() {
        QTest::addColumn<int>("index");
        QTest::newRow("hand-wired") << -1;
        QTest::newRow("grown") << 0;
        QTest::newRow("grown further") << 100;
    }

    void exportedCDrivesAsTheSimulatorDoes() {
        QFETCH(int, index);
        const Conditions exact{.motorNoise = 0};
        const Trials trials(cluttered(), exact);
        const Exam exam(trials, Stage::Large, 16, 1, Random(1, "lively"));
        Controller controller = handWired();
        // One that has hidden units, finds the target at times and runs into things at others.
        for (bool lively = index < 0; !lively; ++index) {
            controller = grown(index);
            const Tally tally = exam.sit(controller);
            lively = controller.hiddenCount() >= 2 && tally.reached > 0.2 && tally.collisionFree < 0.9;
        }
        const test::Scratch scratch;
        const std::string header = headerOf(controller, exact);
        QVERIFY(!header.contains("#include"));
        writeAtomically(scratch / "controller.h", header);
        writeAtomically(scratch / "main.c", cProgram);
        QCOMPARE(outputOf(KESTREL_C_COMPILER,
                          {"-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wdouble-promotion",
                           "-Werror", "main.c", "-o", "robot"},
                          scratch / "."),
                 "");

        std::string input;
        std::vector<float> expected;
        Random random(1, "export");
        for (std::size_t turn = 0; turn < 12; ++turn) {
            Robot robot(controller, trials.arena(), trials.draw(static_cast<Stage>(turn % 3), turn, random), exact);
            while (robot.outcome() == Outcome::Driving) {
                input.append_range(robot.image());
                input.append_range(robot.bumpers());
                input += static_cast<char>(robot.result().steps == 0);
                robot.step();
                expected.append_range(robot.wheelSpeeds());
            }
        }
        std::istringstream output(outputOf(QString::fromStdString(scratch / "robot"), {}, scratch / ".", input));
        const auto speeds = std::views::istream<float>(output) | std::ranges::to<std::vector>();
        QCOMPARE(speeds.size(), expected.size());
        for (const auto [actual, simulated] : std::views::zip(speeds, expected)) {
            // One count of a motor output is 4e-5 m/s.
            QVERIFY(std::abs(actual - simulated) < 1e-7);
        }
    }
};

QTEST_GUILESS_MAIN(GantryRobotTest)
#include "gantry_robot_test.moc"
