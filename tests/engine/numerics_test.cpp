#include "core/engine/parallel.h"
#include "core/engine/random.h"
#include "core/engine/statistics.h"

#include <QTest>

#include <set>

using namespace kestrel;

class NumericsTest : public QObject {
    Q_OBJECT

private slots:
    void streamsDependOnEveryPartOfTheirKey() {
        std::set<std::uint64_t> firsts;
        for (std::uint64_t seed = 0; seed < 30; ++seed) {
            for (std::uint64_t index = 0; index < 30; ++index) {
                firsts.insert({Random(seed, "ab", index).bits(), Random(seed, "ba", index).bits()});
            }
        }
        QCOMPARE(firsts.size(), 1800U);
        QCOMPARE(Random(1, "ab", 2).bits(), Random(1, "ab", 2).bits());
    }

    void normalNumbersHaveTheirMoments() {
        Random random(1, "normal");
        double sum = 0;
        double squares = 0;
        for (int i = 0; i < 100'000; ++i) {
            const double x = random.normal();
            sum += x / 1e5;
            squares += x * x / 1e5;
        }
        QCOMPARE_LT(std::abs(sum), 0.01);
        QCOMPARE_LT(std::abs(squares - 1), 0.02);
    }

    void wilsonIntervalSolvesTheScoreEquation() {
        const Range interval = wilsonInterval(81, 263);
        for (const double p : {interval.low, interval.high}) {
            QCOMPARE_LT(std::abs(std::abs(81.0 / 263 - p) / std::sqrt(p * (1 - p) / 263) - 1.96), 1e-3);
        }
        QCOMPARE_LT(interval.low, interval.high);
        QCOMPARE(wilsonInterval(20, 20).high, 1.0);
    }

    void movingMeanSkipsWhatIsAbsent() {
        MovingMean mean(2);
        QVERIFY(std::isnan(mean.add(std::nan(""))));
        QCOMPARE(mean.add(2), 2.0);
        QCOMPARE(mean.add(4), 3.0);
        QCOMPARE(mean.add(std::nan("")), 4.0);
    }

    void blocksAreTheSameOnAnyThreadCount() {
        const auto evaluate = [](int threads) {
            setThreadBudget(threads);
            const auto function = [](std::size_t first, std::size_t, std::span<double> results) {
                Random random(1, "block", first);
                std::ranges::generate(results, [&] { return 1 + random.uniform(); });
            };
            return evaluateInBlocks({"test", 103, 10, 2}, function, {});
        };
        const std::vector<double> alone = evaluate(1);
        QCOMPARE(alone.size(), 206U);
        QCOMPARE_GE(std::ranges::min(alone), 1.0);
        QCOMPARE(evaluate(4), alone);
    }

    void evaluationCanBeCancelled() {
        const std::stop_source stop;
        const Context context{stop.get_token(), [&](const Progress&) { stop.request_stop(); }};
        QVERIFY_THROWS_EXCEPTION(Cancelled, evaluateInBlocks({"test", 1000}, [](auto, auto, auto) {}, context));
    }
};

QTEST_APPLESS_MAIN(NumericsTest)
#include "numerics_test.moc"
