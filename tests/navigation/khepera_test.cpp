#include "core/io/file.h"
#include "core/navigation/khepera/export_c.h"
#include "core/navigation/khepera/fleet.h"
#include "core/navigation/khepera/settings.h"
#include "tests/support/support.h"

#include <QProcess>
#include <hwy/targets.h>

#include <format>
#include <sstream>

using namespace kestrel;
using namespace kestrel::navigation;
using namespace kestrel::navigation::khepera;

namespace {

constexpr Conditions noisy{{0.02F, 0.05F, 0.05F}, {1, 1, 1}};

Weights steady(float left, float right) {
    Weights weights{};
    weights[0][input::bias] = left;
    weights[1][input::bias] = right;
    return weights;
}

Weights randomWeights(Random& random) {
    Weights weights = handWired();
    for (auto& wheel : weights) {
        std::ranges::for_each(wheel, [&](float& weight) { weight += static_cast<float>(random.uniform(-1, 1)); });
    }
    return weights;
}

/// From the origin, along x.
Robot after(int steps, const Arena& arena, const Weights& weights, const Conditions& conditions = {}) {
    Fleet fleet(arena, conditions);
    fleet.add(weights, {});
    fleet.step(steps);
    return fleet.robot(0);
}

Arena wallAhead(double distance) {
    return {.walls = {{{distance, -1}, {distance, 1}}}};
}

/// How far a ray gets, found by stepping along it as far as the clearance allows.
double march(const Arena& arena, Point origin, double heading) {
    double distance = 0;
    double room = 1;
    while (room > 1e-8 && distance < sensorRange) {
        room = arena.clearance(origin + direction(heading) * distance);
        distance += room;
    }
    return std::min(distance, sensorRange);
}

bool near(double one, double other, double tolerance = 1e-5) {
    return std::abs(one - other) <= tolerance;
}

constexpr std::string_view replayProgram = R"(
#include "controller.h"
#include "controller.h"
#include <stdio.h>
int main(void) {
    kestrel_controller controller;
    float sensors[8], wheels[2];
    kestrel_controller_reset(&controller);
    for (int i = 0; scanf("%f", &sensors[i % 8]) == 1; ++i) {
        if (i % 8 < 7) continue;
        kestrel_controller_step(&controller, sensors, wheels);
        printf("%.9g %.9g\n", wheels[0], wheels[1]);
    }
    return 0;
}
)";

} // namespace

