#include "core/navigation/khepera/evolution.h"

#include "core/navigation/khepera/settings.h"
#include "core/navigation/khepera/trials.h"

#include <algorithm>
#include <ranges>

namespace kestrel::navigation::khepera {

namespace {

/// The best few of a generation meet the champion on this many times as many starts, so that luck crowns none.
constexpr std::size_t challengers = 2;
constexpr std::size_t finalTrialsFactor = 8;
/// At watching speed.
constexpr double generationSeconds = 2;

/// The two weights of an input are neighbours, so that crossover tends to keep a reflex whole.
Weights express(const evolve::Genome& genome, const Settings& settings) {
    const double sensorLimit = settings.real("evolution.weight_limit");
    Weights weights{};
    for (std::size_t gene = 0; gene < genome.size(); ++gene) {
        const std::size_t from = gene / 2;
        const double limit = from < sensorCount ? sensorLimit : from == input::bias ? 2 : 1;
        weights[gene % 2][from] = static_cast<float>((genome[gene] / 32767.5 - 1) * limit);
    }
    return weights;
}

std::vector<evolve::Genome> firstGeneration(const Settings& settings, std::uint64_t seed) {
    Random random(seed, "first generation");
    return evolve::randomPopulation(settings.integer("evolution.population"),
                                    2 * (isRecurrent(settings) ? input::count : input::feedback), random);
}

evolve::Breeding breedingOf(const Settings& settings) {
    const bool tournament = settings.get<std::string>("evolution.selection") == "tournament";
    return {.selection = tournament ? evolve::Selection::Tournament : evolve::Selection::Proportionate,
            .crossover = settings.real("evolution.crossover"),
            .mutation = settings.real("evolution.mutation"),
            .creep = settings.real("evolution.creep"),
            .elite = static_cast<std::size_t>(
                std::min(settings.integer("evolution.elite"), settings.integer("evolution.population") - 1))};
}

std::vector<double> scoresOf(std::span<const Outcome> outcomes, const Settings& settings) {
    const bool clean = settings.get<std::string>("evolution.score") == "clean";
    const double cost = settings.real("evolution.collision_cost");
    return outcomes | std::views::transform([&](const Outcome& outcome) {
               return clean ? outcome.cleanFitness * std::pow(outcome.collisionFree, cost) : outcome.fitness;
           }) |
           std::ranges::to<std::vector>();
}

std::vector<double> metricsOf(std::span<const double> fitness, const Outcome& champion, bool hasIsland) {
    const auto count = static_cast<double>(fitness.size());
    const double mean = std::ranges::fold_left(fitness, 0.0, std::plus()) / count;
    const double squares =
        std::ranges::fold_left(fitness, 0.0, [&](double sum, double one) { return sum + (one - mean) * (one - mean); });
    return {std::ranges::max(fitness),  mean,
            std::sqrt(squares / count), champion.speed,
            champion.straightness,      champion.clearance,
            champion.collisionFree,     champion.forwardShare(),
            champion.distance,          hasIsland ? champion.laps : std::numeric_limits<double>::quiet_NaN()};
}

} // namespace

Evolution::Evolution(const Settings& settings, std::uint64_t seed)
    : seed_(seed), drawing_(arenaOf(settings)), space_(freeSpaceOf(drawing_)),
      population_(firstGeneration(settings, seed)), champion_(express(population_.front(), settings)) {
    // A mistake in them is reported before the run, not after it.
    handSetWeights(settings);
}

std::vector<MetricSpec> Evolution::describeMetrics() {
    return {{.name = "fitness_best", .label = "Best", .plot = "Fitness"},
            {.name = "fitness_mean", .label = "Mean", .plot = "Fitness"},
            {.name = "fitness_spread", .label = "Spread", .plot = "Fitness"},
            {.name = "speed", .label = "Speed, V", .plot = "Champion's terms"},
            {.name = "straightness", .label = "Straightness, 1 − √Δv", .plot = "Champion's terms"},
            {.name = "clearance", .label = "Clearance, 1 − i", .plot = "Champion's terms"},
            {.name = "collision_free_rate", .label = "No collision", .plot = "Champion's driving", .fraction = true},
            {.name = "forward_share", .label = "Forwards", .plot = "Champion's driving", .fraction = true},
            {.name = "distance", .label = "Distance", .plot = "Distance before a collision", .unit = "m"},
            {.name = "laps", .label = "Laps", .plot = "Laps in a trial"}};
}

StepResult Evolution::step(std::int64_t index, const Settings& settings, const Context& context) {
    if (Arena drawing = arenaOf(settings); drawing != drawing_) {
        space_ = freeSpaceOf(drawing);
        drawing_ = std::move(drawing);
    }
    const Context quiet{context.stop};
    const auto drive = [&](std::span<const Weights> controllers, std::size_t factor, std::string_view purpose) {
        return Trials(space_, conditionsOf(settings), factor * settings.integer("evolution.trials"),
                      settings.real("evolution.duration"), Random(seed_, purpose, index))
            .run(controllers, quiet);
    };
    const auto controllers = population_ |
                             std::views::transform([&](const auto& genome) { return express(genome, settings); }) |
                             std::ranges::to<std::vector>();
    const std::vector<Outcome> outcomes = drive(controllers, 1, "training starts");
    const std::vector<double> scores = scoresOf(outcomes, settings);

    auto ranking = std::views::iota(0UZ, scores.size()) | std::ranges::to<std::vector>();
    std::ranges::stable_sort(ranking, std::greater(), [&](std::size_t one) { return scores[one]; });
    auto generation = std::make_shared<Generation>();
    for (const std::size_t one : ranking) {
        generation->population.push_back(controllers[one]);
        generation->fitness.push_back(outcomes[one].fitness);
    }

    std::vector<Weights> finalists{champion_};
    finalists.append_range(generation->population | std::views::take(challengers));
    const std::vector<Outcome> finals = drive(finalists, finalTrialsFactor, "final starts");
    const std::vector<double> finalScores = scoresOf(finals, settings);
    const auto winner = std::ranges::max_element(finalScores) - finalScores.begin();

    champion_ = finalists[winner];
    Random random(seed_, "breeding", index);
    population_ = evolve::breed(population_, scores, breedingOf(settings), random);
    generation->champion = champion_;
    generation->playSeconds = generationSeconds;
    return {metricsOf(generation->fitness, finals[winner], space_.island().has_value()), generation};
}

void Evolution::saveCheckpoint(ArchiveWriter& out) const {
    save(champion_, out);
    for (const evolve::Genome& genome : population_) {
        out.putArray<std::uint16_t>(genome);
    }
}

void Evolution::loadCheckpoint(ArchiveReader& in) {
    champion_ = loadWeights(in);
    for (evolve::Genome& genome : population_) {
        in.getArray<std::uint16_t>(genome);
    }
}

void Evolution::saveModel(ArchiveWriter& out) const {
    save(champion_, out);
}

std::shared_ptr<const Snapshot> preview(const Model& model) {
    auto generation = std::make_shared<Generation>();
    generation->champion = evolvedWeights(model);
    generation->population = {generation->champion};
    generation->fitness = {std::numeric_limits<double>::quiet_NaN()};
    return generation;
}

} // namespace kestrel::navigation::khepera
