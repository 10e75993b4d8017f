// Prediction errors, the bands' coverage, the cached model beside exact regression, and how a fit grows with its logs.

#include "core/flight/learnt.h"
#include "core/flight/sim/simulator.h"
#include "tests/flight/runs.h"
#include "tests/support/program.h"
#include "tests/support/support.h"

#include <QElapsedTimer>
#include <sys/resource.h>

#include <print>
#include <ranges>

using namespace kestrel;
using namespace kestrel::flight;
using namespace kestrel::test;

namespace {

double secondsOf(const auto& work) {
    QElapsedTimer timer;
    timer.start();
    work();
    return static_cast<double>(timer.nsecsElapsed()) / 1e9;
}

/// The simulator flies at 50 Hz, so a row is put between every two.
Flight atTwiceTheRate(const Flight& flight) {
    Flight fine{.name = flight.name, .period = flight.period / 2};
    for (const auto& [now, next] : flight.states | std::views::pairwise) {
        fine.controls.insert(fine.controls.end(), 2, flight.controls[fine.states.size() / 2]);
        fine.states.push_back(now);
        fine.states.push_back({(now.position + next.position) / 2, now.attitude.slerp(0.5, next.attitude),
                               (now.velocity + next.velocity) / 2, (now.rates + next.rates) / 2});
    }
    return fine;
}

void timeLongLogs(const Scratch& scratch) {
    for (const int minutes : {15, 30, 60}) {
        const auto folder = scratch / std::format("{} minutes", minutes);
        {
            auto flights = recordFlights(
                flightSettings({std::format("simulator.flights={}", minutes / 5), "simulator.duration=300"}), 1);
            std::ranges::transform(flights, flights.begin(), atTwiceTheRate);
            writeLogs(flights, folder);
        }
        const QString run = QString("run%1").arg(minutes);
        const double seconds = secondsOf([&] {
            for (const QStringList& command :
                 {QStringList{"train", "heli-model", "--out", run, "--data", QString::fromStdString(folder)},
                  {"eval", run}}) {
                if (const auto result = Program(scratch / "", command).finish(); result.status != 0) {
                    throw std::runtime_error(result.errors.toStdString());
                }
            }
        });
        rusage usage{};
        getrusage(RUSAGE_CHILDREN, &usage);
        std::println("{} minutes at 100 Hz: train and eval in {:.1f} s; peak memory so far {:.2f} GB", minutes, seconds,
                     static_cast<double>(usage.ru_maxrss) * 1024 / 1e9);
    }
}

Model onOtherData(Model model, const Paths& data) {
    model.settings.set("data", data);
    model.otherData = true;
    return model;
}

void printErrors(const std::string& name, const Model& model) {
    const Report report = study().evaluate(model, {});
    std::println("{}: the best is {}", name, report["best"].get<std::string>());
    for (const auto& [method, errors] : report["models"].items()) {
        std::println("  {:18} {}", method, errors.dump());
    }
}

/// Leaves out each log in turn.
void printCoverage(const std::string& name, const Paths& logs) {
    Eigen::ArrayXd inside;
    double rows = 0;
    for (const auto& log : logs) {
        Paths others = logs;
        std::erase(others, log);
        const Model model = onOtherData(trained(withData(flightSettings({"split.test=0"}), others)), {log});
        const Inspection inspection(model);
        const auto data = dataOf(model, {});
        const auto shares = inspection.errors(inspection.best(), data->test, inspection.reach(), true, {}).insideAll;
        const auto own = static_cast<double>(
            std::ranges::fold_left(data->test[0].usable | std::views::transform(&RowSpan::size), 0UZ, std::plus()));
        inside.conservativeResizeLike(Eigen::ArrayXd::Zero(std::ssize(shares)));
        inside += own * Eigen::ArrayXd::Map(shares.data(), std::ssize(shares));
        rows += own;
    }
    std::println("{}: the bands hold {:.1f}% to {:.1f}% over the horizons to 1 s", name, 100 * inside.minCoeff() / rows,
                 100 * inside.maxCoeff() / rows);
}

void compareWithExact(const std::string& name, Model model) {
    const Fit fit = learntOf(model).fit;
    const FittedModel& local = fit[Method::Local];
    const auto data = dataOf(model, {});
    const ExactRegression exact({fit.basis(), piecesOf(data->training)}, structureOf(fit.basis(), fit.channels, {}),
                                local.kernel, local.ridge);
    const std::vector<Start> starts = startsIn(fit.basis(), piecesOf(data->test), 1, 500);
    Outputs sum = Outputs::Zero();
    const auto timeOf = [&](const auto& respondent) {
        return secondsOf([&] {
                   std::ranges::for_each(starts,
                                         [&](const Start& start) { sum += respondent.respond(start.features); });
               }) /
               500;
    };
    const double slow = timeOf(exact);
    const double fast = timeOf(local.dynamics);
    model.settings.assign("eval.exact=150");
    std::println("{}: a query takes {:.2f} µs cached and {:.0f} µs exact, {:.0f} times as long{}\n  {}", name,
                 1e6 * fast, 1e6 * slow, slow / fast, sum.allFinite() ? "" : ", and fails",
                 study().evaluate(model, {})["local_regression"].dump());
}

} // namespace

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    const Scratch scratch;
    timeLongLogs(scratch);

    const Model sample = trained(flightSettings({}));
    printErrors("heli-model", sample);
    compareWithExact("heli-model", sample);
    printCoverage("heli-model", writeLogs(recordFlights(sample.settings, 1), scratch / "sample"));
    if (dataFolder().empty()) {
        std::println("KESTREL_DATA is not set, so nanobench is skipped");
        return 0;
    }
    const auto folder = dataFolder() / "flight/nanobench";
    const Model quadrotor = trained(withData(flightSettings({}), {folder / "train"}));
    printErrors("nanobench, three flights of train to test", onOtherData(quadrotor, {folder / "test"}));
    printErrors("nanobench, all of train to test",
                trained(withData(flightSettings({}), {folder / "train", folder / "test"})));
    compareWithExact("nanobench", quadrotor);
    Paths logs;
    for (const char* part : {"train", "test"}) {
        logs.append_range(std::filesystem::directory_iterator(folder / part));
    }
    printCoverage("nanobench", logs);
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
