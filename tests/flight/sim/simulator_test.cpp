#include "core/flight/log/attitude.h"
#include "core/flight/sim/benchmark.h"
#include "core/flight/sim/course_builder.h"
#include "core/flight/sim/r50_pilot.h"
#include "tests/support/support.h"

#include <Eigen/Eigenvalues>

#include <complex>
#include <numeric>

using namespace kestrel;
using namespace kestrel::flight;

namespace {

Settings settingsWith(std::initializer_list<std::string_view> assignments) {
    static const std::vector<SettingSpec> specs = describeSimulatorSettings();
    Settings settings(specs);
    for (const std::string_view assignment : assignments) {
        settings.assign(assignment);
    }
    return settings;
}

/// The farthest that a published mode is from the nearest of the simulator's, in 1/s.
double modeMismatch(double tailPush) {
    constexpr int size = r50::Motion::RowsAtCompileTime;
    const auto change = [&](const r50::Motion& offset) {
        return r50::rateOfChange(r50::hovering(tailPush) + offset, Controls::Zero(), Gust::Zero(), tailPush);
    };
    Eigen::MatrixXd slopes(size, size);
    for (int i = 0; i < size; ++i) {
        slopes.col(i) = (change(1e-6 * r50::Motion::Unit(i)) - change(-1e-6 * r50::Motion::Unit(i))) / 2e-6;
    }
    const Eigen::VectorXcd modes = Eigen::EigenSolver<Eigen::MatrixXd>(slopes, false).eigenvalues();
    const std::vector<std::complex<double>> published{{0.306, 0.094}, {-0.401, 0.086}, {-0.608, 0},   {-1.70, 8.19},
                                                      {-2.66, 11.58}, {-6.20, 8.20},   {-20.17, 4.70}};
    double worst = 0;
    for (const std::complex<double> mode : published) {
        worst = std::max(worst, (modes.array() - mode).abs().minCoeff());
    }
    return worst;
}

/// The RMS position error of eight minutes' hover, or infinity after a crash.
double hoverError(const r50::PilotGains& gains) {
    constexpr int steps = 24'000;
    r50::Helicopter helicopter(1, 1, Random(1, "helicopter"));
    r50::HumanPilot pilot(Random(1, "pilot"), gains);
    double sum = 0;
    for (int step = 0; step < steps; ++step) {
        helicopter.step(pilot.steer(helicopter.measured(), {}));
        sum += helicopter.state().position.squaredNorm();
    }
    return helicopter.crashed() ? INFINITY : std::sqrt(sum / steps);
}

template <class Fly>
double meanReturn(int episodes, const Fly& fly) {
    double sum = 0;
    for (int i = 0; i < episodes; ++i) {
        sum += fly(Random(1, "episode", static_cast<std::uint64_t>(i))).total;
    }
    return sum / episodes;
}

} // namespace

#define VERIFY_NEAR(actual, expected, tolerance)                                                                       \
    do {                                                                                                               \
        const double found = (actual);                                                                                 \
        QVERIFY2(std::abs(found - (expected)) <= (tolerance), qPrintable(QString::number(found)));                     \
    } while (false)

class SimulatorTest : public QObject {
    Q_OBJECT

private slots:
    void gustsAreTheBenchmarksAtAnyPeriod() {
        for (const int stepsPerTenth : {1, 5}) {
            Gusts gusts(0.1 / stepsPerTenth, 1, Random(1, "gusts"));
            constexpr int count = 40'000;
            double variance = 0;
            double covariance = 0;
            for (int i = 0; i < count; ++i) {
                const double before = gusts.last()[2];
                for (int step = 0; step < stepsPerTenth; ++step) {
                    gusts.next();
                }
                variance += before * before / count;
                covariance += before * gusts.last()[2] / count;
            }
            VERIFY_NEAR(std::sqrt(variance), 0.4 * 0.6058 / 0.6, 0.01);
            VERIFY_NEAR(covariance / variance, 0.8, 0.01);
        }
    }

    void r50HasThePublishedModes() {
        // The published model is level. The bank of a true hover couples its axes a little more.
        VERIFY_NEAR(modeMismatch(0), 0, 0.008);
        VERIFY_NEAR(modeMismatch(r50::tailPush), 0, 0.03);
    }

    void r50RestsInItsTrimBankedToTheRight() {
        const auto helicopter =
            makeSimulator(settingsWith({"simulator.gusts=0", "simulator.sensor_noise=0"}), 1, Random(1, "noise"));
        for (int step = 0; step < 250; ++step) {
            helicopter->step(r50::trim().controls);
        }
        VERIFY_NEAR(helicopter->measured().position.norm(), 0, 1e-9);
        VERIFY_NEAR(eulerOf(helicopter->measured().attitude).x() / degree, 3.16, 0.01);
    }

