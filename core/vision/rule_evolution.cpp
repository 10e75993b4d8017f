#include "core/vision/rule_evolution.h"

#include "core/engine/cluster.h"
#include "core/evolve/fitness.h"

#include <format>
#include <ranges>

namespace kestrel::vision {

namespace {

/// Nothing to draw: it only gives a generation a length at watching speed.
std::shared_ptr<const Snapshot> pause() {
    auto snapshot = std::make_shared<Snapshot>();
    snapshot->playSeconds = 0.25;
    return snapshot;
}

} // namespace

RuleEvolution::RuleEvolution(const Settings& settings, std::uint64_t seed, Context context)
    : settings_(settings), seed_(seed), context_(std::move(context)),
      ownConditions_(std::from_range, settings.get<Names>("conditions") | std::views::transform(parseCondition)),
      spec_(evolutionOf(settings)) {}

RuleEvolution::State& RuleEvolution::state() const {
    if (!state_) {
        state_ = firstGeneration(layGroundwork(settings_, seed_, context_));
    }
    return *state_;
}

RuleEvolution::State RuleEvolution::firstGeneration(Groundwork groundwork) const {
    State first{std::move(groundwork)};
    for (const auto& [c, ofClass] : first.groundwork.recognizer.model.classes | std::views::enumerate) {
        std::vector<NamedCondition> conditions = builtInConditions(!ofClass.trees.empty());
        conditions.append_range(ownConditions_);
        RuleProblem problem(first.groundwork.sightings, c, std::move(conditions), context_);
        Random random(seed_, "first generation", c);
        std::vector<evolve::Genome> population =
            evolve::randomPopulation(spec_.individuals, problem.genomeLength(), random);
        if (spec_.beginSimple) {
            std::ranges::for_each(population, [&](evolve::Genome& genome) { problem.thinOut(genome, random); });
        }
        first.lineages.push_back({std::move(problem), population, population.front()});
    }
    return first;
}

std::vector<MetricSpec> RuleEvolution::describeMetrics() {
    return {{.name = "fitness_best", .label = "Best", .plot = "Fitness"},
            {.name = "fitness_mean", .label = "Mean", .plot = "Fitness"},
            {.name = "f1", .label = "F1", .plot = "Training F1", .fraction = true},
            {.name = "rules", .label = "Rules", .plot = "Rules a class"}};
}

StepResult RuleEvolution::step(std::int64_t index, const Settings& settings, const Context& context) {
    const EvolutionSpec spec = evolutionOf(settings);
    auto& [groundwork, lineages] = state();
    // Every class is judged before any breeds, so that a cancelled step changes nothing.
    std::vector<std::vector<double>> fitnesses;
    for (const Lineage& lineage : lineages) {
        const auto judge = [&](std::size_t i, std::size_t /*last*/, std::span<double> own) {
            own[0] = lineage.problem.evaluate(lineage.population[i], spec.fitness).fitness;
        };
        evolve::requireFinite(fitnesses.emplace_back(evaluateOnCluster({"judging rules", lineage.population.size()},
                                                                       judge, {context.stop})),
                              "The fitness of a set of rules");
    }
    StepResult result{std::vector<double>(4), pause()};
    for (auto&& [c, lineage] : lineages | std::views::enumerate) {
        auto& [problem, population, champion] = lineage;
        const std::vector<double>& fitness = fitnesses[c];
        if (const auto best = std::ranges::max_element(fitness);
            *best > problem.evaluate(champion, spec.fitness).fitness) {
            champion = population[best - fitness.begin()];
        }
        const RuleProblem::Score score = problem.evaluate(champion, spec.fitness);
        const double mean = evolve::spreadOf(fitness).mean;
        for (auto&& [sum, value] :
             std::views::zip(result.metrics,
                             std::array<double, 4>{score.fitness, mean, score.f1, static_cast<double>(score.rules)})) {
            sum += value / static_cast<double>(lineages.size());
        }
        Random random(seed_, std::format("generation of class {}", c), index);
        population = evolve::breed(population, fitness, spec.breeding, random);
        if (index + 1 == settings.integer("steps")) {
            result.log.push_back(std::format("{}: F1 {:.2f} in training, rules: {}",
                                             groundwork.recognizer.model.classes[c].name, score.f1, score.rules));
        }
    }
    return result;
}

void RuleEvolution::saveCheckpoint(ArchiveWriter& out) const {
    save(state().groundwork, out);
    for (const Lineage& lineage : state().lineages) {
        out.putArray<std::uint16_t>(lineage.champion);
        for (const evolve::Genome& genome : lineage.population) {
            out.putArray<std::uint16_t>(genome);
        }
    }
}

void RuleEvolution::loadCheckpoint(ArchiveReader& in) {
    state_ = firstGeneration(loadGroundwork(in));
    for (Lineage& lineage : state().lineages) {
        in.getArray<std::uint16_t>(lineage.champion);
        for (evolve::Genome& genome : lineage.population) {
            in.getArray<std::uint16_t>(genome);
        }
    }
}

void RuleEvolution::saveModel(ArchiveWriter& out) const {
    Recognizer recognizer = state().groundwork.recognizer;
    recognizer.notes.clear();
    for (auto&& [lineage, ofClass] : std::views::zip(state().lineages, recognizer.model.classes)) {
        recognizer.notes.push_back(lineage.problem.express(lineage.champion, ofClass));
    }
    save(recognizer, out);
}

} // namespace kestrel::vision
