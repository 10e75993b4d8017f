// Prediction errors, the bands' coverage, the cached model beside exact regression, and how a fit grows with its logs.

#include "core/flight/learnt.h"
#include "core/flight/log/logbook.h"
#include "tests/flight/log/log_writer.h"
#include "tests/flight/long_logs.h"
#include "tests/support/program.h"
#include "tests/support/support.h"
#include "tests/support/timing.h"

#include <QElapsedTimer>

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

/// `data` is a log or a folder of logs, and `log` one to predict from.
void timeCommands(const Scratch& scratch, const std::string& name, const std::filesystem::path& data,
                  const std::filesystem::path& log) {
    const auto measure = [&](std::string_view what, const QStringList& arguments) {
        return measureCommand(std::format("{}: {}", name, what), scratch / "", arguments);
    };
    const auto run = QString::fromStdString(name);
    measure("train", {"train", "heli-model", "--out", run, "--data", QString::fromStdString(data)});
    const QJsonValue report = measure("eval", {"eval", run});
    std::println("{}: the best misses by {:.4f} m and {:.4f} m/s", name,
                 report["models"]["best"]["position"].toDouble(), report["models"]["best"]["velocity"].toDouble());
    if (!log.empty()) {
        measure("predict", {"predict", run, QString::fromStdString(log)});
        measure("export", {"export", run, "--format", "report", "--out", "report.md"});
        measure("resume for 10 more", {"resume", run, "--set", "steps=110"});
    }
    std::filesystem::remove_all(data);
}

void timeLongLogs(const Scratch& scratch) {
    const auto csv = scratch / "long.csv";
    for (const int hours : {1, 10}) {
        writeAtomically(csv, formatLog(longFlight(hours)));
        timeCommands(scratch, std::format("{} h of CSV", hours), csv, csv);
    }
    writeAtomically(scratch / "long.ulg", ulogOf(longFlight(10)));
    timeCommands(scratch, "10 h of ULog", scratch / "long.ulg", {});

    std::vector<Flight> flights;
    for (const Flight& flight : fastFlights(13, 1200)) {
        for (std::size_t first = 0; first + 3000 <= flight.states.size() && flights.size() < 500; first += 3000) {
            flights.push_back({.name = {},
                               .period = flight.period,
                               .states = {std::from_range, std::span(flight.states).subspan(first, 3000)},
                               .controls = {std::from_range, std::span(flight.controls).subspan(first, 3000)}});
        }
    }
    writeLogs(flights, scratch / "many");
    timeCommands(scratch, "500 logs of 30 s", scratch / "many", {});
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
