#include "core/evolve/neighbourhood.h"
#include "core/evolve/variable_length.h"
#include "core/io/archive.h"
#include "tests/support/support.h"

#include <algorithm>
#include <set>

using namespace kestrel;
using namespace kestrel::evolve;

namespace {

/// The first value of each gene is `mark`.
Chromosome marked(std::initializer_list<std::uint32_t> loci, std::uint16_t mark) {
    Chromosome chromosome;
    for (const std::uint32_t locus : loci) {
        insert(chromosome, {locus, {mark, 0}});
    }
    return chromosome;
}

} // namespace

class VariableLengthTest : public QObject {
    Q_OBJECT

private slots:
    void insertionKeepsLociInOrderAndUnique() {
        Chromosome chromosome = marked({7, 2, 5}, 1);
        QVERIFY(!insert(chromosome, {5, {9, 9}}));
        QCOMPARE(chromosome, (Chromosome{{2, {1, 0}}, {5, {1, 0}}, {7, {1, 0}}}));
        QVERIFY(holds(chromosome, 7));
        QVERIFY(!holds(chromosome, 6));
    }

    void splicingLinesGenesUpByLocus() {
        QCOMPARE(splice(marked({1, 3, 4, 9}, 1), marked({2, 3, 5, 6, 7}, 2), 3, 6),
                 (Chromosome{{1, {1, 0}}, {3, {2, 0}}, {5, {2, 0}}, {6, {2, 0}}, {9, {1, 0}}}));
    }

    void childrenKeepWhatBothParentsHaveAndVaryInLength() {
        const Chromosome one = marked({1, 3, 4, 9}, 1);
        const Chromosome other = marked({2, 3, 5, 6, 7, 9, 11}, 2);
        Random random(1, "crossing");
        std::set<std::size_t> lengths;
        for (int round = 0; round < 300; ++round) {
            const Chromosome child = cross(one, other, random);
            QVERIFY(std::ranges::adjacent_find(child, std::greater_equal(), &Gene::locus) == child.end());
            QVERIFY(holds(child, 3) && holds(child, 9));
            for (const Gene& gene : child) {
                QVERIFY(std::ranges::contains(one, gene) || std::ranges::contains(other, gene));
            }
            lengths.insert(child.size());
        }
        QVERIFY(lengths.size() >= 5);
        QVERIFY(cross({}, {}, random).empty());
    }

    void nudgesAreMostlySmallAndNeverWrapAround() {
        Random random(1, "nudging");
        int small = 0;
        int wrapped = 0;
        for (int round = 0; round < 1000; ++round) {
            std::uint16_t middle = 32768;
            std::uint16_t lowest = 0;
            nudge(middle, random);
            nudge(lowest, random);
            small += std::abs(middle - 32768) < 4096 ? 1 : 0;
            wrapped += lowest > 60000 ? 1 : 0;
        }
        QVERIFY(small > 500 && small < 800);
        QVERIFY(wrapped < 15);
    }

    void storesAnyLengthAndRefusesDisorder() {
        const auto reloaded = [](const Chromosome& chromosome) {
            ArchiveWriter out;
            save(chromosome, out);
            const std::string bytes = std::move(out).take();
            ArchiveReader in(bytes, "genes");
            return loadChromosome(in);
        };
        QCOMPARE(reloaded({}), Chromosome{});
        QCOMPARE(reloaded(marked({1, 0xFFFFFFFF}, 7)), marked({1, 0xFFFFFFFF}, 7));
        VERIFY_CONTAINS(test::refusal([&] { reloaded({{2, {}}, {1, {}}}); }), "genes");
    }

    void selectionStaysInTheNeighbourhoodAndFavoursTheFit() {
        const std::vector<double> fitness{1, 2, 0, 9, 9, 9, 9, 9, 0, 3};
        Random random(1, "selecting");
        std::array<int, 10> wins{};
        for (int round = 0; round < 2700; ++round) {
            ++wins[selectNear(0, fitness, 1, 3, random)];
        }
        // The best of three draws from three: 19, 7 and 1 in 27.
        QCOMPARE(wins[9] + wins[1] + wins[0], 2700);
        QVERIFY(std::abs(wins[9] - 1900) < 90 && std::abs(wins[0] - 100) < 40);
        QVERIFY(selectNear(0, std::span(fitness).first(2), 50, 3, random) < 2);
    }
};

QTEST_APPLESS_MAIN(VariableLengthTest)
#include "variable_length_test.moc"
