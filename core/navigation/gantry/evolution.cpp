#include "core/navigation/gantry/evolution.h"

#include "core/engine/cluster.h"
#include "core/evolve/fitness.h"
#include "core/evolve/neighbourhood.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <ranges>

namespace kestrel::navigation::gantry {

namespace {

constexpr std::size_t finalists = 2;
constexpr std::size_t finalTrials = 256;
constexpr std::size_t individualsPerBlock = 8;
constexpr int contestants = 3;
/// Selection pays this for each gene, so that networks do not fill with links that do nothing.
constexpr double geneCost = 2e-4;
/// At watching speed.
constexpr double generationSeconds = 0.25;

} // namespace

Champion loadChampion(ArchiveReader& in) {
    Champion champion{loadGenotype(in), static_cast<Stage>(in.get<std::uint8_t>())};
    in.require(champion.stage <= Stage::Shapes);
    return champion;
}

Evolution::Evolution(const Settings& settings, std::uint64_t seed)
    : seed_(seed), population_(evolutionOf(settings).individuals) {
    Random random(seed, "first generation");
    std::ranges::generate(population_, [&] { return randomGenotype(random); });
    champion_ = {population_.front(), stageAt(0, settings)};
    prepareFinal(settings, champion_.stage);
}

void Evolution::prepareFinal(const Settings& settings, Stage stage) {
    if (final_ && final_->stage == stage && final_->settings == settings) {
        return;
    }
    Trials trials(arenaOf(settings), conditionsOf(settings));
    Exam exam(trials, stage, finalTrials, evolutionOf(settings).worstOf, Random(seed_, "final"));
    const Tally toBeat = exam.sit(express(champion_.genotype));
    final_ = {settings, stage, std::move(trials), std::move(exam), toBeat};
}

StepResult Evolution::step(std::int64_t index, const Settings& settings, const Context& context) {
    const EvolutionSpec spec = evolutionOf(settings);
    const Stage stage = stageAt(index, settings);
    prepareFinal(settings, stage);
    std::vector<Controller> controllers = population_ | std::views::transform(express) | std::ranges::to<std::vector>();

    const Exam exam(final_->trials, stage, spec.trials, spec.worstOf, Random(seed_, "trials", index));
    const Context quiet{context.stop};
    const std::vector<double> fitness = evaluateOnCluster(
        {"trials", controllers.size(), individualsPerBlock},
        [&](std::size_t first, std::size_t last, std::span<double> own) {
            for (std::size_t individual = first; individual < last; ++individual) {
                own[individual - first] = exam.sit(controllers[individual]).fitness;
            }
        },
        quiet);
    const std::vector<std::size_t> ranking = evolve::rankingOf(fitness);
    const std::vector<double> challenges = evaluateOnCluster(
        {"final", finalists},
        [&](std::size_t rank, std::size_t /*last*/, std::span<double> own) {
            own[0] = final_->exam.sit(controllers[ranking[rank]]).fitness;
        },
        quiet);
    if (const auto best = std::ranges::max_element(challenges); *best > final_->toBeat.fitness) {
        const std::size_t winner = ranking[best - challenges.begin()];
        champion_.genotype = population_[winner];
        final_->toBeat = final_->exam.sit(controllers[winner]);
    }
    champion_.stage = stage;
    breed(fitness, spec, index);

    auto generation = std::make_shared<Generation>();
    generation->playSeconds = generationSeconds;
    generation->stage = stage;
    generation->champion = express(champion_.genotype);
    for (const std::size_t individual : ranking) {
        generation->population.push_back(std::move(controllers[individual]));
        generation->fitness.push_back(fitness[individual]);
    }
    const auto [mean, deviation] = evolve::spreadOf(fitness);
    StepResult result{{generation->fitness.front(), mean, deviation, final_->toBeat.reached, final_->toBeat.mistaken,
                       static_cast<double>(generation->champion.hiddenCount()),
                       static_cast<double>(generation->champion.linkCount())},
                      generation};
    if (index == 0 || stageAt(index - 1, settings) != stage) {
        const auto number = static_cast<std::size_t>(stage);
        result.log.push_back(std::format("Stage {}: {}", number + 1, stageNames[number]));
    }
    return result;
}

void Evolution::breed(std::span<const double> fitness, const EvolutionSpec& spec, std::int64_t index) {
    std::vector<double> merit;
    for (const auto& [earned, genotype] : std::views::zip(fitness, population_)) {
        merit.push_back(earned - geneCost * static_cast<double>(genotype.brain.size()));
    }
    Random random(seed_, "breeding", index);
    std::vector<Genotype> next;
    next.reserve(population_.size());
    for (std::size_t place = 0; place < population_.size(); ++place) {
        const std::size_t mother = evolve::selectNear(place, merit, spec.reach, contestants, random);
        const std::size_t father = evolve::selectNear(place, merit, spec.reach, contestants, random);
        next.push_back(offspring(population_[mother], population_[father], spec.variation, random));
    }
    population_ = std::move(next);
}

void Evolution::saveCheckpoint(ArchiveWriter& out) const {
    saveModel(out);
    for (const Genotype& genotype : population_) {
        save(genotype, out);
    }
}

void Evolution::loadCheckpoint(ArchiveReader& in) {
    champion_ = loadChampion(in);
    std::ranges::generate(population_, [&] { return loadGenotype(in); });
    final_.reset();
}

void Evolution::saveModel(ArchiveWriter& out) const {
    save(champion_.genotype, out);
    out.put(static_cast<std::uint8_t>(champion_.stage));
}

} // namespace kestrel::navigation::gantry
