#include "core/vision/learning/boosting.h"

#include <opencv2/core.hpp>

#include <numeric>

namespace kestrel::vision {

using namespace detector;

namespace {

constexpr int probes = Patch::side * Patch::side * 3;

int rowOf(Probe probe) {
    return (probe.y * Patch::side + probe.x) * 3 + probe.channel;
}

/// Finer near 0, where most differences lie.
constexpr std::array<std::int16_t, 31> thresholds{-150, -115, -90, -70, -55, -43, -33, -25, -19, -14, -10,
                                                  -7,   -5,   -3,  -2,  -1,  1,   2,   4,   6,   9,   13,
                                                  18,   24,   32,  42,  54,  69,  89,  114, 149};
constexpr std::size_t bins = thresholds.size() + 1;

/// By difference + 255: how many thresholds it exceeds.
constexpr auto binOf = [] {
    std::array<std::uint8_t, 511> table{};
    for (int i = 0; i < 511; ++i) {
        table[i] = static_cast<std::uint8_t>(std::ranges::lower_bound(thresholds, i - 255) - thresholds.begin());
    }
    return table;
}();

/// A hue at one point, or a contrast in one channel; more often near the middle.
Comparison drawComparison(Random& random) {
    const auto near = [&](double center, double deviation) {
        return static_cast<std::uint8_t>(std::clamp(center + deviation * random.normal(), 0.0, Patch::side - 1.0));
    };
    const double middle = Patch::side / 2.0;
    const Probe first{near(middle, 5), near(middle, 5.5), static_cast<std::uint8_t>(random.below(3))};
    if (random.chance(0.33)) {
        return {first, {first.x, first.y, static_cast<std::uint8_t>((first.channel + 1) % 3)}};
    }
    const double reach = random.chance(0.6) ? 2.5 : 7;
    return {first, {near(first.x + 0.5, reach), near(first.y + 0.5, reach), first.channel}};
}

/// Patches drawn in proportion to their gradients, so that each draw weighs the same.
struct Draws {
    std::vector<int> patches;
    /// How often each was drawn, and whether it is an object.
    std::vector<int> times;
    std::vector<std::uint8_t> objects;
};

Draws drawPatches(const std::vector<float>& gradients, Random& random) {
    constexpr int count = 2500;
    const double spacing = std::transform_reduce(gradients.begin(), gradients.end(), 1e-12, std::plus(),
                                                 [](float g) { return std::abs(g); }) /
                           count;
    Draws draws;
    double passed = random.uniform();
    for (std::size_t i = 0; i < gradients.size(); ++i) {
        passed += std::abs(gradients[i]) / spacing;
        if (passed >= 1) {
            draws.patches.push_back(static_cast<int>(i));
            passed -= draws.times.emplace_back(static_cast<int>(passed));
            draws.objects.push_back(gradients[i] > 0 ? 1 : 0);
        }
    }
    return draws;
}

/// Level by level, each node takes the comparison and threshold that best part its objects from the rest.
Tree growTree(const cv::Mat1b& byProbe, const Draws& draws, Random& random) {
    constexpr int choices = 160;
    const int count = static_cast<int>(draws.patches.size());
    std::vector<Comparison> comparisons(choices);
    cv::Mat1b binned(choices, count);
    for (int choice = 0; choice < choices; ++choice) {
        comparisons[choice] = drawComparison(random);
        const std::uint8_t* first = byProbe[rowOf(comparisons[choice].first)];
        const std::uint8_t* second = byProbe[rowOf(comparisons[choice].second)];
        std::ranges::transform(draws.patches, binned[choice],
                               [=](int patch) { return binOf[first[patch] - second[patch] + 255]; });
    }
    struct Split {
        float purity = -1;
        int choice = 0;
        std::size_t bin = 0;
    };
    Tree tree;
    // Twice the node within its level, plus 1 for an object.
    std::vector<std::uint8_t> cells = draws.objects;
    for (std::size_t nodes = 1; nodes <= Tree::inner; nodes *= 2) {
        std::vector<Split> best(nodes);
        for (int choice = 0; choice < choices; ++choice) {
            std::array<std::array<int, bins>, Tree::inner + 1> counts{};
            const std::uint8_t* bin = binned[choice];
            for (int i = 0; i < count; ++i) {
                counts[cells[i]][bin[i]] += draws.times[i];
            }
            for (std::size_t node = 0; node < nodes; ++node) {
                auto& others = counts[2 * node];
                auto& objects = counts[2 * node + 1];
                std::partial_sum(others.begin(), others.end(), others.begin());
                std::partial_sum(objects.begin(), objects.end(), objects.begin());
                const auto purity = [](int plus, int minus) {
                    return static_cast<float>((plus - minus) * (plus - minus)) / static_cast<float>(plus + minus + 10);
                };
                for (std::size_t cut = 0; cut < thresholds.size(); ++cut) {
                    if (const float sum = purity(objects[cut], others[cut]) +
                                          purity(objects.back() - objects[cut], others.back() - others[cut]);
                        sum > best[node].purity) {
                        best[node] = {sum, choice, cut};
                    }
                }
            }
        }
        for (std::size_t node = 0; node < nodes; ++node) {
            const Comparison& chosen = comparisons[best[node].choice];
            tree.comparisons[nodes - 1 + node] = {chosen.first, chosen.second, thresholds[best[node].bin]};
        }
        for (int i = 0; i < count; ++i) {
            const int node = cells[i] / 2;
            cells[i] = static_cast<std::uint8_t>(4 * node + (binned(best[node].choice, i) > best[node].bin ? 2 : 0) +
                                                 cells[i] % 2);
        }
    }
    return tree;
}

/// The leaf of every patch. Each comparison runs along whole rows, which is faster than following the patches.
std::vector<std::uint8_t> leavesOf(const Tree& tree, const cv::Mat1b& byProbe) {
    const int count = byProbe.cols;
    std::vector<std::uint8_t> nodes(count);
    std::uint8_t* const at = nodes.data();
    for (std::size_t node = 0; node < Tree::inner; ++node) {
        const std::uint8_t* first = byProbe[rowOf(tree.comparisons[node].first)];
        const std::uint8_t* second = byProbe[rowOf(tree.comparisons[node].second)];
        const std::int16_t threshold = tree.comparisons[node].threshold;
        const auto here = static_cast<std::uint8_t>(node);
        for (int i = 0; i < count; ++i) {
            const auto child = static_cast<std::uint8_t>(
                2 * here + 1 + (static_cast<std::int16_t>(first[i] - second[i]) > threshold ? 1 : 0));
            at[i] = at[i] == here ? child : at[i];
        }
    }
    std::ranges::transform(nodes, at, [](std::uint8_t node) { return node - Tree::inner; });
    return nodes;
}

} // namespace

void PatchPool::add(const Patch& patch, Label label) {
    labels_.push_back(label);
    values_.resize(values_.size() + probes);
    std::uint8_t* out = &values_[values_.size() - probes];
    for (Probe probe; probe.y < Patch::side; ++probe.y) {
        for (probe.x = 0; probe.x < Patch::side; ++probe.x) {
            for (probe.channel = 0; probe.channel < 3; ++probe.channel) {
                *out++ = static_cast<std::uint8_t>(patch[probe]);
            }
        }
    }
}

void PatchPool::add(const PatchPool& other) {
    values_.append_range(other.values_);
    labels_.append_range(other.labels_);
}

cv::Mat1b PatchPool::byProbe() const {
    return labels_.empty() ? cv::Mat1b() : cv::Mat1b(cv::Mat(values_).reshape(1, static_cast<int>(labels_.size())).t());
}

std::vector<Tree> boostTrees(const cv::Mat1b& byProbe, const std::vector<PatchPool::Label>& labels,
                             const Boosting& boosting, Random random, const Context& context) {
    const auto [count, shrinkage, patience, leftOut] = boosting;
    std::array<float, 2> sizes{};
    for (const PatchPool::Label& label : labels) {
        sizes[label.object ? 1 : 0] += label.fold != leftOut ? 1 : 0;
    }
    if (std::ranges::min(sizes) == 0) {
        return {};
    }
    std::vector<float> weights;
    std::vector<float> signs;
    for (const PatchPool::Label& label : labels) {
        weights.push_back(label.fold != leftOut ? 1 / sizes[label.object ? 1 : 0] : 0);
        signs.push_back(label.object ? 1 : -1);
    }
    // Each patch's odds on the right answer, as exp(sign × sum).
    std::vector<float> odds(labels.size(), 1);
    std::vector<float> gradients(labels.size());
    std::vector<Tree> trees;
    while (std::ssize(trees) < count) {
        context.throwIfStopped();
        for (std::size_t i = 0; i < odds.size(); ++i) {
            gradients[i] = signs[i] * weights[i] / (1 + odds[i]);
        }
        Tree& tree = trees.emplace_back(growTree(byProbe, drawPatches(gradients, random), random));
        const auto grown = static_cast<float>(trees.size());
        tree.floor = -patience * std::min(0.4F + grown / 30, 1 - 0.25F * grown / static_cast<float>(count));
        const std::vector<std::uint8_t> leaves = leavesOf(tree, byProbe);
        std::array<std::array<float, 2>, Tree::inner + 1> pulls{};
        for (std::size_t i = 0; i < odds.size(); ++i) {
            pulls[leaves[i]][labels[i].object ? 1 : 0] += std::abs(gradients[i]);
        }
        const float total = std::transform_reduce(pulls.begin(), pulls.end(), 1e-30F, std::plus(),
                                                  [](const auto& pull) { return pull[0] + pull[1]; });
        std::array<std::array<float, 2>, Tree::inner + 1> gains{};
        for (std::size_t leaf = 0; leaf < pulls.size(); ++leaf) {
            const auto [down, up] = pulls[leaf];
            tree.leaves[leaf] = shrinkage * (up - down) / (up + down + 0.004F * total);
            gains[leaf] = {std::exp(-tree.leaves[leaf]), std::exp(tree.leaves[leaf])};
        }
        for (std::size_t i = 0; i < odds.size(); ++i) {
            odds[i] = std::min(1e12F, odds[i] * gains[leaves[i]][labels[i].object ? 1 : 0]);
        }
    }
    return trees;
}

} // namespace kestrel::vision
