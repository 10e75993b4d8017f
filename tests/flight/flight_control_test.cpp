#include "core/engine/run_store.h"
#include "core/flight/control/pegasus.h"
#include "core/flight/settings.h"
#include "core/flight/sim/benchmark.h"
#include "core/flight/trials.h"
#include "tests/flight/runs.h"
#include "tests/support/program.h"
#include "tests/support/support.h"

#include <hwy/targets.h>

#include <ranges>

using namespace kestrel;
using namespace kestrel::flight;
using namespace kestrel::test;

namespace {

/// Turns states on standard input into controls on standard output, as raw floats.
constexpr std::string_view driver = R"(
#include "policy.h"
#include "policy.h"
#include <stdio.h>
int main(void) {
    kestrel_policy policy;
    float state[13], controls[4];
    kestrel_policy_reset(&policy);
    while (fread(state, sizeof state, 1, stdin) == 1) {
        kestrel_policy_step(&policy, state, controls);
        fwrite(controls, sizeof controls, 1, stdout);
    }
    return KESTREL_POLICY_PERIOD > 0 ? 0 : 1;
}
)";

QByteArray outputOf(const QString& program, const QStringList& arguments, const std::filesystem::path& folder,
                    const QByteArray& input = {}) {
    QProcess process;
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.setWorkingDirectory(QString::fromStdString(folder));
    process.start(program, arguments);
    process.write(input);
    process.closeWriteChannel();
    process.waitForFinished(-1);
    return process.readAll();
}

Trials trialsOf(const Model& model) {
    return {std::make_shared<const Learnt>(learntOf(model)), model.settings, model.seed};
}

Settings benchmarkSettings(Names more = {}) {
    more.insert(more.begin(),
                {"task=hover", "steps=25", "simulator.type=benchmark", "search.scenarios=64", "model.cached=2",
                 "reward.velocity=1", "reward.heading=0.25", "reward.tilt=0.25", "reward.rates=1", "reward.controls=0",
                 "reward.control_changes=0", "eval.duration=10", "eval.flights=10"});
    return flightSettings(more);
}

/// A log of the benchmark's helicopter under its baseline controller, with this much of the usual noise on the
/// controls.
Flight autopilotLog(double noise, double gusts = 1) {
    benchmark::Helicopter helicopter({.gustScale = gusts}, Random(1, "gusts"));
    Random random(1, "controls");
    Flight flight{.name = "log", .period = benchmark::period};
    while (flight.states.size() < 4000) {
        flight.states.push_back(helicopter.state());
        flight.controls.emplace_back(benchmark::baseline(helicopter.state()) +
                                     Controls::NullaryExpr([&] { return noise * 0.03 * random.normal(); }));
        helicopter.step(flight.controls.back());
    }
    return flight;
}

} // namespace

class FlightControlTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        benchmark_ = trained(benchmarkSettings());
        benchmark_->settings.assign("eval.duration=600");
        follower_ = trained(
            flightSettings({"task=maneuvers", "steps=8", "search.scenarios=64", "model.cached=2", "eval.flights=4"}));
    }
    void cleanup() { hwy::SetSupportedTargetsForTest(0); }

    void benchmarkPolicyComesNearTheBound() {
        const Report report = study().evaluate(*benchmark_, {});
        QCOMPARE_GT(report["return"].get<double>(), -85);
        QCOMPARE(report["crashes"].get<int>(), 0);
        QCOMPARE_LT(std::abs(report["in_model"]["return"].get<double>() / report["return"].get<double>() - 1), 0.15);
        QCOMPARE_LT(report["baselines"]["simulated_pilot"]["return"].get<double>(), -800);
    }

    void returnIsTheCompetitions() {
        const Trials trials = trialsOf(*benchmark_);
        Sortie sortie = trials.sortie(Flyer::Policy, World::Simulator, 0, 0);
        double total = 0;
        while (!sortie.over()) {
            sortie.step();
            total += benchmark::reward(sortie.simulator().state());
        }
        QCOMPARE(sortie.outcome().steps, benchmark::episodeSteps);
        QCOMPARE_LT(std::abs(sortie.outcome().meanReturn() - total), 0.05);
    }

    void followerBeatsTheSlidingSetPoint() {
        const Report maneuvers = study().evaluate(*follower_, {})["maneuvers"];
        QCOMPARE(maneuvers.size(), 3);
        for (const Report& maneuver : maneuvers) {
            QCOMPARE(maneuver["policy"]["completed"].get<int>(), 4);
            QCOMPARE(maneuver["sliding"]["completed"].get<int>(), 4);
            QCOMPARE_LT(maneuver["policy"]["rms_position"].get<double>(),
                        0.6 * maneuver["sliding"]["rms_position"].get<double>());
            QCOMPARE_LT(maneuver["policy"]["rms_heading"].get<double>(), 0.05);
        }
    }

    void followerRecoversFromAHardGust() {
        const Trials trials = trialsOf(*follower_);
        for (std::size_t number = 0; number < 12; ++number) {
            Random random(2, "test", number);
            Sortie sortie = trials.sortie(Flyer::Policy, World::Simulator, number % 3, number);
            for (std::size_t step = random.below(800); step > 0; --step) {
                sortie.step();
            }
            sortie.simulator().push(2 *
                                    Eigen::Vector3d::NullaryExpr([&] { return random.normal(); }).eval().normalized());
            QCOMPARE(sortie.finish().completed, 1);
        }
    }

    void utilityIsTheSameInAnyLanes() {
        const Learnt learnt = learntOf(*follower_);
        const Policy& policy = learnt.policies.front();
        const Pegasus pegasus(policy, learnt.fit, rewardOf(follower_->settings), {.count = 32}, 1);
        const auto cost = [&](Width width) {
            return pegasus.estimate(std::span(&policy.weights, 1), 200, {}, width)[0].cost();
        };
        const double first = cost(Width::Full);
        QVERIFY(cost(Width::Full) == first);
        for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
            hwy::SetSupportedTargetsForTest(target);
            QCOMPARE_LT(std::abs(cost(Width::Full) / first - 1), 1e-3);
            QCOMPARE_LT(std::abs(cost(Width::OneLane) / first - 1), 1e-3);
        }
    }

    void papersSearchesBeatTheBaseline_data() {
        QTest::addColumn<QString>("method");
        QTest::newRow("gradient") << "gradient";
        QTest::newRow("random walk") << "random-walk";
    }
    void papersSearchesBeatTheBaseline() {
        QFETCH(const QString, method);
        Model model =
            trained(benchmarkSettings({"steps=100", "search.scenarios=32", "search.method=" + method.toStdString()}));
        model.settings.assign("eval.duration=60");
        const Trials trials = trialsOf(model);
        QCOMPARE_GT(trials.fly(Flyer::Policy, World::Simulator, 10, {})[0].meanReturn(),
                    trials.fly(Flyer::Pilot, World::Simulator, 10, {})[0].meanReturn());
    }

    void exportedHeaderIsThePolicy_data() {
        QTest::addColumn<int>("kind");
        QTest::newRow("hover") << 0;
        QTest::newRow("follow") << 1;
        QTest::newRow("slide") << 2;
    }
    void exportedHeaderIsThePolicy() {
        QFETCH(const int, kind);
        Model model = kind == 0 ? *benchmark_ : *follower_;
        model.settings.assign("course.maneuvers=triangle");
        Learnt learnt = learntOf(model);
        learnt.policies = {kind == 2 ? learnt.policies.back() : learnt.policies.front()};
        learnt.logs.controlNames = {"*/ oops /* ?\?/\n", "\"höhe\" \\", "{} %s", "?\?/"};
        model = withLearnt(model, learnt);

        const Scratch scratch;
        writeAtomically(scratch / "policy.h", study().exports.at(0).write(model));
        writeAtomically(scratch / "main.c", driver);
        QCOMPARE(
            outputOf(KESTREL_C_COMPILER,
                     QProcess::splitCommand(u"-std=c99 -pedantic -Wall -Wextra -Wshadow -Werror -O2 main.c -o fly"),
                     scratch / ""),
            "");

        const Trials trials = trialsOf(model);
        Sortie sortie = trials.sortie(Flyer::Policy, World::Simulator, 0, 0);
        Autopilot twin(trials.policy(), 0);
        QByteArray states;
        std::vector<Controls> expected;
        for (; !sortie.over(); sortie.step()) {
            State state = sortie.simulator().measured();
            state.velocity.x() = expected.size() == 300 ? std::numeric_limits<double>::quiet_NaN() : state.velocity.x();
            state.position.z() += expected.size() == 400 ? 1e4 : 0;
            expected.push_back(twin.steer(state, {}));
            state.attitude.coeffs() *= expected.size() % 2 == 0 ? -1.02 : 1;
            StateLanes lanes;
            lanes.set(0, state);
            for (const Lane& lane : lanes) {
                states.append(reinterpret_cast<const char*>(lane.data()), sizeof(float));
            }
        }
        const QByteArray bytes = outputOf(QString::fromStdString(scratch / "fly"), {}, scratch / "", states);
        QCOMPARE(bytes.size(), expected.size() * 4 * sizeof(float));
        const Eigen::Matrix4Xd controls =
            Eigen::Matrix4Xf::Map(reinterpret_cast<const float*>(bytes.data()), 4, std::ssize(expected)).cast<double>();
        QCOMPARE_LT((controls - Eigen::Matrix4Xd::Map(expected[0].data(), 4, controls.cols())).cwiseAbs().maxCoeff(),
                    1e-3);
        QCOMPARE_LT((controls.col(300) - trials.policy().rigging.hover.controls).norm(), 1e-6);
    }

    void aSearchWithNoFiniteCostIsNamed() {
        Learnt learnt = learntOf(*benchmark_);
        learnt.fit[Method::Causal].bands.noise[0].white = NAN;
        const Policy& policy = learnt.policies.front();
        const Pegasus pegasus(policy, learnt.fit, rewardOf(benchmark_->settings), {.count = 16}, 1);
        for (const SearchMethod method :
             {SearchMethod::GaussNewton, SearchMethod::Gradient, SearchMethod::RandomWalk}) {
            QVERIFY_THROWS_EXCEPTION(std::runtime_error,
                                     improved({policy.weights}, method, pegasus, Random(1, "test"), {}));
        }
    }

    void crashingPolicyIsNotExported() {
        const Model model = trained(benchmarkSettings({"steps=1", "search.method=random-walk", "eval.duration=600"}));
        VERIFY_CONTAINS(refusal([&] { study().exports.at(0).write(model); }), "crashes in");
    }

    void logsThatCannotIdentifyTheControlsAreRefused() {
        const Scratch scratch;
        const auto refusalOf = [&](const Flight& flight) {
            return refusal([&] {
                trained(withData(benchmarkSettings({"steps=1"}), writeLogs(std::span(&flight, 1), scratch / "logs")));
            });
        };
        VERIFY_CONTAINS(refusalOf(autopilotLog(0)), "cannot identify");
        Flight flight = autopilotLog(1);
        QCOMPARE(refusalOf(flight), "(accepted)");
        Random random(3, "test");
        for (Controls& controls : flight.controls) {
            controls[2] = random.normal();
        }
        VERIFY_CONTAINS(refusalOf(flight), "cannot identify the effect of u3");
        VERIFY_CONTAINS(refusalOf(flight), "swept");
    }

    void anyOrderSignAndUnitOfControlsFlies() {
        const Scratch scratch;
        const auto recoded = [](const Controls& u) {
            return Controls(1500 - 400 * u[3], 1500 + 400 * u[2], 1500 + 400 * u[0], 1500 - 400 * u[1]);
        };
        std::array flights{autopilotLog(1)};
        std::ranges::transform(flights[0].controls, flights[0].controls.begin(), recoded);
        const Learnt learnt = learntOf(trained(withData(benchmarkSettings(), writeLogs(flights, scratch / "logs"))));
        Autopilot pilot(learnt.policies.front(), 0);
        const auto episode = benchmark::flyEpisode(
            {},
            [&](const State& state) {
                const Controls u = (pilot.steer(state, {}).array() - 1500) / 400;
                return Controls(u[2], -u[3], u[1], -u[0]);
            },
            Random(4, "test"));
        QCOMPARE_GT(episode.total, -95);
    }

    void logWithoutGustsGivesAPolicyThatBearsThem() {
        const Scratch scratch;
        const Learnt learnt = learntOf(
            trained(withData(benchmarkSettings(), writeLogs(std::array{autopilotLog(1, 0)}, scratch / "logs"))));
        Autopilot pilot(learnt.policies.front(), 0);
        QCOMPARE_GT(benchmark::flyEpisode(
                        {}, [&](const State& state) { return pilot.steer(state, {}); }, Random(5, "test"))
                        .total,
                    -400);
    }

    void badWiringIsNamed() {
        const auto refusalOf = [](const Names& rules) { return refusal([&] { networkOf(rules); }); };
        VERIFY_CONTAINS(refusalOf({"rudder = sum yow"}), "the nearest is 'yaw'");
        VERIFY_CONTAINS(refusalOf({"rudder = sum rudder"}), "no earlier node");
        VERIFY_CONTAINS(refusalOf({"rudder = relu yaw"}), "sum or tanh");
        VERIFY_CONTAINS(refusalOf({"rudder = sum yaw"}), "needs a node named aileron");
    }

    void aChangedRewardSteersTheSearchWhetherResumedOrNot() {
        const Settings first = benchmarkSettings({"search.scenarios=16", "eval.duration=5"});
        Settings other = first;
        other.assign("reward.position=50");
        const auto search = study().create(first, 1, {});
        const auto checkpoint = [&] {
            ArchiveWriter out;
            search->saveCheckpoint(out);
            return std::move(out).take();
        };
        const auto restore = [&](const std::string& state) {
            ArchiveReader in(state, "checkpoint");
            search->loadCheckpoint(in);
        };
        const std::array schedule{first, first, other, other, first};
        const std::string start = checkpoint();
        const auto run = [&](std::span<const Settings> steps, bool broken) {
            restore(start);
            for (const auto& [index, settings] : std::views::enumerate(steps)) {
                search->step(index, settings, {});
                if (broken) {
                    restore(checkpoint());
                }
            }
            return checkpoint();
        };
        const std::string steered = run(schedule, false);
        QVERIFY(run(schedule, true) == steered);
        QVERIFY(run(std::vector(schedule.size(), first), false) != steered);
    }

    void ranksAndResumingGiveTheSameWeights() {
        const Scratch scratch;
        const QString train =
            "train hover-benchmark --set search.scenarios=48 --set eval.duration=30 --set model.cached=2 --json ";
        const auto run = [&](const QString& line) {
            return Program(scratch / "", QProcess::splitCommand(line)).finish().status;
        };
        QCOMPARE(run(train + "--set steps=4 --threads 1 --out alone"), 0);
        QCOMPARE(run("resume alone --set steps=8"), 0);
        const auto program = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../bin/kestrel";
        qputenv("OMPI_ALLOW_RUN_AS_ROOT", "1");
        qputenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
        VERIFY_CONTAINS(outputOf(KESTREL_MPIRUN,
                                 QProcess::splitCommand(u"--oversubscribe --mca btl self,sm -n 2") +
                                     QStringList{QString::fromStdString(program)} +
                                     QProcess::splitCommand(train + "--set steps=8 --out shared"),
                                 scratch / ""),
                        "\"steps\"");
        const auto modelIn = [&](const char* name) {
            return RunReader(scratch / name, std::array{&study()}).latestModel().parameters;
        };
        QVERIFY(modelIn("alone") == modelIn("shared"));
    }

private:
    std::optional<Model> benchmark_;
    std::optional<Model> follower_;
};

QTEST_GUILESS_MAIN(FlightControlTest)
#include "flight_control_test.moc"
