#pragma once

#include "core/flight/control/flying.h"
#include "core/flight/learnt.h"

namespace kestrel::flight {

enum class Flyer : std::uint8_t {
    Policy,
    /// The hover policy with a sliding set point, which a path follower is compared with.
    Sliding,
    /// The simulated human, or the benchmark's baseline controller. It flies only the simulator.
    Pilot,
};

enum class World : std::uint8_t {
    /// What recorded the logs, if Kestrel did.
    Simulator,
    /// The causal model, in which the policy was found.
    Model,
    /// That model fitted to other parts of the logs, each in turn.
    Refitted,
    /// Those, with `search.delay` more delay.
    Delayed,
};

/// Flights of a run's policy that the search never saw. Immutable, and safe on any thread.
class Trials {
public:
    /// `learnt` must have a policy. Flights with another `purpose` meet other gusts.
    Trials(std::shared_ptr<const Learnt> learnt, Settings settings, std::uint64_t seed, std::string purpose = "trial");

    [[nodiscard]] const Learnt& learnt() const { return *learnt_; }
    [[nodiscard]] const Policy& policy() const { return learnt_->policies.front(); }
    /// One for each leg of the policy's route. A hover has one, with one point.
    [[nodiscard]] const std::vector<Course>& courses() const { return courses_; }
    [[nodiscard]] bool hasSimulator() const;
    [[nodiscard]] bool hasSliding() const { return learnt_->policies.size() > 1; }

    /// Flight `number` meets the same gusts, whoever flies. This object must outlive the sortie, and not move.
    [[nodiscard]] Sortie sortie(Flyer flyer, World world, std::size_t leg, std::size_t number) const;
    /// The totals of the first `count` flights of each leg.
    [[nodiscard]] std::vector<Outcome> fly(Flyer flyer, World world, std::size_t count, const Context& context) const;

private:
    std::shared_ptr<const Learnt> learnt_;
    Settings settings_;
    std::uint64_t seed_;
    std::string purpose_;
    std::vector<Course> courses_;
    Judging judging_;
};

Outcome totalOf(std::span<const Outcome> outcomes);

} // namespace kestrel::flight
