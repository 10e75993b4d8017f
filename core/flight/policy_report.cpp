#include "core/flight/policy_report.h"

#include "core/io/error.h"

#include <nlohmann/json.hpp>

#include <format>
#include <ranges>

namespace kestrel::flight {

namespace {

/// Flights of each course in the refitted models.
constexpr std::size_t refittedFlights = 24;

Report reportOf(const Outcome& outcome) {
    return {{"return", outcome.meanReturn()},
            {"rms_position", outcome.rmsDistance()},
            {"crashes", static_cast<std::int64_t>(outcome.crashes)},
            {"flights", static_cast<std::int64_t>(outcome.flights)},
            {"completed", static_cast<std::int64_t>(outcome.completed)},
            {"rms_heading", outcome.rmsHeading()},
            {"outside_envelope", outcome.outside / outcome.steps}};
}

} // namespace

Report reportOn(const Trials& trials, std::size_t count, const Context& context) {
    const World judge = trials.hasSimulator() ? World::Simulator : World::Model;
    Report courses = Report::object();
    const auto fly = [&](const std::string& name, Flyer flyer, World world, std::size_t flights) {
        const std::vector<Outcome> outcomes = trials.fly(flyer, world, flights, context);
        if (world == judge && trials.policy().route.guidance != Guidance::Hover) {
            for (const auto& [course, outcome] : std::views::zip(trials.courses(), outcomes)) {
                courses[course.name][name] = reportOf(outcome);
            }
        }
        return totalOf(outcomes);
    };
    const Outcome outcome = fly("policy", Flyer::Policy, judge, count);
    Report report = reportOf(outcome);
    report["judged_in"] = trials.hasSimulator() ? "simulator" : "model";
    for (std::size_t term = 0; term < termCount; ++term) {
        report["costs"][termNames[term]] = outcome.terms[term] / outcome.flights;
    }
    report["in_model"] = reportOf(judge == World::Model ? outcome : fly("", Flyer::Policy, World::Model, count));
    report["in_refitted_models"] = reportOf(fly("", Flyer::Policy, World::Refitted, refittedFlights));
    report["with_more_delay"] = reportOf(fly("", Flyer::Policy, World::Delayed, refittedFlights));
    if (trials.hasSimulator()) {
        report["baselines"]["simulated_pilot"] = reportOf(fly("simulated_pilot", Flyer::Pilot, judge, count));
    }
    if (trials.hasSliding()) {
        report["baselines"]["sliding"] = reportOf(fly("sliding", Flyer::Sliding, judge, count));
    }
    if (!courses.empty()) {
        report["maneuvers"] = std::move(courses);
    }
    return report;
}

void requireFitToExport(const Trials& trials) {
    constexpr std::array<std::pair<World, std::string_view>, 3> worlds{
        {{World::Refitted, "models refitted to other parts of the logs"},
         {World::Delayed, "refitted models with a little more delay"},
         {World::Model, "the model"}}};
    for (const auto& [world, name] : worlds) {
        const Outcome outcome =
            totalOf(trials.fly(Flyer::Policy, world, world == World::Model ? 100 : refittedFlights, {}));
        if (outcome.completed < outcome.flights) {
            throw InputError(
                std::format("The policy is not exported: it {} {} of {} flights in {}, and is outside what the logs "
                            "covered {:.0f}% of the time. If the search was still gaining, train for more steps. "
                            "Otherwise log more flights, with sweeps of each control at the speeds and turn rates of "
                            "the task, or calm the policy with a larger reward.control_changes",
                            outcome.crashes > 0 ? "crashes in" : "does not finish",
                            outcome.crashes > 0 ? outcome.crashes : outcome.flights - outcome.completed,
                            outcome.flights, name, 100 * outcome.outside / std::max(1.0, outcome.steps)));
        }
    }
}

} // namespace kestrel::flight
