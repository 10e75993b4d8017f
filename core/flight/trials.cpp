#include "core/flight/trials.h"

#include "core/engine/cluster.h"
#include "core/flight/settings.h"

#include <bit>

namespace kestrel::flight {

Trials::Trials(std::shared_ptr<const Learnt> learnt, Settings settings, std::uint64_t seed, std::string purpose)
    : learnt_(std::move(learnt)), settings_(std::move(settings)), seed_(seed), purpose_(std::move(purpose)),
      courses_(coursesFor(policy().route.guidance, settings_, policy().rigging.period)),
      judging_(rewardOf(settings_), learnt_->fit, policy().route) {}

bool Trials::hasSimulator() const {
    return settings_.get<Paths>("data").empty();
}

Sortie Trials::sortie(Flyer flyer, World world, std::size_t leg, std::size_t number) const {
    const Fit& fit = learnt_->fit;
    const std::size_t index = number * courses_.size() + leg;
    const Random gusts(seed_, purpose_ + " gusts", index);
    const Dynamics& dynamics =
        world == World::Model ? fit[Method::Causal].dynamics : fit.refits[number % fit.refits.size()];
    auto simulator = world == World::Simulator
                         ? makeSimulator(settings_, seed_, gusts)
                         : modelAsSimulator(dynamics, fit[Method::Causal].bands.noise, policy().rigging.hover,
                                            world == World::Delayed ? settings_.real("search.delay") : 0, gusts);
    auto pilot = flyer == Flyer::Pilot
                     ? makePilot(settings_, Random(seed_, purpose_ + " pilot", index))
                     : std::make_unique<Autopilot>(flyer == Flyer::Policy ? policy() : learnt_->policies.back(), leg);
    return {std::move(simulator),           std::move(pilot), policy(), judging_, courses_[leg], leg,
            settings_.real("eval.duration")};
}

std::vector<Outcome> Trials::fly(Flyer flyer, World world, std::size_t count, const Context& context) const {
    using Numbers = std::array<double, sizeof(Outcome) / sizeof(double)>;
    constexpr std::size_t width = std::tuple_size_v<Numbers>;
    const std::vector<double> results = evaluateOnCluster(
        {"flying", count * courses_.size(), 1, width},
        [&](std::size_t index, std::size_t, std::span<double> own) {
            Sortie flight = sortie(flyer, world, index % courses_.size(), index / courses_.size());
            std::ranges::copy(std::bit_cast<Numbers>(flight.finish()), own.begin());
        },
        context);
    std::vector<Outcome> totals(courses_.size());
    for (std::size_t index = 0; index * width < results.size(); ++index) {
        Numbers numbers{};
        std::ranges::copy(std::span(results).subspan(index * width, width), numbers.begin());
        totals[index % courses_.size()] += std::bit_cast<Outcome>(numbers);
    }
    return totals;
}

Outcome totalOf(std::span<const Outcome> outcomes) {
    Outcome total;
    for (const Outcome& outcome : outcomes) {
        total += outcome;
    }
    return total;
}

} // namespace kestrel::flight
