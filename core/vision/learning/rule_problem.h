#pragma once

#include "core/evolve/genetic_algorithm.h"
#include "core/vision/learning/conditions.h"
#include "core/vision/learning/recognizer.h"
#include "core/vision/learning/sightings.h"

namespace kestrel::vision {

struct FitnessSpec {
    /// The weight of the detection score, a smooth F1; the paper's overlap has the rest.
    double detection = 1;
    /// Of the paper's r1, r2 and r3.
    std::array<double, 3> overlapWeights{1, 1, 1};
    /// Taken off for each rule that is not idle.
    double ruleCost = 0;
};

/// Pixels of one image: A, B and C in the paper, and Q.
struct Overlap {
    double missed = 0;
    double common = 0;
    double outside = 0;
    double all = 0;

    /// The weighted mean of r1, r2 and r3. Without a reference r1 is 1, and so is r3 if nothing was found either.
    [[nodiscard]] double fitness(const std::array<double, 3>& weights) const;
};

/// The choice of one class's rules, as the genetic algorithm sees it. A genome has two bounds and a weight for each
/// condition, and then the threshold. A bound is a quantile of its condition among the candidates, so every bit
/// matters.
class RuleProblem {
public:
    RuleProblem(std::span<const Sighting> sightings, std::size_t classIndex, std::vector<NamedCondition> conditions,
                const Context& context);

    [[nodiscard]] std::size_t genomeLength() const { return 3 * conditions_.size() + 1; }
    /// Idles about nine rules in ten, so that evolution begins with simple detectors. Those on the patch score begin by
    /// rewarding a high one.
    void thinOut(evolve::Genome& genome, Random& random) const;

    struct Score {
        double fitness = 0;
        double f1 = 0;
        int rules = 0;
    };
    [[nodiscard]] Score evaluate(const evolve::Genome& genome, const FitnessSpec& spec) const;

    /// Gives the model its threshold and its rules, less the idle ones, and returns their notes.
    std::vector<RuleNote> express(const evolve::Genome& genome, detector::ClassModel& model) const;

private:
    /// Candidates of which at most one is accepted, since they are one object or one false alarm.
    struct Group {
        std::uint32_t first = 0;
        std::uint32_t last = 0;
        bool object = false;
    };
    struct Image {
        std::size_t lastGroup = 0;
        float referencePixels = 0;
        float pixels = 0;
    };
    /// How a candidate's box meets its reference.
    struct Fit {
        float common = 0;
        float outside = 0;
        float overlap = 0;
    };

    void addImage(const std::vector<Sighted>& candidates, const References& references, float pixels,
                  std::vector<const Sighted*>& order);
    void rankCandidates(const std::vector<const Sighted*>& order, const Context& context);

    std::vector<NamedCondition> conditions_;
    std::vector<Image> images_;
    std::vector<Group> groups_;
    std::vector<Fit> fits_;
    std::size_t objects_ = 0;
    /// By condition: 255 ascending quantiles, and how many of them each candidate reaches.
    std::vector<std::vector<float>> cuts_;
    std::vector<std::vector<std::uint8_t>> ranks_;
};

} // namespace kestrel::vision
