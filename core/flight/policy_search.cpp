#include "core/flight/policy_search.h"

#include "core/flight/control/fitness_to_fly.h"
#include "core/flight/model/transfer.h"
#include "core/flight/model_fitting.h"
#include "core/flight/settings.h"
#include "core/flight/trials.h"

namespace kestrel::flight {

static auto fields(Is<SearchState> auto& x) {
    return std::tie(x.best, x.estimate.terms, x.estimate.outside, x.weights, x.boldness, x.horizon);
}

namespace {

/// Iterations that a task spends on the phases before its own steps.
constexpr int refiningIterations = 25;
constexpr std::size_t hoverIterations = 40;
constexpr std::size_t mostHoverIterations = 120;

Policy idlePolicy(const Settings& settings, const Fit& fit, Guidance guidance) {
    Names rules = settings.get<Names>("policy.wiring");
    if (guidance == Guidance::Follow) {
        rules.append_range(settings.get<Names>("policy.cross_links"));
    }
    Policy policy{
        networkOf(rules), {}, riggingOf(fit), routeOf(coursesFor(guidance, settings, fit.basis().period), guidance)};
    policy.weights = policy.network.idleWeights();
    return policy;
}

Policy slidingOf(Policy hover, const Settings& settings, const Fit& fit) {
    const double* given = std::get_if<double>(&settings.value("course.vertical_delay"));
    hover.route = routeOf(coursesFor(Guidance::Slide, settings, hover.rigging.period), Guidance::Slide,
                          given != nullptr ? *given : verticalLead(hover, fit[Method::Causal].dynamics));
    return hover;
}

/// Cross links come after a node's own sources, and start idle.
std::vector<float> weightsFrom(const Policy& hover, const Policy& follower) {
    std::vector<float> weights = follower.weights;
    auto from = hover.weights.begin();
    auto to = weights.begin();
    for (std::size_t node = 0; node < hover.network.nodes.size(); ++node) {
        const auto count = std::ssize(hover.network.nodes[node].sources);
        std::copy_n(from, count, to);
        from += count;
        to += std::ssize(follower.network.nodes[node].sources);
    }
    return weights;
}

std::vector<SettingValue> objectiveOf(const Settings& settings) {
    std::vector values{settings.value("search.scenarios")};
    for (const SettingSpec& spec : settings.specs()) {
        if (spec.name.starts_with("reward.")) {
            values.push_back(settings.value(spec.name));
        }
    }
    return values;
}

} // namespace

PolicySearch::PolicySearch(const Settings& settings, std::uint64_t seed, const Context& context)
    : settings_(settings), seed_(seed), objective_(objectiveOf(settings)) {
    const Guidance guidance = guidanceOf(settings);
    {
        ModelFitting fitting(settings, seed, context);

        remarks_ = fitting.remarks();
        Settings brief = settings;
        brief.set("steps", std::int64_t{refiningIterations});
        for (int iteration = 0; iteration < refiningIterations; ++iteration) {
            context.throwIfStopped();
            context.report({"refining the model", iteration, refiningIterations});
            fitting.step(iteration, brief, context);
        }
        requireFitToSearch(fitting.fit(), fitting.training());
        learnt_ = std::make_shared<Learnt>(fitting.learnt());
    }
    const Fit& fit = learnt_->fit;
    const auto prepare = [&](Policy policy) {
        searched_ = std::move(policy);
        pegasus_ = pegasusFor(settings, context);
        state_ = {searched_.weights};
    };
    prepare(idlePolicy(settings, fit, Guidance::Hover));
    if (guidance == Guidance::Follow) {
        Policy follower = idlePolicy(settings, fit, guidance);
        std::vector<double> costs;
        // Now and then a search has not settled by then, and a follower cannot make up for that.
        const auto unsettled = [&] { return oscillates(state_) || costs.end()[-10] > 1.2 * costs.back(); };
        while (costs.size() < hoverIterations || (costs.size() < mostHoverIterations && unsettled())) {
            context.report({"learning to hover", std::ssize(costs),
                            std::max<std::int64_t>(hoverIterations, std::ssize(costs) + 1)});
            state_ = improved(state_, SearchMethod::GaussNewton, *pegasus_, Random(seed, "hover search", costs.size()),
                              {context.stop});
            costs.push_back(state_.estimate.cost());
        }
        searched_.weights = state_.best;
        follower.weights = weightsFrom(searched_, follower);
        learnt_->policies = {follower, slidingOf(searched_, settings, fit)};
        prepare(std::move(follower));
        // It hovers already, so it can take whole scenarios.
        state_.horizon = static_cast<double>(pegasus_->steps()) * pegasus_->period();
    } else {
        learnt_->policies = {searched_};
    }
    learnt_->policies.front() = flownWith(state_.best);
}

std::vector<MetricSpec> PolicySearch::describeMetrics() {
    // As costs, since a search begins thousands of times worse than it ends, and a log scale takes no negative number.
    std::vector<MetricSpec> metrics{
        {.name = "minus_utility", .label = "−Utility of a step", .plot = "−Utility", .logScale = true},
        {.name = "minus_model_return", .label = "In the model", .plot = "−Return", .logScale = true},
        {.name = "minus_simulator_return", .label = "In the simulator", .plot = "−Return", .logScale = true},
        {.name = "outside_envelope", .label = "Outside the logs", .plot = "Outside the logs", .fraction = true}};
    for (MetricSpec& metric : metrics) {
        metric.applies = hasTask;
    }
    metrics[2].applies = [](const Settings& settings) {
        return hasTask(settings) && settings.get<Paths>("data").empty();
    };
    return metrics;
}

std::shared_ptr<const Pegasus> PolicySearch::pegasusFor(const Settings& settings, const Context& context) const {
    return std::make_shared<const Pegasus>(searched_, learnt_->fit, rewardOf(settings), scenarioOptionsOf(settings),
                                           seed_, context);
}

Policy PolicySearch::flownWith(const std::vector<float>& weights) const {
    Policy policy = searched_;
    policy.weights = weights;
    return guidanceOf(settings_) == Guidance::Slide ? slidingOf(std::move(policy), settings_, learnt_->fit) : policy;
}

StepResult PolicySearch::step(std::int64_t index, const Settings& settings, const Context& context) {
    const Context quiet{context.stop};
    SearchState state = state_;
    auto pegasus = pegasus_;
    if (objectiveOf(settings) != objective_) {
        pegasus = pegasusFor(settings, context);
        // The best so far must hold its own by the new measure.
        if (std::isfinite(state.estimate.terms.front())) {
            state.estimate = pegasus->estimate(std::span(&state.best, 1), pegasus->steps(), quiet).front();
        }
    }
    state = improved(std::move(state), searchMethodOf(settings), *pegasus, Random(seed_, "search", index), quiet);

    const auto next = std::make_shared<Learnt>(*learnt_);
    next->policies.front() = flownWith(state.best);
    const Estimate& estimate = state.estimate;
    const Trials trials(next, settings, seed_, "watched");
    const auto costIn = [&](World world) {
        const Outcome outcome = totalOf(trials.fly(Flyer::Policy, world, 2, quiet));
        return outcome.crashes > 0 ? std::numeric_limits<double>::quiet_NaN() : -outcome.meanReturn();
    };
    std::vector metrics(ModelFitting::describeMetrics().size(), std::numeric_limits<double>::quiet_NaN());
    metrics.append_range(std::array{estimate.cost(), costIn(World::Model),
                                    trials.hasSimulator() ? costIn(World::Simulator) : metrics.front(),
                                    estimate.outside});

    // Only now does the study change, so all the above can be cancelled.
    learnt_->policies = next->policies;
    state_ = std::move(state);
    pegasus_ = std::move(pegasus);
    objective_ = objectiveOf(settings);

    // The panels fly the newest model themselves, so the snapshot only sets the pace for watching.
    const auto pace = std::make_shared<Snapshot>();
    pace->playSeconds = 1.5;
    return {.metrics = std::move(metrics), .snapshot = pace, .log = index == 0 ? remarks_ : Names()};
}

void PolicySearch::saveCheckpoint(ArchiveWriter& out) const {
    transfer(out, state_);
}

void PolicySearch::loadCheckpoint(ArchiveReader& in) {
    transfer(in, state_);
    objective_.clear();
    in.require(state_.best.size() == searched_.weights.size() && state_.weights.size() == state_.best.size());
    learnt_->policies.front() = flownWith(state_.best);
}

} // namespace kestrel::flight
