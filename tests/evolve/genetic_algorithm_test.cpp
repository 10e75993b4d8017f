#include "core/evolve/fitness.h"
#include "core/evolve/genetic_algorithm.h"

#include <QTest>

#include <algorithm>
#include <bit>
#include <bitset>
#include <cmath>
#include <numeric>

using namespace kestrel;
using namespace kestrel::evolve;

namespace {

/// Its bits as '0' and '1'.
std::string bitsOf(const Genome& genome) {
    std::string bits;
    for (const std::uint16_t value : genome) {
        bits += std::bitset<16>(value).to_string();
    }
    return bits;
}

/// How often a bit differs from the one before it.
int changes(const Genome& genome) {
    const std::string bits = bitsOf(genome);
    return std::transform_reduce(bits.begin() + 1, bits.end(), bits.begin(), 0, std::plus(), std::not_equal_to());
}

/// The children of parents that are all as fit.
std::vector<Genome> offspring(const std::vector<Genome>& parents, const Breeding& breeding) {
    Random random(1, "offspring");
    return breed(parents, std::vector(parents.size(), 1.0), breeding, random);
}

} // namespace

class GeneticAlgorithmTest : public QObject {
    Q_OBJECT

private slots:
    void ranksFitnessAndRefusesWhatDiverged() {
        const std::vector<double> fitness{1, 3, 3, 1};
        QCOMPARE(rankingOf(fitness), (std::vector<std::size_t>{1, 2, 0, 3}));
        QCOMPARE(spreadOf(fitness).mean, 2);
        QCOMPARE(spreadOf(fitness).deviation, 1);
        QVERIFY_THROWS_NO_EXCEPTION(requireFinite(fitness, "Fitness"));
        for (const double bad : {std::nan(""), -HUGE_VAL}) {
            QVERIFY_THROWS_EXCEPTION(std::runtime_error, requireFinite(std::array{1.0, bad}, "Fitness"));
        }
    }

    void findsAHiddenGenome_data() {
        QTest::addColumn<Selection>("selection");
        QTest::newRow("proportionate") << Selection::Proportionate;
        QTest::newRow("tournament") << Selection::Tournament;
    }

    void findsAHiddenGenome() {
        QFETCH(Selection, selection);
        Random random(1, "hidden");
        const Genome hidden = randomPopulation(1, 6, random).front();
        const auto fitnessOf = [&](const Genome& genome) {
            return -std::transform_reduce(genome.begin(), genome.end(), hidden.begin(), 0.0, std::plus(),
                                          [](unsigned a, unsigned b) { return std::popcount(a ^ b); });
        };
        std::vector<Genome> population = randomPopulation(41, hidden.size(), random);
        std::vector<double> fitness(population.size());
        for (int generation = 0; generation < 200; ++generation) {
            std::ranges::transform(population, fitness.begin(), fitnessOf);
            population = breed(population, fitness, {selection, 0.75, 0.005, 0, 1}, random);
            QCOMPARE(population.size(), fitness.size());
            QCOMPARE(fitnessOf(population.front()), std::ranges::max(fitness));
        }
        QCOMPARE(population.front(), hidden);
    }

    void scalingKeepsTheOrderAndAMeanOfOne() {
        Random random(1, "scaling");
        for (int trial = 0; trial < 200; ++trial) {
            std::vector<double> fitness(2 + random.below(30));
            const double skew = random.uniform(0.1, 6);
            std::ranges::generate(fitness, [&] { return 100 * std::pow(random.uniform(), skew) - 70; });
            std::ranges::sort(fitness);
            const std::vector<double> scaled = scaleLinearly(fitness);
            QVERIFY(std::ranges::is_sorted(scaled));
            QCOMPARE(std::reduce(scaled.begin(), scaled.end()), static_cast<double>(scaled.size()));
            QVERIFY(scaled.front() >= 0 && scaled.back() < 2 + 1e-9);
            QVERIFY(scaled.front() < 1e-9 || scaled.back() > 2 - 1e-9);
        }
    }

