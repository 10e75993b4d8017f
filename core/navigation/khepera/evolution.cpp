#include "core/navigation/khepera/evolution.h"

#include "core/evolve/fitness.h"
#include "core/navigation/khepera/settings.h"
#include "core/navigation/khepera/trials.h"

#include <algorithm>
#include <ranges>

namespace kestrel::navigation::khepera {

namespace {

/// The best few of a generation meet the champion on this many times as many starts, so that luck crowns none.
constexpr std::size_t challengers = 2;
constexpr std::size_t finalTrialsFactor = 8;
/// How far a weight may stray from its mirror image's, as a share of its limit. Robots that are free to turn one way
/// only tend to shuttle along a corridor instead of lapping it.
constexpr double lopsidedness = 0.35;
/// Enough to weed out those that stall in corners, too little to trade the drawn arena for the strewn ones.
constexpr double strewnShare = 0.2;
/// The power of the collision-free share in the score: one collision in twenty must not be worth a little speed.
constexpr int caution = 4;
/// At watching speed.
constexpr double generationSeconds = 2;

/// The input that takes an input's place in the robot's mirror image.
constexpr std::array<std::size_t, input::count> mirrored{5, 4, 3, 2, 1, 0, 7, 6, 8, 10, 9};

/// Each of the left wheel's weights has two genes: what it shares with its mirror image on the right wheel, and how
/// they differ. One mutation thus changes a reflex on both sides, and the robot still drives straight.
Weights express(const evolve::Genome& genome, const Settings& settings) {
    const double sensorLimit = settings.real("evolution.weight_limit");
    Weights weights{};
    for (std::size_t from = 0; from < genome.size() / 2; ++from) {
        const double limit = from < sensorCount ? sensorLimit : from == input::bias ? sensorLimit / 5 : 1;
        const double shared = genome[2 * from] / 32767.5 - 1;
        const double own = (genome[2 * from + 1] / 32767.5 - 1) * lopsidedness;
        weights[0][from] = static_cast<float>(std::clamp(shared + own, -1.0, 1.0) * limit);
        weights[1][mirrored[from]] = static_cast<float>(std::clamp(shared - own, -1.0, 1.0) * limit);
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

struct Judgement {
    /// In the arena as it is drawn.
    std::vector<Outcome> outcomes;
    /// What selection goes by.
    std::vector<double> scores;
};

Judgement judge(std::span<const Weights> controllers, const FreeSpace& space, std::size_t trials,
                const Settings& settings, Random random, const Context& context) {
    const auto drive = [&](double clutter) {
        return Trials(space, conditionsOf(settings), trials, settings.real("evolution.duration"),
                      Random(random.bits(), "trials"), clutter)
            .run(controllers, {context.stop});
    };
    Judgement judgement{drive(0), {}};
    const bool careful = settings.get<std::string>("evolution.score") == "careful";
    const double clutter = careful ? settings.real("evolution.clutter") : 0;
    for (const auto& [plain, strewn] :
         std::views::zip(judgement.outcomes, clutter > 0 ? drive(clutter) : judgement.outcomes)) {
        const double collisionFree = (plain.collisionFree + strewn.collisionFree) / 2;
        const double earned = std::lerp(plain.cleanFitness, strewn.cleanFitness, strewnShare);
        judgement.scores.push_back(careful ? std::min(earned, earned * std::pow(collisionFree, caution))
                                           : plain.fitness);
    }
    return judgement;
}

/// `fitness` is in the order of selection, whose first is the best even if one that rocks on the spot scores more.
std::vector<double> metricsOf(std::span<const double> fitness, const Outcome& champion, bool hasIsland) {
    const auto [mean, deviation] = evolve::spreadOf(fitness);
    return {fitness.front(),
            mean,
            deviation,
            champion.speed,
            champion.straightness,
            champion.clearance,
            champion.collisionFree,
            champion.forwardShare(),
            champion.distance,
            hasIsland ? champion.laps : std::numeric_limits<double>::quiet_NaN()};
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
            {.name = "speed", .label = "Speed", .plot = "Terms"},
            {.name = "straightness", .label = "Straight", .plot = "Terms"},
            {.name = "clearance", .label = "Clear", .plot = "Terms"},
            {.name = "collision_free_rate", .label = "No collision", .plot = "Trials", .fraction = true},
            {.name = "forward_share", .label = "Forwards", .plot = "Trials", .fraction = true},
            {.name = "distance", .label = "Distance", .plot = "Distance", .unit = "m"},
            {.name = "laps", .label = "Laps", .plot = "Laps"}};
}

StepResult Evolution::step(std::int64_t index, const Settings& settings, const Context& context) {
    if (Arena drawing = arenaOf(settings); drawing != drawing_) {
        space_ = freeSpaceOf(drawing);
        drawing_ = std::move(drawing);
    }
    const std::size_t trials = settings.integer("evolution.trials");
    const auto controllers = population_ |
                             std::views::transform([&](const auto& genome) { return express(genome, settings); }) |
                             std::ranges::to<std::vector>();
    const auto [outcomes, scores] =
        judge(controllers, space_, trials, settings, Random(seed_, "training starts", index), context);

    auto generation = std::make_shared<Generation>();
    for (const std::size_t one : evolve::rankingOf(scores)) {
        generation->population.push_back(controllers[one]);
        generation->fitness.push_back(outcomes[one].fitness);
    }

    std::vector<Weights> finalists{champion_};
    finalists.append_range(generation->population | std::views::take(challengers));
    const auto [finals, finalScores] =
        judge(finalists, space_, finalTrialsFactor * trials, settings, Random(seed_, "final starts", index), context);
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
