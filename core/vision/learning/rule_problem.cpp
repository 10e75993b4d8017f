#include "core/vision/learning/rule_problem.h"

#include <ranges>

namespace kestrel::vision {

using namespace detector;
using evolve::Genome;

namespace {

constexpr int topRank = 255;
constexpr std::uint16_t idleWeight = 0x8000;

/// A rule in ranks, both included.
struct Gene {
    std::uint8_t low = 0;
    std::uint8_t high = 0;
    std::int16_t weight = 0;
};

/// A fifth of the values at either end leave a bound open, and the middle third of the weights is 0.
Gene geneOf(const Genome& genome, std::size_t rule) {
    const auto rank = [](std::uint16_t value) {
        return static_cast<std::uint8_t>(std::clamp((value - 13107) * 256 / 39321, 0, topRank));
    };
    const auto [low, high] = std::minmax(genome[3 * rule], genome[3 * rule + 1]);
    const int offset = genome[3 * rule + 2] - idleWeight;
    const int strength = std::max(0, std::abs(offset) - 10922) * 100 / 21845;
    return {rank(low), rank(high), static_cast<std::int16_t>(offset < 0 ? -strength : strength)};
}

/// From 1 to 256, so that nothing is accepted unless a rule speaks for it.
int thresholdOf(const Genome& genome) {
    return 1 + genome.back() / 256;
}

std::uint16_t thresholdGene(int threshold) {
    return static_cast<std::uint16_t>(std::clamp(256 * (threshold - 1), 0, 65535));
}

} // namespace

double Overlap::fitness(const std::array<double, 3>& weights) const {
    const double reference = missed + common;
    const double r1 = reference > 0 ? common / reference : 1;
    const double r2 = 1 - std::min(1.0, outside / std::max(1.0, all - reference));
    const double r3 = common + outside > 0 ? common / (common + outside) : static_cast<double>(reference == 0);
    return (weights[0] * r1 + weights[1] * r2 + weights[2] * r3) / std::max(1e-9, weights[0] + weights[1] + weights[2]);
}

RuleProblem::RuleProblem(std::span<const Sighting> sightings, std::size_t classIndex,
                         std::vector<NamedCondition> conditions, const Context& context)
    : conditions_(std::move(conditions)) {
    std::vector<const Sighted*> order;
    for (const Sighting& sighting : sightings) {
        context.throwIfStopped();
        if (const auto& references = sighting.truth[classIndex]) {
            for (const std::vector<Sighted>& candidates : sighting.candidates[classIndex]) {
                addImage(candidates, *references, sighting.pixels, order);
            }
        }
    }
    rankCandidates(order, context);
}

void RuleProblem::addImage(const std::vector<Sighted>& candidates, const References& references, float pixels,
                           std::vector<const Sighted*>& order) {
    auto left = candidates | std::views::transform([](const Sighted& candidate) { return &candidate; }) |
                std::ranges::to<std::vector>();
    const auto addGroup = [&](const Box* reference, const auto& belongs) {
        const auto first = static_cast<std::uint32_t>(order.size());
        std::erase_if(left, [&](const Sighted* candidate) {
            if (!belongs(candidate->box)) {
                return false;
            }
            const Box target = reference != nullptr ? *reference : Box{};
            const float common = intersection(candidate->box, target).area();
            fits_.push_back({common, candidate->box.area() - common, intersectionOverUnion(candidate->box, target)});
            order.push_back(candidate);
            return true;
        });
        if (order.size() > first) {
            groups_.push_back({first, static_cast<std::uint32_t>(order.size()), reference != nullptr});
        }
    };
    float referencePixels = 0;
    for (const Box& object : references.objects) {
        referencePixels += object.area();
        const auto fit = [&](const Sighted* candidate) {
            return hits(candidate->box, object) ? intersectionOverUnion(candidate->box, object) : 0;
        };
        if (const auto best = std::ranges::max_element(left, {}, fit); best != left.end()) {
            addGroup(&object,
                     [&, core = (*best)->box](const Box& box) { return hits(box, object) && coincide(box, core); });
        }
    }
    std::erase_if(left, [&](const Sighted* candidate) {
        return references.ignores(candidate->box) || candidate->box.area() <= 0;
    });
    while (!left.empty()) {
        addGroup(nullptr, [core = &left.front()->box](const Box& box) {
            return &box == core || intersectionOverUnion(box, *core) > 0.2F;
        });
    }
    objects_ += references.objects.size();
    images_.push_back({groups_.size(), referencePixels, pixels});
}

void RuleProblem::rankCandidates(const std::vector<const Sighted*>& order, const Context& context) {
    for (const NamedCondition& condition : conditions_) {
        context.throwIfStopped();
        const auto values = order | std::views::transform([&](const Sighted* candidate) {
                                return valueOf(condition.terms, candidate->descriptors);
                            }) |
                            std::ranges::to<std::vector>();
        // Half of the cuts lie among the objects, which may be one candidate in a hundred.
        std::array<std::vector<float>, 2> byKind;
        for (std::size_t i = 0; i < values.size(); ++i) {
            byKind[fits_[i].overlap > 0 ? 1 : 0].push_back(values[i]);
        }
        std::vector<float>& cuts = cuts_.emplace_back();
        std::ranges::for_each(byKind, std::ranges::sort);
        for (std::size_t i = 0; i < topRank; ++i) {
            const std::vector<float>& sorted = byKind[byKind[i % 2].empty() ? 1 - i % 2 : i % 2];
            cuts.push_back(sorted.empty() ? 0 : sorted[(2 * i + 1) * sorted.size() / (2 * topRank)]);
        }
        std::ranges::sort(cuts);
        ranks_.push_back(values | std::views::transform([&](float value) {
                             return static_cast<std::uint8_t>(std::ranges::upper_bound(cuts, value) - cuts.begin());
                         }) |
                         std::ranges::to<std::vector>());
    }
}

void RuleProblem::thinOut(Genome& genome, Random& random) const {
    for (const auto& [rule, condition] : conditions_ | std::views::enumerate) {
        const Term first = condition.terms.front();
        if (condition.terms.size() == 1 && first.kind == Term::Descriptor &&
            first.value == static_cast<float>(Descriptor::Patch)) {
            genome[3 * rule + 1] = genome[3 * rule + 2] = 0xFFFF;
        } else if (random.chance(0.9)) {
            genome[3 * rule + 2] = idleWeight;
        }
    }
}

RuleProblem::Score RuleProblem::evaluate(const Genome& genome, const FitnessSpec& spec) const {
    // A candidate counts fully this many points from the threshold, which rewards clear decisions.
    constexpr float margin = 30;
    Score score;
    thread_local std::vector<std::int16_t> buffer;
    buffer.assign(fits_.size(), 0);
    std::int16_t* const points = buffer.data();
    for (std::size_t rule = 0; rule < conditions_.size(); ++rule) {
        if (const auto [low, high, weight] = geneOf(genome, rule); weight != 0) {
            ++score.rules;
            const std::uint8_t* ranks = ranks_[rule].data();
            const auto span = static_cast<std::uint8_t>(high - low);
            for (std::size_t i = 0, count = fits_.size(); i < count; ++i) {
                points[i] = static_cast<std::int16_t>(points[i] +
                                                      (static_cast<std::uint8_t>(ranks[i] - low) <= span ? weight : 0));
            }
        }
    }
    const int threshold = thresholdOf(genome);
    Tally tally;
    float softHits = 0;
    float softFound = 0;
    double overlapFitness = 0;
    std::size_t next = 0;
    for (const Image& image : images_) {
        Overlap overlap{.all = image.pixels};
        for (; next < image.lastGroup; ++next) {
            const Group& group = groups_[next];
            const std::int16_t* winner = std::max_element(points + group.first, points + group.last);
            const float acceptance =
                std::min(1.0F, 0.5F + (static_cast<float>(*winner - threshold) + 0.5F) / (2 * margin));
            if (acceptance <= 0) {
                continue;
            }
            const Fit& fit = fits_[winner - points];
            softFound += acceptance;
            softHits += group.object ? acceptance * (0.8F + 0.2F * std::min(1.0F, 1.4F * fit.overlap)) : 0;
            if (*winner >= threshold) {
                ++(group.object ? tally.hits : tally.falseAlarms);
                overlap.common += fit.common;
                overlap.outside += fit.outside;
            }
        }
        overlap.missed = std::max(0.0, image.referencePixels - overlap.common);
        overlapFitness +=
            spec.detection < 1 ? overlap.fitness(spec.overlapWeights) / static_cast<double>(images_.size()) : 0;
    }
    tally.misses = objects_ - tally.hits;
    score.f1 = tally.f1();
    const double softF1 = 2 * softHits / std::max(1.0, softFound + static_cast<double>(objects_));
    score.fitness = std::lerp(overlapFitness, softF1, spec.detection) - spec.ruleCost * score.rules;
    return score;
}

std::vector<RuleNote> RuleProblem::express(const Genome& genome, ClassModel& model) const {
    const double whole = evaluate(genome, {}).f1;
    model.threshold = thresholdOf(genome);
    std::vector<std::pair<Rule, RuleNote>> rules;
    for (std::size_t index = 0; index < conditions_.size(); ++index) {
        const auto [low, high, weight] = geneOf(genome, index);
        Rule rule{conditions_[index].terms, low > 0 ? cuts_[index][low - 1] : -unbounded,
                  high < topRank ? cuts_[index][high] : unbounded, weight};
        if (low == 0 && high == topRank) {
            model.threshold -= weight;
        } else if (weight != 0 && rule.low < rule.high) {
            // Points for what an object is read better than points off for what it is not, and decide the same.
            if (weight < 0 && (low == 0 || high == topRank)) {
                rule = {rule.condition, low == 0 ? rule.high : -unbounded, low == 0 ? unbounded : rule.low, -weight};
                model.threshold -= weight;
            }
            Genome without = genome;
            without[3 * index + 2] = idleWeight;
            without.back() = rule.weight == weight ? genome.back() : thresholdGene(thresholdOf(genome) - weight);
            rules.emplace_back(rule, RuleNote{sentenceOf(conditions_[index], rule), whole - evaluate(without, {}).f1});
        }
    }
    std::ranges::stable_sort(rules, std::greater(), [](const auto& entry) { return entry.second.loss; });
    model.rules = rules | std::views::keys | std::ranges::to<std::vector>();
    return rules | std::views::values | std::ranges::to<std::vector>();
}

} // namespace kestrel::vision