    void r50AnswersEachStick() {
        const auto after = [](int stick) {
            r50::Helicopter helicopter(0, 0, Random(1, "noise"));
            for (int step = 0; step < 40; ++step) {
                helicopter.step(r50::trim().controls + 0.1 * Controls::Unit(stick));
            }
            return helicopter.state();
        };
        QVERIFY(after(0).velocity.y() > 0.2);
        QVERIFY(after(1).velocity.x() > 0.2);
        VERIFY_NEAR(after(2).rates.z(), 0.1 * 33.07 / (4.129 + 33.07 * 2.163 / 8.258), 0.01);
        VERIFY_NEAR(after(3).velocity.z(), -0.1 * 45.84 * 0.3048 / 0.6141 * (1 - std::exp(-0.6141 * 0.8)), 0.04);
    }

    void r50SensorsHaveTheStatedNoise() {
        r50::Helicopter helicopter(0, 1, Random(1, "noise"));
        constexpr int count = 1000;
        Eigen::Array4d variance = Eigen::Array4d::Zero();
        for (int step = 0; step < count; ++step) {
            helicopter.step(r50::trim().controls);
            const State& seen = helicopter.measured();
            const Eigen::Array4d errors(seen.position.norm(), seen.velocity.norm(),
                                        seen.attitude.angularDistance(helicopter.state().attitude), seen.rates.norm());
            variance += errors.square() / (3 * count);
        }
        VERIFY_NEAR((variance.sqrt() / Eigen::Array4d(0.02, 0.02, 0.2 * degree, 0.01) - 1).abs().maxCoeff(), 0, 0.05);
    }

    void aCrashIsFinal() {
        for (const char* type : {"simulator.type=r50", "simulator.type=benchmark"}) {
            for (const double stick : {1.0, std::nan("")}) {
                const auto helicopter = makeSimulator(settingsWith({type}), 1, Random(1, "noise"));
                for (int step = 0; step < 100; ++step) {
                    helicopter->step({stick, 0, 0, 0.2});
                }
                QVERIFY(helicopter->crashed());
                const State wreck = helicopter->state();
                helicopter->push({1, 0, 0});
                helicopter->step(Controls::Zero());
                QVERIFY(helicopter->state().position == wreck.position);
                QVERIFY(helicopter->state().velocity == wreck.velocity);
            }
        }
    }

    void pilotsRecoverFromAPushAndFollowASetPoint() {
        for (const char* type : {"simulator.type=r50", "simulator.type=benchmark"}) {
            const Settings settings = settingsWith({type, "simulator.gusts=0"});
            const auto helicopter = makeSimulator(settings, 1, Random(1, "noise"));
            const auto pilot = makePilot(settings, Random(1, "pilot"));
            helicopter->push({1, -1.5, 0.5});
            QCOMPARE(helicopter->state().velocity.y(), -1.5);
            const SetPoint wanted{.position = {1, 0, -1}, .heading = 0.3};
            for (int step = 0; step < 1500; ++step) {
                helicopter->step(pilot->steer(helicopter->measured(), wanted));
            }
            QVERIFY(!helicopter->crashed());
            VERIFY_NEAR((helicopter->state().position - wanted.position).norm(), 0, 0.15);
            VERIFY_NEAR(eulerOf(helicopter->state().attitude).z(), wanted.heading, 0.05);
        }
    }

    void thePilotTakesAQuarterOfASecond() {
        r50::HumanPilot calm(Random(1, "pilot"));
        r50::HumanPilot startled(Random(1, "pilot"));
        std::vector<double> answer(50);
        for (double& collective : answer) {
            collective = (startled.steer({.position = {0, 0, 0.1}}, {}) - calm.steer({}, {}))[3];
        }
        QCOMPARE(answer[7], 0.0);
        const double meanSteps = 50 - std::reduce(answer.begin(), answer.end()) / answer.back();
        VERIFY_NEAR(meanSteps * r50::period, 0.25, 0.01);
    }

    void noMainGainOfThePilotCanBeBettered() {
        const double tuned = hoverError(r50::tunedGains());
        VERIFY_NEAR(tuned, 0.077, 0.006);
        for (const auto& [stick, error] : {std::pair{0, 1}, {0, 4}, {0, 6}, {1, 0}, {1, 3}, {1, 7}, {3, 2}, {3, 5}}) {
            for (const double factor : {0.8, 1.2}) {
                r50::PilotGains gains = r50::tunedGains();
                gains.hover(stick, error) *= factor;
                QCOMPARE_GT(hoverError(gains), 0.98 * tuned);
            }
        }
    }

    void benchmarkGivesTheKnownReturns() {
        using namespace benchmark;
        VERIFY_NEAR(flyEpisode({.gustScale = 0}, baseline, Random(1, "episode")).total, -27.18, 0.005);
        VERIFY_NEAR(meanReturn(50, [](Random noise) { return flyEpisode({}, baseline, noise); }), -980, 50);
        const Bound bound({});
        VERIFY_NEAR(meanReturn(20, [&](Random noise) { return bound.flyEpisode(noise); }), -76, 1);
    }

