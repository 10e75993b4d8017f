#include "core/engine/parallel.h"
#include "core/flight/learnt.h"
#include "core/flight/sim/r50.h"
#include "tests/flight/runs.h"
#include "tests/flight/table/ulog_writer.h"
#include "tests/support/support.h"

#include <thread>

using namespace kestrel;
using namespace kestrel::flight;
using namespace kestrel::test;

namespace {

Report predicted(const Model& model, const std::filesystem::path& log, const std::string& horizon,
                 const std::string& every) {
    return study().predict(model, {{{"horizon", horizon}, {"every", every}}, {log}}, {})["predictions"];
}

Eigen::Vector3d vectorOf(const Report& values) {
    return {values[0].get<double>(), values[1].get<double>(), values[2].get<double>()};
}

} // namespace

class FlightModelTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { sample_ = trained(flightSettings({"steps=30"})); }

    void sampleShowsWhatEachIdeaIsWorth() {
        const Report report = study().evaluate(*sample_, {});
        const auto error = [&](const char* model, const char* quantity) {
            return report["models"][model][quantity].get<double>();
        };
        QCOMPARE(report["horizon"].get<double>(), 0.5);
        QCOMPARE_LT(error("constant_velocity", "position"), error("hold", "position"));
        QCOMPARE_LT(error("linear", "velocity"), 0.5 * error("constant_velocity", "velocity"));
        QCOMPARE_LT(error("local", "rate"), 0.5 * error("local_no_hidden", "rate"));
        QCOMPARE_LT(error("local", "attitude"), 0.95 * error("local_no_priors", "attitude"));
        QCOMPARE_LT(error("refined", "velocity"), 0.95 * error("local", "velocity"));
        QCOMPARE(error("best", "position"), error("refined", "position"));
        QCOMPARE_LT(std::abs(report["trim"]["roll"].get<double>() - r50::trim().roll), 0.005);
    }

    void bandsHoldTheTruthAtEveryHorizon() {
        const Inspection inspection(*sample_);
        const auto data = dataOf(*sample_, {});
        const std::vector<double> inside = inspection.errors(inspection.best(), data->test, 50, true, {}).insideAll;
        QCOMPARE(inside.size(), 50);
        QCOMPARE_GT(std::ranges::min(inside), 0.9);
        QCOMPARE_LT(std::ranges::max(inside), 0.98);
    }

    void predictionsUseNoLaterState() {
        const Scratch scratch;
        std::vector flights{dataOf(*sample_, {})->test.front()};
        const Flight logged = flights[0];
        Random random(1, "test");
        for (State& state : std::span(flights[0].states).subspan(1001)) {
            state = {.position = {random.normal(), 0, 0}, .velocity = {0, 9 * random.normal(), 0}};
        }
        flights.push_back(logged);
        const Paths logs = writeLogs(flights, scratch / "logs");
        const Report scrambled = predicted(*sample_, logs[0], "0.5", "1");
        const Report intact = predicted(*sample_, logs[1], "0.5", "1");
        double error = 0;
        for (std::size_t second = 0; second <= 20; ++second) {
            QCOMPARE(intact[second]["start"].get<double>(), static_cast<double>(second));
            QVERIFY(scrambled[second] == intact[second]);
            error += (vectorOf(intact[second]["position"]) - logged.states[50 * second + 25].position).norm() / 21;
        }
        QCOMPARE_LT(error, 0.09);

        // Between two rows.
        const auto at = [&](const char* horizon) {
            return vectorOf(predicted(*sample_, logs[1], horizon, "10")[2]["velocity"]);
        };
        QCOMPARE_LT((2 * at("0.51") - at("0.5") - at("0.52")).norm(), 1e-5);
        VERIFY_CONTAINS(refusal([&] { predicted(*sample_, logs[1], "0,5", "1"); }), "--horizon must be a number");
    }

    void logsInAnotherFormAreReadRightOrRefused() {
        const Scratch scratch;
        std::vector flights{dataOf(*sample_, {})->test.front()};
        const Flight logged = flights[0];
        std::string text = "time,px,py,pz,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz,u1,u2,u3,u4\n";
        for (std::size_t row = 0; row < logged.states.size(); ++row) {
            // North-west-up, with a forward-left-up body.
            const auto up = [](const Eigen::Vector3d& v) { return std::format("{},{},{}", v.x(), -v.y(), -v.z()); };
            const auto& [position, attitude, velocity, rates] = logged.states[row];
            const Controls& u = logged.controls[row];
            text += std::format("{:.2f},{},{},{},{},{},{},{},{},{}\n", 0.02 * static_cast<double>(row), up(position),
                                attitude.w(), up(attitude.vec()), up(velocity), up(rates), u[0], u[1], u[2], u[3]);
        }
        writeAtomically(scratch / "up.csv", text);
        const Eigen::Vector3d velocity = vectorOf(predicted(*sample_, scratch / "up.csv", "0.5", "10")[2]["velocity"]);
        const Eigen::Vector3d expected =
            vectorOf(predicted(*sample_, writeLogs(flights, scratch / "a")[0], "0.5", "10")[2]["velocity"]);
        QCOMPARE_LT((velocity.cwiseProduct(Eigen::Vector3d(1, -1, -1)) - expected).norm(), 1e-3);

        for (Controls& controls : flights[0].controls) {
            controls = 1500 + 500 * controls.array();
        }
        VERIFY_CONTAINS(refusal([&] { predicted(*sample_, writeLogs(flights, scratch / "b")[0], "0.5", "1"); }),
                        "in the same units");
    }

    void changedTestFlightsAreNotScored() {
        Model model = *sample_;
        model.settings.assign("simulator.gusts=0.5");
        VERIFY_CONTAINS(refusal([&] { study().evaluate(model, {}); }), "no longer those that this run held out");
    }

    void resumingOnOneThreadGivesTheSameModel() {
        const Settings settings =
            flightSettings({"steps=8", "simulator.flights=3", "simulator.duration=30", "model.cached=4"});
        const Model unbroken = trained(settings);
        setThreadBudget(1);
        auto learner = study().create(settings, 1, {});
        for (int step = 0; step < 8; ++step) {
            if (step == 6) {
                ArchiveWriter out;
                learner->saveCheckpoint(out);
                const std::string bytes = std::move(out).take();
                ArchiveReader in(bytes, "checkpoint");
                learner = study().create(settings, 1, {});
                learner->loadCheckpoint(in);
            }
            // A step that is cancelled part of the way through leaves no trace.
            if (step == 4) {
                std::stop_source source;
                const std::jthread stopper([&] {
                    std::this_thread::sleep_for(std::chrono::milliseconds(5));
                    source.request_stop();
                });
                try {
                    learner->step(step, settings, {source.get_token()});
                    continue;
                } catch (const Cancelled&) {
                    QVERIFY(source.stop_requested());
                }
            }
            learner->step(step, settings, {});
        }
        setThreadBudget(0);
        QVERIFY(modelOf(*learner, settings, 1, 8).parameters == unbroken.parameters);
    }

    void splitKeepsTrainingAndTestApart() {
        const auto flight = [](const std::string& name, std::size_t rows) {
            return Flight{.name = name, .states = std::vector<State>(rows), .usable = {{0, rows}}};
        };
        QCOMPARE(chooseSplit(std::array{flight("a", 10), flight("b", 10), flight("c", 10)}, 0.2).flights, Names{"c"});
        QCOMPARE(chooseSplit(std::array{flight("a", 10), flight("b", 90)}, 0.2).flights, Names{"a"});
        QCOMPARE(chooseSplit(std::array{flight("Test/a", 10), flight("train/b", 10)}, 0.2).flights, Names{"Test/a"});
        const std::array single{flight("a", 100)};
        const Split split = chooseSplit(single, 0.25);
        QVERIFY((trainingPart(single, split).at(0).usable == std::vector<RowSpan>{{0, 75}}));
        QVERIFY((testPart(single, split).at(0).usable == std::vector<RowSpan>{{75, 100}}));
    }

    void editedPriorsReachTheFit() {
        Settings settings = flightSettings({"steps=3", "simulator.flights=2", "model.hidden=1"});
        settings.set("model.structure",
                     withPrior(withPrior({"dw u4 = free"}, "dw", "u4", Prior::Fixed, -40), "du", "v", Prior::Zero, 0));
        const Inspection inspection(trained(settings));
        const CoefficientTable table = inspection.coefficients(static_cast<std::size_t>(Method::Refined), {}, 0);
        QCOMPARE(table.columns.size(), 21);
        QVERIFY(table.priors[2][12] == Prior::Fixed && table.priors[0][1] == Prior::Zero &&
                table.priors[0][0] == Prior::Free);
        QCOMPARE_LT(std::abs(table.values(2, 12) + 40), 1e-3);
    }

    void reportNamesTheFlightsAndTheTrim() {
        const auto report = QString::fromStdString(study().exports.at(1).write(*sample_));
        VERIFY_CONTAINS(report, "- simulated 5\n");
        VERIFY_CONTAINS(report, "Trim in a hover: roll 3.");
        VERIFY_CONTAINS(refusal([&] { study().exports.at(0).write(*sample_); }), "no policy");
    }

    void namesStayTextInTheReport() {
        Learnt learnt = learntOf(*sample_);
        learnt.logs.training = {"1. [a](b).csv", "- <b>é\n# c\\"};
        const Model model = withLearnt(*sample_, learnt);
        VERIFY_CONTAINS(QString::fromStdString(study().exports.at(1).write(model)),
                        "- 1\\. \\[a\\](b).csv\n- \\- \\<b\\>é \\# c\\\\\n");
    }

    void quadrotorIsPredictedInItsOwnFrame() {
        REQUIRE_REAL_DATA();
        const auto folder = dataFolder() / "flight/nanobench/train";
        const Model model = trained(withData(flightSettings({"steps=15"}), {folder}));
        const Report models = study().evaluate(model, {})["models"];
        QCOMPARE_LT(models["best"]["position"].get<double>(),
                    0.4 * models["constant_velocity"]["position"].get<double>());
        // It cruises about a metre up, and z is up in its logs.
        const Report cruising = predicted(model, folder / "B8_star_medium_rep1.csv", "0.5", "1")[20];
        QCOMPARE_LT(std::abs(cruising["position"][2].get<double>() - 1), 0.15);
    }

    void partialLogFitsTheChannelsItHas() {
        REQUIRE_REAL_DATA();
        const Model model = trained(withData(flightSettings({"steps=10"}), {dataFolder() / "flight/trex550"}));
        const Report models = study().evaluate(model, {})["models"];
        QVERIFY(models["best"]["position"].is_null());
        QCOMPARE_LT(models["best"]["attitude"].get<double>(), 0.8 * models["hold"]["attitude"].get<double>());
    }

    void constantAndTiedControlsAreNamedAndLeaveEveryFigureFinite() {
        const Scratch scratch;
        std::vector flights{dataOf(*sample_, {})->test.front()};
        for (Controls& controls : flights[0].controls) {
            controls.tail<2>() << 1500, -2 * controls[0];
        }
        const Model model = trained(withData(flightSettings({"steps=2", "model.hidden=1", "model.cached=2"}),
                                             writeLogs(flights, scratch / "logs")));
        const Report report = study().evaluate(model, {});
        const auto health = QString::fromStdString(report["health"].dump());
        VERIFY_CONTAINS(health, "never move, so the logs cannot show what they do: 'u3'");
        VERIFY_CONTAINS(health, "move each on its own: 'u1', 'u4'");
        for (const Report& figure : report.flatten()) {
            QVERIFY(figure.is_string() || std::isfinite(figure.get<double>()));
        }
    }

    void aLogThatNeverMovesIsRefused() {
        const Scratch scratch;
        const std::array flights{Flight{
            .name = {}, .states = std::vector<State>(1000), .controls = std::vector<Controls>(1000, Controls::Ones())}};
        Settings settings = withData(flightSettings({"model.hidden=0"}), writeLogs(flights, scratch / "logs"));
        VERIFY_CONTAINS(refusal([&] { trained(settings); }), "never leaves the ground");
        settings.assign("log.ground_height=-1");
        VERIFY_CONTAINS(refusal([&] { trained(settings); }), "The fit is singular");
    }

    void anUnstableFitIsRefused() {
        for (const char* rule : {"model.structure=['du * = zero', 'du u = 90']", "model.structure=['dp u1 = 1e38']"}) {
            const Settings settings = flightSettings({"simulator.flights=1", "model.hidden=0", "model.cached=2", rule});
            VERIFY_CONTAINS(refusal([&] { trained(settings); }), "The fit is unstable");
        }
    }

    void refinementThatDivergesIsNamed() {
        const Settings settings = flightSettings({"simulator.flights=1", "model.hidden=0", "model.cached=2"});
        const auto learner = study().create(settings, 1, {});
        learner->step(0, settings, {});
        ArchiveWriter out;
        learner->saveCheckpoint(out);
        std::string bytes = std::move(out).take();
        // The checkpoint ends with the mean squares of the slopes, whose roots are taken.
        bytes.replace(bytes.size() - sizeof(float), sizeof(float), UlogWriter::pack(-1e30F));
        ArchiveReader in(bytes, "checkpoint");
        learner->loadCheckpoint(in);
        try {
            learner->step(1, settings, {});
            QFAIL("It went on");
        } catch (const std::runtime_error& error) {
            VERIFY_CONTAINS(error.what(), "Refinement diverged in iteration 2");
        }
    }

    void anUnstableModelIsNamedAndGivesNoFigures() {
        Learnt learnt = learntOf(*sample_);
        FittedModel& linear = learnt.fit[Method::Linear];
        linear.dynamics.cells[0](output::acceleration, feature::velocity) = 90;
        linear.validation.setConstant(NAN);
        const Model model = withLearnt(*sample_, learnt);
        const Report report = study().evaluate(model, {});
        QCOMPARE(report["diverged"].get<Names>(), Names{"linear"});
        QVERIFY(report["models"]["linear"]["rate"].is_null() && report["models"]["best"]["rate"].is_number());
        VERIFY_CONTAINS(QString::fromStdString(study().exports.at(1).write(model)), "| Linear | diverges |");

        const Scratch scratch;
        const Report result =
            study().predict(model, {{{"model", "linear"}}, writeLogs(dataOf(model, {})->test, scratch / "logs")}, {});
        VERIFY_CONTAINS(QString::fromStdString(result["message"]), "diverges within 0.5 s");
        QVERIFY(result["predictions"][9]["position"].is_null());
    }

    void tooLittleFlightIsRefused() {
        VERIFY_CONTAINS(refusal([] { trained(flightSettings({"simulator.flights=1", "simulator.duration=10"})); }),
                        "a fit needs 10 s");
    }

private:
    std::optional<Model> sample_;
};

QTEST_GUILESS_MAIN(FlightModelTest)
#include "flight_model_test.moc"