    void equalFitnessScalesToOne() { QCOMPARE(scaleLinearly(std::vector(3, 0.1)), std::vector(3, 1.0)); }

    void parentsAreChosenAsOftenAsPromised_data() {
        QTest::addColumn<Selection>("selection");
        QTest::addColumn<double>("share");
        QTest::newRow("proportionate") << Selection::Proportionate << 0.5;
        QTest::newRow("tournament") << Selection::Tournament << 1 - std::pow(0.75, 4);
    }

    void parentsAreChosenAsOftenAsPromised() {
        QFETCH(Selection, selection);
        QFETCH(double, share);
        std::vector population(8000, Genome{0});
        std::vector fitness(population.size(), 10.0);
        for (std::size_t i = 0; i < population.size(); i += 4) {
            population[i] = {1};
            fitness[i] = 10.5;
        }
        Random random(1, "parents");
        const auto chosen = std::ranges::count(breed(population, fitness, {selection}, random), Genome{1});
        QCOMPARE_LT(std::abs(static_cast<double>(chosen) / 8000 - share), 0.02);
    }

    void exchangesExactlyTheBitsBetweenTwoPoints() {
        Random random(1, "exchange");
        for (std::size_t first = 0; first <= 48; ++first) {
            for (std::size_t last = first; last <= 48; ++last) {
                std::vector<Genome> pair = randomPopulation(2, 3, random);
                std::string one = bitsOf(pair[0]);
                std::string other = bitsOf(pair[1]);
                std::swap_ranges(one.data() + first, one.data() + last, other.data() + first);
                exchangeBits(pair[0], pair[1], first, last);
                QCOMPARE(bitsOf(pair[0]), one);
                QCOMPARE(bitsOf(pair[1]), other);
            }
        }
    }

    void crossoverHasTwoPointsAndItsRate() {
        std::vector parents(4000, Genome(20, 0));
        std::fill_n(parents.begin(), 2000, Genome(20, 0xFFFF));
        const std::vector<Genome> children = offspring(parents, {.crossover = 0.75});
        QCOMPARE(changes(std::ranges::max(children, {}, changes)), 2);
        // Half of the pairs are unlike, and only their crossings show.
        const auto mixed = std::ranges::count_if(children, [](const Genome& child) { return changes(child) > 0; });
        QCOMPARE_LT(std::abs(static_cast<double>(mixed) / 4000 - 0.375), 0.035);
    }

    void everyBitMutatesAtTheRate_data() {
        QTest::addColumn<double>("rate");
        for (const double rate : {0.0, 0.015, 0.5, 1.0}) {
            QTest::addRow("%g", rate) << rate;
        }
    }

    void everyBitMutatesAtTheRate() {
        QFETCH(double, rate);
        constexpr double count = 20'000;
        std::array<double, 32> flips{};
        for (const Genome& child :
             offspring(std::vector(static_cast<std::size_t>(count), Genome(2, 0)), {.mutation = rate})) {
            std::ranges::transform(flips, bitsOf(child), flips.begin(),
                                   [](double sum, char bit) { return sum + bit - '0'; });
        }
        for (const double flipped : flips) {
            QCOMPARE_LE(std::abs(flipped - rate * count), 4 * std::sqrt(count * rate * (1 - rate)));
        }
    }

    void creepDoesNotWrapAround() {
        const Genome ends{0, 0xFFFF};
        const std::vector<Genome> children = offspring(std::vector(1000, ends), {.creep = 1});
        QVERIFY(
            std::ranges::all_of(children, [](const Genome& child) { return child[0] < 0x8000 && child[1] > 0x8000; }));
        QCOMPARE_LT(std::ranges::count(children, ends), 300);
    }
};

QTEST_APPLESS_MAIN(GeneticAlgorithmTest)
#include "genetic_algorithm_test.moc"
