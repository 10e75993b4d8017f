// The samples' policies beside their references, and what vector lanes, threads and ranks are worth.

#include "core/engine/parallel.h"
#include "core/engine/run_store.h"
#include "core/flight/control/pegasus.h"
#include "core/flight/settings.h"
#include "core/flight/sim/benchmark.h"
#include "core/flight/trials.h"
#include "tests/flight/runs.h"
#include "tests/support/support.h"

#include <QElapsedTimer>
#include <QProcess>
#include <hwy/targets.h>

#include <numbers>
#include <print>

using namespace kestrel;
using namespace kestrel::flight;
using namespace kestrel::test;

namespace {

struct Run {
    Model model;
    /// From start to finish, and of the search alone.
    double seconds = 0;
    double searchSeconds = 0;
};

Run train(const QString& arguments, const QString& launcher = {}) {
    const Scratch scratch;
    const auto program = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../bin/kestrel";
    QStringList words = QProcess::splitCommand(launcher) << QString::fromStdString(program)
                                                         << QProcess::splitCommand("train " + arguments + " --out run");
    QElapsedTimer timer;
    timer.start();
    QProcess process;
    process.setWorkingDirectory(QString::fromStdString(scratch / ""));
    process.start(words.front(), words.mid(1));
    if (!process.waitForFinished(-1) || process.exitCode() != 0) {
        throw std::runtime_error(process.readAllStandardError().toStdString());
    }
    const double seconds = static_cast<double>(timer.elapsed()) / 1e3;
    const RunReader run(scratch / "run", std::array{&study()});
    return {run.latestModel(), seconds, run.metrics().back().seconds};
}

std::string describe(const Report& flights) {
    return std::format("return {:.1f}, RMS {:.3f} m and {:.2f}°, {} of {} completed, {} crashes",
                       flights["return"].get<double>(), flights["rms_position"].get<double>(),
                       flights["rms_heading"].get<double>() * 180 / std::numbers::pi, flights["completed"].get<int>(),
                       flights["flights"].get<int>(), flights["crashes"].get<int>());
}

void judge(const QString& arguments) {
    const Run run = train(arguments);
    const Report report = study().evaluate(run.model, {});
    std::println("{}, in {:.1f} s: {}\n  in the model: {}\n  simulated pilot: {}", arguments.toStdString(), run.seconds,
                 describe(report), describe(report["in_model"]), describe(report["baselines"]["simulated_pilot"]));
    const Report maneuvers = report.value("maneuvers", Report::object());
    for (const auto& [course, flyers] : maneuvers.items()) {
        for (const auto& [flyer, flights] : flyers.items()) {
            std::println("  {}, {}: {}", course, flyer, describe(flights));
        }
    }
}

void compareWithBounds() {
    for (int seed = 1; seed <= 10; ++seed) {
        const Model model = train(QString("hover-benchmark --set simulator.variation=0.5 --seed %1").arg(seed)).model;
        const benchmark::Bound bound(benchmark::parametersOf(model.settings, model.seed));
        double best = 0;
        for (int episode = 0; episode < 100; ++episode) {
            best += bound.flyEpisode(Random(model.seed, "trial gusts", episode)).total / 100;
        }
        const Trials trials(std::make_shared<const Learnt>(learntOf(model)), model.settings, model.seed);
        const Outcome outcome = trials.fly(Flyer::Policy, World::Simulator, 100, {}).front();
        std::println("varied helicopter {}: {:.1f} with {} crashes; its bound {:.1f}; {:+.1f}%", seed,
                     outcome.meanReturn(), outcome.crashes, best, 100 * (outcome.meanReturn() / best - 1));
    }
}

void compareLanes(const std::string& name, const Model& model) {
    const Learnt learnt = learntOf(model);
    const Policy& policy = learnt.policies.front();
    const Pegasus pegasus(policy, learnt.fit, rewardOf(model.settings), {}, 1);
    const auto rateOf = [&](Width width) {
        const std::vector candidates(8, policy.weights);
        double best = 0;
        for (int round = 0; round < 5; ++round) {
            QElapsedTimer timer;
            timer.start();
            const std::size_t steps = pegasus.estimate(candidates, pegasus.steps(), {}, width).size() *
                                      pegasus.steps() * ScenarioOptions().count;
            best = std::max(best, 1e3 * static_cast<double>(steps) / static_cast<double>(timer.nsecsElapsed()));
        }
        return best;
    };
    setThreadBudget(1);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        const double wide = rateOf(Width::Full);
        const double single = rateOf(Width::OneLane);
        std::println("{}, {}: {:.1f} million steps a second on one core, {:.1f} times one lane's", name,
                     hwy::TargetName(target), wide, wide / single);
    }
    hwy::SetSupportedTargetsForTest(0);
    setThreadBudget(0);
}

} // namespace

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    qputenv("OMPI_ALLOW_RUN_AS_ROOT", "1");
    qputenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    const Run alone = train("heli-maneuvers --threads 1");
    const Run threads = train("heli-maneuvers --threads 2");
    const Run ranks = train("heli-maneuvers --threads 1", KESTREL_MPIRUN " --mca btl self,sm -n 2");
    for (const auto& [name, run] : {std::pair("threads", &threads), std::pair("ranks", &ranks)}) {
        std::println("2 {}: the search is {:.2f} times as fast as one's {:.1f} s, start to finish {:.2f} times, and "
                     "the weights {}",
                     name, alone.searchSeconds / run->searchSeconds, alone.searchSeconds, alone.seconds / run->seconds,
                     run->model.parameters == alone.model.parameters ? "are the same" : "DIFFER");
    }
    compareLanes("hover", train("heli-hover").model);
    compareLanes("following", alone.model);
    for (const char* arguments :
         {"hover-benchmark", "heli-hover", "heli-maneuvers", "heli-hover --set search.method=gradient --set steps=200",
          "heli-hover --set search.method=random-walk --set steps=200"}) {
        judge(arguments);
    }
    compareWithBounds();
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
