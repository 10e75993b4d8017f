#include "core/flight/log/attitude.h"
#include "core/flight/model/identification.h"
#include "core/flight/model/products.h"
#include "core/flight/sim/benchmark.h"
#include "tests/support/support.h"

#include <hwy/targets.h>

#include <numbers>

using namespace kestrel;
using namespace kestrel::flight;

namespace {

template <class Matrix>
Matrix normal(Random& random, Eigen::Index rows, Eigen::Index columns) {
    return Matrix::NullaryExpr(rows, columns, [&] { return static_cast<Matrix::Scalar>(random.normal()); });
}

State randomState(Random& random) {
    const auto vector = [&] { return normal<Eigen::Vector3d>(random, 3, 1); };
    return {vector(), fromRotationVector(2 * vector()), vector(), vector()};
}

/// Damped, with every coefficient of every cell different.
Dynamics randomDynamics(Random& random, int cells, bool kinematic) {
    Dynamics dynamics = constantVelocity({.timeConstants = {0.05, 0.3}, .promptness = Accelerations::Constant(0.4F)});
    dynamics.overall.topRows<6>() = -2 * dynamics.overall.bottomRows<6>();
    dynamics.cells.assign(cells, dynamics.overall);
    for (Coefficients& cell : dynamics.cells) {
        cell.topRows(kinematic ? 6 : 12) += 0.2F * normal<Eigen::MatrixXf>(random, kinematic ? 6 : 12, cell.cols());
    }
    dynamics.overall = dynamics.cells.front();
    dynamics.gate = normal<Eigen::MatrixXf>(random, cells, feature::hidden);
    return dynamics;
}

/// Flown without noise on wandering controls. `respond` gives the outputs for the features.
Flight flightOf(const Basis& basis, Random& random, std::size_t rows, const auto& respond) {
    Flight flight{.name = "test", .unbroken = {{0, rows}}, .usable = {{0, rows}}};
    State state = randomState(random);
    Controls controls = Controls::Zero();
    Features features = basis.settled(state, controls);
    while (flight.states.size() < rows) {
        flight.states.push_back(state);
        flight.controls.push_back(controls);
        basis.observe(state, controls, features);
        state = basis.advanced(state, respond(features));
        basis.delay(features);
        controls = 0.98 * controls + 0.2 * normal<Controls>(random, 4, 1);
    }
    return flight;
}

} // namespace

class IdentificationTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { hwy::SetSupportedTargetsForTest(0); }

    void positionAndHeadingDropOut() {
        Random random(1, "test");
        const Basis basis{.promptness = Accelerations::Constant(0.5F)};
        for (int trial = 0; trial < 100; ++trial) {
            const State from = randomState(random);
            const auto outputs = normal<Outputs>(random, 12, 1);
            const Eigen::Quaterniond turn = fromEuler({0, 0, 2 * std::numbers::pi * trial / 100});
            const auto moved = [&](const State& state, double sign) {
                return State{turn * state.position + Eigen::Vector3d(100, -3, 7),
                             Eigen::Quaterniond(sign * (turn * state.attitude).coeffs()), turn * state.velocity,
                             state.rates};
            };
            QVERIFY(basis.outputsBetween(moved(from, 1), moved(basis.advanced(from, outputs), -1))
                        .isApprox(outputs, 1e-4F));
            QVERIFY(basis.settled(moved(from, -1), Controls::Ones())
                        .isApprox(basis.settled(from, Controls::Ones()), 1e-5F));
        }
    }

    void vectorRolloutsMatchSingleStepsOnEveryInstructionSet() {
        for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
            hwy::SetSupportedTargetsForTest(target);
            for (const int cells : {1, 5}) {
                Random random(2, "test", cells);
                const Dynamics dynamics = randomDynamics(random, cells, cells == 1);
                const std::array flights{
                    flightOf(dynamics.basis, random, 120, [&](const Features& x) { return dynamics.respond(x); })};
                ErrorSums sums(50);
                sums.add(dynamics, startsIn(dynamics.basis, piecesOf(flights), 50, 37));
                QCOMPARE(sums.counts[49], 37);
                QCOMPARE_LT(sums.last().maxCoeff(), 1e-3);
            }
        }
    }

    void slopesMatchFiniteDifferences() {
        Random random(3, "test");
        const Dynamics dynamics = randomDynamics(random, 1, false);
        const std::array flights{
            flightOf(dynamics.basis, random, 60, [&](const Features& x) { return dynamics.respond(x); })};
        const std::vector<Start> starts = startsIn(dynamics.basis, piecesOf(flights), 25, 1);
        const auto weights = normal<StateError>(random, 3, 4);
        const auto lossOf = [&](const Coefficients& change) {
            double loss = 0;
            forEachBatch(linearDynamics(dynamics.basis, dynamics.overall + change), starts, 25,
                         [&](auto, const Rollout& rollout) {
                             loss = errorOf(rollout.states[25].get(0), starts[0], 25).cwiseProduct(weights).sum();
                         });
            return loss;
        };
        std::vector<Rollout::StateSlopes> slopes(26);
        for (int index = 0; index < 12; ++index) {
            slopes[25][index][0] = static_cast<float>(weights.reshaped()[index]);
        }
        Coefficients slope = Coefficients::Zero(12, dynamics.basis.width());
        forEachBatch(dynamics, starts, 25, [&](auto, Rollout& rollout) {
            Rollout::DisturbanceLanes unused;
            rollout.differentiate(Stepper(dynamics), slopes, slope, unused);
        });
        for (int trial = 0; trial < 10; ++trial) {
            const Coefficients change = 1e-3F * normal<Coefficients>(random, 12, slope.cols());
            const double expected = (lossOf(change) - lossOf(-change)) / 2;
            QCOMPARE_LT(std::abs(slope.cwiseProduct(change).sum() - expected), 0.05 * 1e-3 * slope.norm());
        }
    }

    void productsAreThoseOfEigenInAnyLanes() {
        Random random(8, "test");
        const auto rows = normal<Eigen::MatrixXf>(random, 37, 3 * blockPadding).cast<double>().eval();
        const Eigen::VectorXd weights = rows.col(0);
        const Eigen::MatrixXd expected = rows.transpose() * weights.asDiagonal() * rows;
        for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
            hwy::SetSupportedTargetsForTest(target);
            for (const Eigen::Index columns : {26, 33, 47}) {
                Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(rows.cols(), rows.cols());
                addOuterProducts(rows, columns, std::span(weights.data(), weights.size()), sums);
                const Eigen::MatrixXd miss =
                    (sums - expected).topLeftCorner(columns, columns).triangularView<Eigen::Upper>();
                QCOMPARE_LT(miss.norm(), 1e-10);
            }
            Eigen::VectorXd results = Eigen::VectorXd::Ones(91);
            addCorrelation(std::span(weights.data(), 9), rows.data(), 91, std::span(results.data(), results.size()));
            QCOMPARE_LT(
                ((results - Eigen::MatrixXd::Map(rows.data(), 91, 9) * weights.head(9)).array() - 1).matrix().norm(),
                1e-10);
        }
        hwy::SetSupportedTargetsForTest(0);
    }

    void aSampleSpreadsOverEveryFold() {
        const std::array flights{Flight{.name = {}, .usable = {{0, 3'600'000}}}};
        QCOMPARE(sampleOf(foldsOf(flights), 3'600'000, 3000).size(), 4U);
        std::array<std::size_t, 4> sizes{};
        std::size_t last = 0;
        for (const Piece& piece : fittedPiecesOf(flights, 50)) {
            QVERIFY(piece.rows.first >= last && piece.rows.first < last + 40'000);
            last = piece.rows.last;
            sizes.at(piece.fold) += piece.rows.size();
        }
        QVERIFY(std::ranges::min(sizes) >= 72'000 && std::ranges::max(sizes) <= 78'000);
    }

    void noiseIsRecovered() {
        NoiseModel truth{};
        truth[0] = {.sensor = 1, .gust = 0.4, .gustSpan = 0.45};
        NoiseSource source(truth, 0.02, Random(4, "test"));
        Transitions transitions({}, {});
        transitions.runs = {{0, 60000}};
        Eigen::MatrixXf residuals = Eigen::MatrixXf::Zero(60000, 12);
        float before = source.sensorError()[0];
        for (float& residual : residuals.col(0)) {
            const float after = source.sensorError()[0];
            residual = source.disturbance()[0] + (after - std::exchange(before, after)) / 0.02F;
        }
        const Noise found = fitNoise(residuals, transitions)[0];
        QCOMPARE_LT(std::abs(found.sensor - 1), 0.05);
        QCOMPARE_LT(std::abs(found.gust - 0.4), 0.04);
        QCOMPARE_LT(std::abs(found.gustSpan - 0.45), 0.15);
    }

    void causalModelFindsTheBenchmarksEquationsThroughItsController() {
        const std::vector<SettingSpec> specs = describeSimulatorSettings();
        Settings settings(specs);
        settings.assign("simulator.type=benchmark");
        const std::vector<Flight> flights = recordFlights(settings, 5);
        const Fit fit = Identification(flights, {}, 5, {}).fit();
        const Dynamics& causal = fit[Method::Causal].dynamics;
        const benchmark::Parameters truth;
        for (int axis = 0; axis < 3; ++axis) {
            // Ten Euler steps of 0.01 s.
            const double damping = (1 - std::pow(1 - 0.01 * truth.rateDrag[axis], 10)) / 0.1;
            const double gain = causal.overall(3 + axis, feature::controls + axis) / causal.basis.controlSpread[axis];
            QCOMPARE_LT(std::abs(causal.overall(3 + axis, 3 + axis) / -damping - 1), 0.02);
            QCOMPARE_LT(std::abs(gain / (truth.gain[axis] * damping / truth.rateDrag[axis]) - 1), 0.02);
            QCOMPARE_LT(std::abs(fit[Method::Causal].bands.noise[axis].gustSpan - 0.45), 0.15);
        }
        QCOMPARE_LT(std::abs(hoverOf(causal).roll - benchmark::trimOf(truth).roll), 0.002);
        QCOMPARE_LT((hoverOf(causal).controls - benchmark::trimOf(truth).controls).norm(), 0.003);
    }

    void localModelsFollowACurveAndTheirCacheFollowsThem() {
        Random random(6, "test");
        const auto quadraticDrag = [&](const Features& x) {
            Outputs outputs;
            outputs << gravity * x.segment<3>(feature::down) - x.head<3>() * x.head<3>().norm(),
                -8 * x.segment<3>(feature::rates) + x.segment<3>(feature::controls), x.head<6>();
            outputs.head<3>() += Eigen::Vector3f(0, 0, 2 * x[feature::controls + 3] - 9.81F);
            outputs.segment<2>(3) += 8 * Eigen::Vector2f(-x[feature::down + 1], x[feature::down]);
            return Outputs(outputs + 0.1F * Outputs::NullaryExpr([&](Eigen::Index row) {
                                         return row < 6 ? static_cast<float>(random.normal()) : 0;
                                     }));
        };
        std::array flights{flightOf({}, random, 6000, quadraticDrag)};
        flights[0].usable = {{500, 6000}};
        const Fit fit = Identification(flights, {.hidden = 0}, 6, {}).fit();
        const FittedModel& local = fit[Method::Local];
        QCOMPARE_LT(local.validation[1], 0.9 * fit[Method::Linear].validation[1]);

        const ExactRegression exact({fit.basis(), piecesOf(flights)}, structureOf(fit.basis(), {}, {}), local.kernel,
                                    local.ridge);
        std::array unseen{flightOf({}, random, 3000, quadraticDrag)};
        unseen[0].usable = {{500, 3000}};
        const std::vector<Start> starts = startsIn(fit.basis(), piecesOf(unseen), 25, 60);
        ErrorSums cached(25);
        cached.add(local.dynamics, starts);
        double error = 0;
        for (const Start& start : starts) {
            error += errorOf(exact.predict(start, 25), start, 25).col(1).norm() / 60;
        }

        QCOMPARE_LT(cached.last()[1], 1.05 * error);
    }

    void rulesEditTheStructure() {
        const Basis basis{.controlSpread = Controls::Constant(50), .timeConstants = {0.1}};
        const Structure structure = structureOf(basis, {}, {"dp u2* = zero", "DU gx=free", "dw u4 = -0.5"});
        QVERIFY(!structure.free(3, 10) && !structure.free(3, 15) && structure.free(3, 9) &&
                structure.free(0, feature::down));
        QCOMPARE(structure.fixed(2, 12), -25);
        QCOMPARE(structure.fixed(1, feature::down + 1), 9.81F);
        VERIFY_CONTAINS(test::refusal([&] { structureOf(basis, {}, {"dp u9 = 0"}); }), "'u9', which is none of");
        VERIFY_CONTAINS(test::refusal([&] { structureOf(basis, {}, {"dp u1 = nan"}); }), "free, zero or a number");
    }

    void foldsCoverEveryRowOnce() {
        for (int trial = 0; trial < 200; ++trial) {
            Random random(7, "test", trial);
            std::vector<Flight> flights(1 + random.below(7));
            std::size_t rows = 0;
            for (Flight& flight : flights) {
                flight.usable = {{10, 100 + random.below(900)}, {2000, 2050 + random.below(50)}};
                rows += flight.usable[0].size() + flight.usable[1].size();
            }
            std::array<std::size_t, 4> sizes{};
            for (const Piece& piece : foldsOf(flights)) {
                sizes.at(piece.fold) += piece.rows.size();
            }
            QCOMPARE(sizes[0] + sizes[1] + sizes[2] + sizes[3], rows);
            QCOMPARE_LE(std::ranges::max(sizes), rows / 2);
        }
    }
};

QTEST_GUILESS_MAIN(IdentificationTest)
#include "identification_test.moc"
