#include "core/grasp/pgdqn.h"

#include "core/engine/parallel.h"
#include "core/grasp/experiences.h"
#include "core/grasp/learning/guidance.h"
#include "core/grasp/settings.h"
#include "core/grasp/state/regions.h"

#include <opencv2/core.hpp>

#include <algorithm>
#include <array>
#include <format>
#include <numeric>
#include <utility>

namespace kestrel::grasp {

namespace {

/// Without guidance, the chance of a grasp anywhere falls from the first to the last.
constexpr double firstEpsilon = 0.5;
constexpr double lastEpsilon = 0.1;

/// Batches from the prior for each from the replay, while the learner imitates it.
constexpr int imitationBatches = 4;

/// Falls from 1, as the inverse square root of the attempts. No schedule depends on the budget, so a short run is the
/// start of a long one.
double annealed(std::int64_t index) {
    return 1 / std::sqrt(1 + static_cast<double>(index) / 100);
}

Lesson lessonAt(std::int64_t index, const Settings& settings) {
    return {.batches = settings.integer("learning.batches"),
            .batchSize = settings.integer("learning.batch_size"),
            .learningRate = settings.real("learning.rate") * annealed(index),
            .weightDecay = settings.real("learning.weight_decay"),
            .discount = settings.real("learning.discount"),
            .importanceCorrection = std::lerp(1.0, settings.real("replay.importance"), annealed(index))};
}

SceneMix mixOf(const Settings& settings) {
    return {settings.real("scene.varied_share"), settings.real("scene.crowded_share"),
            settings.real("scene.mixed_share")};
}

} // namespace

Pgdqn::Pgdqn(const Settings& settings, std::uint64_t seed, const Context& context)
    : seed_(seed), rules_(rulesOf(settings, context)), curriculum_(rules_.world, mixOf(settings), seed),
      learner_({rules_.policy, static_cast<std::size_t>(settings.integer("replay.capacity")),
                settings.get<bool>("replay.prioritized") ? settings.real("replay.priority_exponent") : 0},
               seed),
      validation_(rules_, seed, settings.integer("validation.scenes")), current_(curriculum_.begin(0, context)) {}

std::vector<MetricSpec> Pgdqn::describeMetrics() {
    return {{.name = "success", .label = "Training", .plot = "Success", .window = 200, .fraction = true},
            {.name = "validation", .label = "Validation", .plot = "Success", .fraction = true},
            {.name = "loss", .label = "Loss", .plot = "Loss", .unit = "nats", .window = 50},
            {.name = "guided", .label = "Guided", .plot = "Share of attempts", .window = 50, .fraction = true},
            {.name = "priority_mean", .label = "Mean", .plot = "Replay priority", .window = 20},
            {.name = "priority_max", .label = "Top", .plot = "Replay priority", .window = 20},
            {.name = "retrieved",
             .label = "Retrieved",
             .plot = "Success",
             .window = 200,
             .fraction = true,
             .applies = [](const Settings& settings) { return settings.integer("scene.attempts") > 1; }},
            {.name = "clearing",
             .label = "Clearing",
             .plot = "Share of attempts",
             .window = 200,
             .fraction = true,
             .applies = [](const Settings& settings) { return settings.get<bool>("clearing.enabled"); }}};
}

StepResult Pgdqn::step(std::int64_t index, const Settings& settings, const Context& context) {
    learner_.runOn(networkOf(settings).device);
    const double validated =
        validation_.isDue(index + 1) ? validation_.successRate(learner_.policy(), context) : std::nan("");
    if (curriculum_.setMix(mixOf(settings))) {
        upcoming_.reset();
    }
    // The mix may have changed since the first scene was drawn, or stored.
    if (index == 0) {
        current_ = curriculum_.begin(0, context);
    }
    Played played;
    double loss = 0;
    const std::array<std::function<void()>, 3> tasks{
        [&] {
            Random random(seed_, "replay", index);
            loss = learner_.learn(lessonAt(index, settings), random, context);
            if (const HeightMap& map = current_.observation->map;
                rules_.policy.guided && index < settings.integer("guidance.imitation") && showsTarget(map)) {
                Lesson lesson = lessonAt(index, settings);
                lesson.batches *= imitationBatches;
                learner_.imitatePrior(map, lesson, random, context);
            }
        },
        [&] { upcoming_ = upcoming_ ? std::move(*upcoming_) : curriculum_.begin(episode_ + 1, context); },
        [&] { played = play(index, settings, context); }};
    learner_.undoIfStopped(context, [&] { parallelFor(tasks.size(), [&](std::size_t task) { tasks[task](); }); });

    const auto priorities = learner_.replay().priorities();
    const double meanPriority =
        priorities.empty() ? std::nan("")
                           : std::reduce(priorities.begin(), priorities.end()) / static_cast<double>(priorities.size());
    const double topPriority = priorities.empty() ? std::nan("") : std::ranges::max(priorities);

    learner_.average(1 / (1 + settings.real("learning.averaging") * static_cast<double>(index)));
    if ((index + 1) % settings.integer("learning.target_period") == 0) {
        learner_.refreshTarget();
    }
    for (Transition& transition : played.transitions) {
        learner_.remember(std::move(transition));
    }
    const bool continued = played.continued.has_value();
    if (continued) {
        current_ = std::move(*played.continued);
    } else {
        current_ = std::exchange(upcoming_, std::nullopt).value();
        ++episode_;
    }

    const Attempt& attempt = *played.attempt;
    const double success = attempt.outcome.success() ? 1 : 0;
    const double none = std::nan("");
    StepResult result{{attempt.clearing ? none : success, validated, loss,
                       attempt.chooser == Chooser::Guidance ? 1.0 : 0.0, meanPriority, topPriority,
                       continued ? none : success, attempt.clearing ? 1.0 : 0.0},
                      played.attempt};
    if (!attempt.achieved(attempt.outcome)) {
        const float q = attempt.decision.q.at(*attempt.decision.action);
        result.log.push_back(std::format("Missed {}: {}",
                                         std::isnan(q) ? "while exploring" : std::format("at Q {:.2f}", q),
                                         attempt.outcome.describe()));
    }
    if (rules_.policy.guided && index + 1 == settings.integer("guidance.attempts")) {
        result.log.emplace_back("Guidance has ended; the network now chooses every grasp");
    }
    return result;
}

std::pair<Action, Chooser> Pgdqn::choose(const Decision& decision, std::int64_t index, const Settings& settings,
                                         Random& random, const Context& context) const {
    const PolicySpec& spec = rules_.policy;
    const HeightMap& map = decision.observation->map;
    const bool guided = random.chance(settings.real("guidance.share") *
                                      (1 - static_cast<double>(index) / settings.integer("guidance.attempts")));
    // Among thousands of good grasps Boltzmann would never draw the very best, and so never find it wrong.
    const bool greedy = random.chance(settings.real("exploration.greedy_share") * (1 - annealed(index)));
    std::optional<Action> drawn;
    Chooser chooser = Chooser::Exploration;
    if (!spec.guided) {
        if (random.chance(std::max(lastEpsilon, firstEpsilon * annealed(index)))) {
            std::vector<cv::Point> measured;
            cv::findNonZero(map.height > -1, measured);
            drawn = anyAction(measured, spec.rotations, spec.gripper, random);
        }
    } else if (guided && showsTarget(map)) {
        drawn = guidedAction(map, spec.rotations, spec.gripper, random);
        chooser = Chooser::Guidance;
    } else if (!greedy) {
        drawn = boltzmannAction(decision.q, settings.real("exploration.temperature") * annealed(index), random);
    }
    if (drawn && !decision.q.repeats(*drawn) && rules_.reaches(current_, *drawn)) {
        return {*drawn, chooser};
    }
    return {rules_.best(decision, current_.scene, context).value(), Chooser::Exploration};
}

Pgdqn::Played Pgdqn::play(std::int64_t index, const Settings& settings, const Context& context) const {
    Random random(seed_, "choice", index);
    const Outlook outlook = outlookOf(settings);
    Decision decision = rules_.decide(learner_.policy(), current_, outlook, context);
    const auto [action, chooser] = choose(decision, index, settings, random, context);

    Played played;
    played.attempt = std::make_shared<Attempt>(rules_.attempt(current_, std::move(decision), action, chooser, context));
    played.attempt->number = index + 1;
    const Outcome& outcome = played.attempt->outcome;
    if (!outcome.tried) {
        return played;
    }

    const bool followed = rules_.policy.clearing || current_.attempts + 1 < rules_.attempts;
    std::optional<Transition> relabelled;
    const std::array<std::function<void()>, 2> tasks{
        [&] {
            std::optional<Situation> next = followed ? rules_.after(current_, action, outcome) : std::nullopt;
            played.transitions.push_back(
                learner_.digest(experienceOf(rules_, current_, action, outcome, next), outlook));
            played.continued = next && rules_.goesOn(*next) ? std::move(next) : std::nullopt;
        },
        [&] {
            if (settings.get<bool>("replay.hindsight")) {
                relabelled =
                    inHindsight(rules_, current_, action, outcome, random).transform([&](const Experience& other) {
                        return learner_.digest(other, outlook);
                    });
            }
        }};
    parallelFor(tasks.size(), [&](std::size_t task) { tasks[task](); });
    if (relabelled) {
        played.transitions.push_back(std::move(*relabelled));
    }
    return played;
}

void Pgdqn::saveCheckpoint(ArchiveWriter& out) const {
    out.put(episode_);
    saveSituation(rules_.world, current_, out);
    learner_.save(out);
}

void Pgdqn::loadCheckpoint(ArchiveReader& in) {
    episode_ = in.get<std::uint64_t>();
    current_ = loadSituation(rules_.world, in);
    in.require(isPlayable(rules_.world, current_) || rules_.goesOn(current_));
    upcoming_.reset();
    learner_.load(in);
}

void Pgdqn::saveModel(ArchiveWriter& out) const {
    learner_.policy().save(out);
}

} // namespace kestrel::grasp
