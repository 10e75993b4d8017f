#include "core/vision/rule_evolution.h"

#include "core/engine/cluster.h"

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

RuleEvolution::RuleEvolution(const Settings& settings, std::uint64_t seed, const Context& context) : seed_(seed) {
    const auto own =
        settings.get<Names>("conditions") | std::views::transform(parseCondition) | std::ranges::to<std::vector>();
    const EvolutionSpec spec = evolutionOf(settings);
    groundwork_ = layGroundwork(settings, seed, context);

    for (const auto& [c, ofClass] : groundwork_.recognizer.model.classes | std::views::enumerate) {
        std::vector<NamedCondition> conditions = builtInConditions(!ofClass.trees.empty());
        conditions.append_range(own);
        RuleProblem problem(groundwork_.sightings, c, std::move(conditions));
        Random random(seed, "first generation", c);
        std::vector<evolve::Genome> population =
            evolve::randomPopulation(spec.individuals, problem.genomeLength(), random);
        if (spec.beginSimple) {
            std::ranges::for_each(population, [&](evolve::Genome& genome) { problem.thinOut(genome, random); });
        }
        lineages_.push_back({std::move(problem), population, population.front()});
    }
}

std::vector<MetricSpec> RuleEvolution::describeMetrics() {
    return {{.name = "fitness_best", .label = "Best", .plot = "Fitness"},
            {.name = "fitness_mean", .label = "Mean", .plot = "Fitness"},
            {.name = "f1", .label = "F1", .plot = "Training F1", .fraction = true},
            {.name = "rules", .label = "Rules", .plot = "Rules a class"}};
}

StepResult RuleEvolution::step(std::int64_t index, const Settings& settings, const Context& /*context*/) {
    const EvolutionSpec spec = evolutionOf(settings);
    StepResult result{std::vector<double>(4), pause()};
    for (auto&& [c, lineage] : lineages_ | std::views::enumerate) {
        auto& [problem, population, champion] = lineage;
        const auto judge = [&](std::size_t i, std::size_t /*last*/, std::span<double> own) {
            own[0] = problem.evaluate(population[i], spec.fitness).fitness;
        };
        // Not to be cancelled, since earlier classes have already bred.
        const std::vector<double> fitness = evaluateOnCluster({"judging rules", population.size()}, judge, {});
        if (const auto best = std::ranges::max_element(fitness);
            *best > problem.evaluate(champion, spec.fitness).fitness) {
            champion = population[best - fitness.begin()];
        }
        const RuleProblem::Score score = problem.evaluate(champion, spec.fitness);
        const double mean = std::ranges::fold_left(fitness, 0.0, std::plus()) / static_cast<double>(fitness.size());
        for (auto&& [sum, value] :
             std::views::zip(result.metrics,
                             std::array<double, 4>{score.fitness, mean, score.f1, static_cast<double>(score.rules)})) {
            sum += value / static_cast<double>(lineages_.size());
        }
        Random random(seed_, std::format("generation of class {}", c), index);
        population = evolve::breed(population, fitness, spec.breeding, random);
        if (index + 1 == settings.integer("steps")) {
            result.log.push_back(std::format("{}: F1 {:.2f} in training, rules: {}",
                                             groundwork_.recognizer.model.classes[c].name, score.f1, score.rules));
        }
    }
    return result;
}

void RuleEvolution::saveCheckpoint(ArchiveWriter& out) const {
    save(groundwork_, out);
    for (const Lineage& lineage : lineages_) {
        out.putArray<std::uint16_t>(lineage.champion);
        for (const evolve::Genome& genome : lineage.population) {
            out.putArray<std::uint16_t>(genome);
        }
    }
}

void RuleEvolution::loadCheckpoint(ArchiveReader& in) {
    // The same data has just given the same groundwork; the stored one is for runs that start from this.
    loadGroundwork(in);
    for (Lineage& lineage : lineages_) {
        in.getArray<std::uint16_t>(lineage.champion);
        for (evolve::Genome& genome : lineage.population) {
            in.getArray<std::uint16_t>(genome);
        }
    }
}

void RuleEvolution::saveModel(ArchiveWriter& out) const {
    Recognizer recognizer = groundwork_.recognizer;
    recognizer.notes.clear();
    for (auto&& [lineage, ofClass] : std::views::zip(lineages_, recognizer.model.classes)) {
        recognizer.notes.push_back(lineage.problem.express(lineage.champion, ofClass));
    }
    save(recognizer, out);
}

} // namespace kestrel::vision
