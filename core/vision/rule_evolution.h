#pragma once

#include "core/engine/study.h"
#include "core/vision/groundwork.h"
#include "core/vision/settings.h"

namespace kestrel::vision {

/// The study: each step is one generation of every class's rules. The model holds the fittest rules so far.
class RuleEvolution : public Study {
public:
    /// The groundwork is laid, within `context`, when it is first needed, since a checkpoint brings its own.
    RuleEvolution(const Settings& settings, std::uint64_t seed, Context context);

    /// In the order of StepResult::metrics. Each is the mean over the classes.
    static std::vector<MetricSpec> describeMetrics();

    StepResult step(std::int64_t index, const Settings& settings, const Context& context) override;
    void saveCheckpoint(ArchiveWriter& out) const override;
    void loadCheckpoint(ArchiveReader& in) override;
    void saveModel(ArchiveWriter& out) const override;

private:
    struct Lineage {
        RuleProblem problem;
        std::vector<evolve::Genome> population;
        evolve::Genome champion;
    };

    struct State {
        Groundwork groundwork;
        /// By class.
        std::vector<Lineage> lineages{};
    };

    [[nodiscard]] State firstGeneration(Groundwork groundwork) const;
    [[nodiscard]] State& state() const;

    Settings settings_;
    std::uint64_t seed_;
    Context context_;
    std::vector<NamedCondition> ownConditions_;
    EvolutionSpec spec_;
    mutable std::optional<State> state_;
};

} // namespace kestrel::vision