    void benchmarkChargesACrashForEveryStepLeft() {
        using namespace benchmark;
        // A free fall against the drag passes 5 m/s in its sixth step.
        const Episode fall =
            flyEpisode({.gustScale = 0}, [](const State&) { return Controls(0, 0, 0, 0); }, Random(1, "episode"));
        QVERIFY(fall.crashed);
        VERIFY_NEAR(fall.total, (episodeSteps - 5) * crashReward - 46, 3);
        QVERIFY(!isCrash({.position = {19, 19, -19}, .attitude = fromEuler({0, 0, 29 * degree})}));
        QVERIFY(isCrash({.position = {0, -21, 0}}));
        QVERIFY(isCrash({.attitude = fromEuler({0, 0, 31 * degree})}));
        QVERIFY(isCrash({.rates = {13, 0, 0}}));
    }

    void variedHelicoptersHaveATrimABoundAndALog() {
        using namespace benchmark;
        const Settings settings = settingsWith({"simulator.type=benchmark", "simulator.variation=0.5"});
        double widest = 0;
        for (std::uint64_t seed = 0; seed < 20; ++seed) {
            const Parameters varied = parametersOf(settings, seed);
            widest = std::max({widest, (varied.gain.array() / Parameters().gain.array() - 1).abs().maxCoeff(),
                               (varied.drag.array() / Parameters().drag.array() - 1).abs().maxCoeff(),
                               (varied.rateDrag.array() / Parameters().rateDrag.array() - 1).abs().maxCoeff()});
            const Trim trim = trimOf(varied);
            const State rest{.attitude = fromEuler({trim.roll, 0, 0})};
            VERIFY_NEAR(advanced(varied, rest, trim.controls, Gust::Zero()).velocity.norm(), 0, 1e-12);
            VERIFY_NEAR(Bound(varied).flyEpisode(Random(seed, "episode")).total, -76, 12);
            const Flight log = recordFlights(settings, seed).front();
            QCOMPARE(log.states.size(), 6000U);
            QVERIFY(std::ranges::none_of(log.states, isCrash));
        }
        VERIFY_NEAR(widest, 0.48, 0.02);
    }

    void benchmarkLogIsTheBaselineWithNoise() {
        const std::vector<Flight> flights = recordFlights(settingsWith({"simulator.type=benchmark"}), 1);
        QCOMPARE(flights.size(), 1U);
        const Flight& log = flights.front();
        QCOMPARE(log.period, 0.1);
        Eigen::Array4d variance = Eigen::Array4d::Zero();
        for (std::size_t row = 0; row < log.states.size(); ++row) {
            variance += (log.controls[row] - benchmark::baseline(log.states[row])).array().square() / 6000;
        }
        VERIFY_NEAR((variance.sqrt() / Eigen::Array4d(0.05, 0.05, 0.02, 0.03) - 1).abs().maxCoeff(), 0, 0.04);
    }

    void eachR50LogCoversMoreThanTheManeuvers() {
        for (std::uint64_t seed = 0; seed < 5; ++seed) {
            const std::vector<Flight> flights = recordFlights(settingsWith({}), seed);
            QCOMPARE(flights.size(), 6U);
            QCOMPARE(flights.back().name, "simulated 6");
            for (const Flight& flight : flights) {
                QCOMPARE(flight.controls.size(), 3000U);
                QVERIFY(flight.usable == (std::vector<RowSpan>{{0, 3000}}) && flight.unbroken == flight.usable);
                Eigen::Array4d low = Eigen::Array4d::Zero();
                Eigen::Array4d high = low;
                for (const State& state : flight.states) {
                    Eigen::Array4d motion;
                    motion << state.attitude.conjugate() * state.velocity, state.rates.z();
                    low = low.min(motion);
                    high = high.max(motion);
                }
                QVERIFY((high.min(-low) > Eigen::Array4d(2, 2, 2, 55 * degree)).all());
                QCOMPARE_LT(high.max(-low).maxCoeff(), 5);
            }
        }
    }

    void logsFollowTheSeedAndTheSettings() {
        const auto lastOf = [](const char* count, std::uint64_t seed, std::size_t flight) {
            return recordFlights(settingsWith({count, "simulator.duration=10"}), seed).at(flight).controls.at(499);
        };
        QVERIFY(lastOf("simulator.flights=1", 1, 0) == lastOf("simulator.flights=2", 1, 0));
        QVERIFY(lastOf("simulator.flights=2", 1, 0) != lastOf("simulator.flights=2", 1, 1));
        QVERIFY(lastOf("simulator.flights=1", 1, 0) != lastOf("simulator.flights=1", 2, 0));
        const Settings longest = settingsWith({"simulator.flights=1", "simulator.duration=1200"});
        QCOMPARE(recordFlights(longest, 1).front().states.size(), 60'000U);
    }

    void gustsThatCrashEveryFlightAreRefused() {
        const Settings storm = settingsWith({"simulator.type=benchmark", "simulator.gusts=10"});
        VERIFY_CONTAINS(test::refusal([&] { recordFlights(storm, 1); }), "lower simulator.gusts");
    }
};

QTEST_APPLESS_MAIN(SimulatorTest)
#include "simulator_test.moc"