/// Each test runs on each instruction set that the processor has.
class KheperaTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() {
        QTest::addColumn<qint64>("target");
        for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
            QTest::newRow(hwy::TargetName(target)) << qint64{target};
        }
    }

    void init() {
        QFETCH_GLOBAL(qint64, target);
        hwy::SetSupportedTargetsForTest(target);
    }

    void sensorsRespondToAWallAsRealOnesDo() {
        for (const auto& [distance, response] :
             {Point{0.005, 1}, {0.015, 1}, {0.021, 0.77}, {0.025, 0.44}, {0.031, 0.16}, {0.041, 0.01}, {0.06, 0}}) {
            for (std::size_t sensor = 0; sensor < sensorCount; ++sensor) {
                Fleet fleet(wallAhead(radius + distance), noisy);
                Fleet exact(wallAhead(radius + distance), {});
                exact.add({}, {{}, -sensorAngles[sensor]});
                QVERIFY(near(exact.robot(0).readings[sensor], response));
                double mean = 0;
                for (std::size_t robot = 0; robot < 200; ++robot) {
                    fleet.add({}, {{}, -sensorAngles[sensor]}, robot);
                    mean += fleet.robot(robot).readings[sensor] / 200;
                }
                QVERIFY(near(mean, response, 0.035));
            }
        }
    }

    void sensorsSeeTheNearestThingOnTheirRays() {
        Random random(1, "rays");
        Arena arena;
        for (int thing = 0; thing < 37; ++thing) {
            const Point place{random.uniform(), random.uniform()};
            arena.walls.push_back({place, place + direction(random.uniform(0, 7)) * 0.12});
            arena.obstacles.push_back({{random.uniform(), random.uniform()}, random.uniform(0.005, 0.03)});
        }
        const FreeSpace space = freeSpaceOf(arena);
        Fleet fleet(space.arena(), {});
        while (fleet.size() < 200) {
            fleet.add({}, space.randomPose(random));
        }
        int hits = 0;
        for (std::size_t index = 0; index < fleet.size(); ++index) {
            const Robot robot = fleet.robot(index);
            for (std::size_t sensor = 0; sensor < sensorCount; ++sensor) {
                double expected = sensorRange;
                for (const double aside : {-sensorHalfAngle, 0.0, sensorHalfAngle}) {
                    expected = std::min(expected, march(space.arena(), robot.ray(sensor).from,
                                                        robot.pose.heading + sensorAngles[sensor] + aside));
                }

                const auto seeInCone = [&](Point center, double size) {
                    const Point offset = center - robot.ray(sensor).from;
                    const double aside = std::atan2(offset.y, offset.x) - robot.pose.heading - sensorAngles[sensor];
                    if (std::cos(aside) > std::cos(sensorHalfAngle)) {
                        expected = std::min(expected, std::hypot(offset.x, offset.y) - size);
                    }
                };
                for (const auto& [from, to] : arena.walls) {
                    seeInCone(from, 0);
                    seeInCone(to, 0);
                }
                for (const auto& [center, size] : arena.obstacles) {
                    seeInCone(center, size);
                }
                // Those distances are taken along the nearest ray, which makes them up to 1% short.
                QVERIFY(robot.distances[sensor] < expected + 5e-5 && robot.distances[sensor] > expected - 7e-4);
                hits += expected < sensorRange ? 1 : 0;
            }
        }
        QVERIFY(hits > 200);
    }

    void noiseHasTheDeviationAskedFor() {
        Fleet fleet(wallAhead(radius + 0.025), {{0.02F, 0, 0.05F}, {1, 1, 1}});
        double sensor = 0;
        double motor = 0;
        fleet.add(steady(0.5F, 0.5F), {}, 3);
        constexpr int steps = 4000;
        for (int step = 0; step < steps; ++step) {
            fleet.step();
            motor += std::pow(fleet.robot(0).wheelSpeeds[1] / 0.04 - 1, 2) / steps;
            fleet.place(0, {{}, -sensorAngles[0]});
            sensor += std::pow(fleet.robot(0).readings[0] - 0.44, 2) / steps;
        }
        QVERIFY(near(std::sqrt(sensor), 0.02, 0.001) && near(std::sqrt(motor), 0.05, 0.0025));
    }

    void drivesOnTheArcThatItsWheelsGive() {
        QVERIFY(near(after(10, {}, steady(5, 5)).pose.position.x, 0.08));
        const double turn = (0.08 - 0.02) / 0.053 * 2;
        const double arcRadius = 0.05 * 2 / turn;
        const Pose pose = after(20, {}, steady(0.25F, 1)).pose;
        QVERIFY(near(pose.heading, turn));
        QVERIFY(near(pose.position.x, arcRadius * std::sin(turn)));
        QVERIFY(near(pose.position.y, arcRadius * (1 - std::cos(turn))));
    }

    void scoresAsFloreanoAndMondada() {
        const Arena alongside{.walls = {{{-1, radius + 0.025}, {1, radius + 0.025}}}};
        const Score straight = after(10, alongside, steady(0.5F, 0.5F)).score;
        QVERIFY(near(straight.terms.clearance, 0.56) && near(straight.fitness, 0.5 * 0.56));
        const Score turning = after(10, {}, steady(-0.75F, 0.25F)).score;
        QVERIFY(near(turning.terms.speed, 0.5) && near(turning.terms.straightness, 1 - std::sqrt(0.5)));
        QVERIFY(near(turning.fitness, 0.5 * (1 - std::sqrt(0.5))) && near(turning.cleanFitness, -turning.fitness));
        QVERIFY(near(turning.distance, 0.02) && turning.forwardDistance == 0);
        QCOMPARE(after(10, {}, steady(-1, 1)).score.fitness, 0.0);
        QVERIFY(near(after(1, alongside, steady(0.5F, 0.5F), {{}, {2, 0.3F, 0.5F}}).fitness, 0.25 * std::sqrt(0.56)));
        QCOMPARE(after(1, {}, steady(-1, 1), {{}, {1, 0, 1}}).fitness, 1.F);
    }

    void stopsAtWhatItRunsInto() {
        for (const Arena& arena : {wallAhead(0.11), Arena{.obstacles = {{{0.14, 0}, 0.03}}},
                                   Arena{.walls = {{{0.11, 0}, {0.3, 0}}}}, Arena{.walls = {{{0.11, 0}, {0.11, 0}}}}}) {
            const Robot robot = after(50, arena, steady(1, 1));
            QVERIFY(robot.touching && robot.score.collisions == 1);
            QVERIFY(near(robot.pose.position.x, 0.08) && near(robot.score.distance, 0.08));
        }
        QVERIFY(after(5, wallAhead(0.02), steady(-1, -1)).pose.position.x < -0.039);
        QCOMPARE(after(5, wallAhead(0.02), steady(1, 1)).pose.position.x, 0.0);
    }

    void countsLapsAroundAnIsland() {
        for (const float sense : {1.F, -1.F}) {
            Fleet fleet({}, {}, Point{0, sense * 0.0795});
            fleet.add(steady(0.75F - sense / 4, 0.75F + sense / 4), {});
            fleet.step(300);
            QVERIFY(near(fleet.score(0).laps, sense * 30 * 0.04 / 0.053 / (2 * std::numbers::pi), 1e-3));
        }
    }

    void aRobotDrivesAloneAsInACrowdAndNeverIntoAnything() {
        const FreeSpace space = freeSpaceOf(presetArena("yard"));
        Random random(1, "crowd");
        Fleet crowd(space.arena(), noisy);
        std::vector<Fleet> alone(21, crowd);
        for (std::size_t robot = 0; robot < alone.size(); ++robot) {
            const Weights weights = robot % 3 == 0 ? steady(1, 0.9F) : randomWeights(random);
            const Pose pose = space.randomPose(random);
            crowd.add(weights, pose, robot);
            alone[robot].add(weights, pose, robot);
            alone[robot].step(300);
        }
        for (int step = 0; step < 300; ++step) {
            crowd.step();
            crowd.setArena(space.arena());
            for (std::size_t robot = 0; robot < crowd.size(); ++robot) {
                QVERIFY(space.arena().clearance(crowd.robot(robot).pose.position) > radius - 1e-6);
            }
        }
        for (std::size_t robot = 0; robot < crowd.size(); ++robot) {
            QVERIFY(crowd.robot(robot).pose == alone[robot].robot(0).pose);
            QVERIFY(crowd.score(robot).fitness == alone[robot].score(0).fitness);
        }
    }

    void exportedCSteersAsTheSimulatorDoes() {
        Random random(1, "export");
        Weights weights = randomWeights(random);
        weights[0][0] = 3;
        weights[1][7] = 1e-7F;
        const test::Scratch scratch;
        writeAtomically(scratch / "controller.h", exportC(weights));
        writeAtomically(scratch / "main.c", replayProgram);
        QProcess process;
        process.setWorkingDirectory(QString::fromStdString(scratch / "."));
        process.start(KESTREL_C_COMPILER,
                      {"-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "main.c", "-o", "robot"});
        QVERIFY2(process.waitForFinished(-1) && process.exitCode() == 0, process.readAllStandardError());

        const Arena arena = presetArena("loop");
        Fleet fleet(arena, noisy);
        fleet.add(weights, arena.start);
        process.start(QString::fromStdString(scratch / "robot"), QStringList());
        std::vector<float> expected;
        for (int step = 0; step < 600; ++step) {
            for (const float reading : fleet.robot(0).readings) {
                process.write(std::format("{} ", reading).c_str());
            }
            fleet.step();
            expected.append_range(fleet.robot(0).activations);
        }
        process.closeWriteChannel();
        QVERIFY(process.waitForFinished(-1));
        std::istringstream output(process.readAll().toStdString());
        for (const float activation : expected) {
            double speed = 0;
            QVERIFY(output >> speed && near(speed, activation * topSpeed, 1e-6));
        }
        QVERIFY(std::ranges::count_if(expected, [](float one) { return std::abs(one) < 1; }) > 100);
    }
};

QTEST_GUILESS_MAIN(KheperaTest)
#include "khepera_test.moc"
