// The gantry-shapes sample on five seeds: its time to train, how often it finds the triangle, and the simulator's
// speed.

#include "core/engine/run_store.h"
#include "core/navigation/gantry/batch.h"
#include "core/navigation/gantry/gantry.h"
#include "core/navigation/study.h"
#include "tests/support/program.h"
#include "tests/support/support.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <sys/resource.h>

#include <print>

using namespace kestrel;
using namespace kestrel::navigation;
using namespace kestrel::navigation::gantry;

namespace {

double cpuSeconds(int whose) {
    rusage usage{};
    getrusage(whose, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

/// Counts only the steps of robots whose trial has not ended.
double stepsPerCpuSecond(const Model& model) {
    const Controller controller = controllerOf(model);
    const Trials trials(arenaOf(model.settings), conditionsOf(model.settings));
    const Room room(trials.arena(), trials.conditions());
    Random random(1, "speed");
    std::vector<Scenes> all;
    for (std::vector<Trial> some(laneCount); all.size() < 100; all.emplace_back(some)) {
        for (std::size_t lane = 0; lane < laneCount; ++lane) {
            some[lane] = trials.draw(Stage::Shapes, lane, random);
        }
    }
    Batch batch;
    double steps = 0;
    const double before = cpuSeconds(RUSAGE_SELF);
    for (int pass = 0; pass < 100; ++pass) {
        for (const Scenes& scenes : all) {
            batch.start(controller, room, scenes);
            batch.drive(controller, room, scenes, room.steps);
            steps += std::ranges::fold_left(batch.steps, 0, std::plus());
        }
    }
    return steps / (cpuSeconds(RUSAGE_SELF) - before);
}

void measure(const test::Scratch& scratch, int seed) {
    const auto kestrel = [&](const QStringList& arguments) {
        const auto result = test::Program(scratch / "", arguments + QStringList{"--json"}).finish();
        return result.status == 0 ? result.json() : throw std::runtime_error(result.errors.toStdString());
    };
    const QString run = QString::number(seed);
    QElapsedTimer timer;
    timer.start();
    const double before = cpuSeconds(RUSAGE_CHILDREN);
    kestrel({"train", "gantry-shapes", "--seed", run, "--threads", "2", "--out", run});
    std::print("seed {}: {:.1f} s, {:.1f} s of CPU", seed, static_cast<double>(timer.elapsed()) / 1e3,
               cpuSeconds(RUSAGE_CHILDREN) - before);

    const QJsonObject scores = kestrel({"eval", run});
    const auto percent = [](const QJsonObject& report, const char* rate = "success_rate") {
        return 100 * report[rate].toDouble();
    };
    std::println(
        "; triangle {:.1f}%, rectangle {:.1f}%, no collision {:.1f}%; same outline {:.1f}%, same area {:.1f}%; "
        "hand-wired {:.1f}%; {:.0f} million robot steps per CPU-second",
        percent(scores), percent(scores, "wrong_target_rate"), percent(scores, "collision_free_rate"),
        percent(kestrel({"eval", run, "--set", "gantry.sizes=drawn"})),
        percent(kestrel({"eval", run, "--set", "gantry.sizes=equal_area"})),
        percent(scores["baselines"]["hand_wired"].toObject()),
        stepsPerCpuSecond(RunReader(scratch / run.toStdString(), std::array{&study()}).latestModel()) / 1e6);
}

} // namespace

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    const test::Scratch scratch;
    for (int seed = 1; seed <= 5; ++seed) {
        measure(scratch, seed);
    }
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
