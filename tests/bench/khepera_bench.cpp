// The Khepera's evolution and its simulator's speed, beside a hand-wired vehicle and Enki.

#include "core/navigation/khepera/fleet.h"
#include "core/navigation/khepera/settings.h"
#include "tests/support/program.h"
#include "tests/support/support.h"

#include <QElapsedTimer>
#include <hwy/targets.h>
#include <sys/resource.h>

#ifdef KESTREL_WITH_ENKI
#include <enki/robots/khepera/Khepera.h>
#endif

#include <algorithm>
#include <ctime>
#include <print>

using namespace kestrel;
using namespace kestrel::navigation;
using namespace kestrel::navigation::khepera;

namespace {

constexpr int trialSteps = 600;

/// Robot steps per CPU-second. `drive` runs some whole trials and returns how many.
double rateOf(const auto& drive) {
    const std::clock_t start = std::clock();
    double trials = 0;
    while (std::clock() - start < CLOCKS_PER_SEC) {
        trials += drive();
    }
    return trials * trialSteps * CLOCKS_PER_SEC / static_cast<double>(std::clock() - start);
}

double ownRate(const FreeSpace& space) {
    const std::vector<SettingSpec> specs = describeSettings();
    const Conditions conditions = conditionsOf(Settings(specs));
    Random random(1, "speed");
    return rateOf([&] {
        Fleet fleet(space.arena(), conditions, space.island());
        while (fleet.size() < 64) {
            fleet.add(handWired(), space.randomPose(random), random.bits());
        }
        fleet.step(trialSteps);
        return 64;
    });
}

#ifdef KESTREL_WITH_ENKI
/// Enki's own Khepera in the same arena, from the same starts, with the same period and weights. Its lengths are
/// centimetres, and its readings reach 1200.
double enkiRate(const FreeSpace& space) {
    const auto place = [](Point point) { return Enki::Point(100 * point.x, 100 * point.y); };
    const Enki::Point size = place(space.arena().bounds().high);
    Enki::World world(size.x, size.y);
    for (const Obstacle& obstacle : space.arena().obstacles) {
        auto* cylinder = new Enki::PhysicalObject;
        cylinder->setCylindric(100 * obstacle.radius, 5, -1);
        cylinder->pos = place(obstacle.center);
        world.addObject(cylinder);
    }
    auto* robot = new Enki::Khepera;
    world.addObject(robot);
    const std::array sensors{&robot->infraredSensor0, &robot->infraredSensor1, &robot->infraredSensor2,
                             &robot->infraredSensor3, &robot->infraredSensor4, &robot->infraredSensor5,
                             &robot->infraredSensor6, &robot->infraredSensor7};
    const Weights weights = handWired();
    const auto speed = [&](std::size_t wheel) {
        double sum = weights[wheel][input::bias];
        for (std::size_t sensor = 0; sensor < sensorCount; ++sensor) {
            sum += weights[wheel][sensor] * std::clamp(sensors[sensor]->getValue() / 1200, 0.0, 1.0);
        }
        return 100 * topSpeed * std::clamp(sum, -1.0, 1.0);
    };
    Random random(1, "speed");
    return rateOf([&] {
        const Pose start = space.randomPose(random);
        random.bits();
        robot->pos = place(start.position);
        robot->angle = start.heading;
        for (int step = 0; step < trialSteps; ++step) {
            world.step(period);
            robot->leftSpeed = speed(0);
            robot->rightSpeed = speed(1);
        }
        return 1;
    });
}
#endif

void measureSpeed() {
    const FreeSpace space = freeSpaceOf(presetArena("open"));
    std::println("Robot steps per CPU-second, in 80 x 50 cm with 8 cylinders and 8 noisy sensors");
#ifdef KESTREL_WITH_ENKI
    const double enki = enkiRate(space);
    std::println("  Enki: {:.2f} million", enki / 1e6);
#else
    const double enki = 0;
    std::println("  Enki is not installed (Debian: libenki-dev)");
#endif
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        const double rate = ownRate(space);
        std::println("  Kestrel, {}: {:.1f} million{}", hwy::TargetName(target), rate / 1e6,
                     enki > 0 ? std::format(", {:.0f} times Enki", rate / enki) : "");
    }
}

/// Of the programs that have ended.
double childCpuSeconds() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

void measureEvolution(const QString& controller) {
    const test::Scratch scratch;
    const auto kestrel = [&](const QStringList& arguments) {
        const auto result = test::Program(scratch / "", arguments + QStringList{"--json"}).finish();
        return result.status == 0 ? result.json() : throw std::runtime_error(result.errors.toStdString());
    };
    std::println("khepera-maze, {}, on 2 threads; 1,000 starts of 60 s; the hand-wired vehicle in brackets",
                 controller.toStdString());
    for (int seed = 1; seed <= 10; ++seed) {
        const QString run = QString::number(seed);
        const double cpuBefore = childCpuSeconds();
        QElapsedTimer timer;
        timer.start();
        kestrel({"train", "khepera-maze", "--seed", run, "--out", run, "--threads", "2", "--set",
                 "khepera.controller=" + controller});
        std::println("  seed {}: {:.1f} s, {:.1f} CPU-seconds", seed, static_cast<double>(timer.elapsed()) / 1e3,
                     childCpuSeconds() - cpuBefore);
        for (const char* arena : {"loop", "open", "yard", "maze"}) {
            const QJsonValue own = kestrel({"eval", run, "--set", QString("eval.arena=") + arena});
            std::print("    {}:", arena);
            for (const char* field : {"fitness", "collision_free_rate", "laps", "forward_share"}) {
                if (!own[field].isNull()) {
                    std::print("  {} {:.3f} ({:.3f})", field, own[field].toDouble(),
                               own["baselines"]["hand_wired"][field].toDouble());
                }
            }
            std::println();
        }
    }
}

} // namespace

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    measureSpeed();
    measureEvolution("braitenberg");
    measureEvolution("recurrent");
    return 0;
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
