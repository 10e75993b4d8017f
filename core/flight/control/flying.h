#pragma once

#include "core/flight/control/closed_loop.h"
#include "core/flight/sim/simulator.h"

namespace kestrel::flight {

/// Flies one leg of a policy's route. The policy must outlive it.
class Autopilot final : public Pilot {
public:
    Autopilot(const Policy& policy, std::size_t leg) : policy_(&policy), memory_(freshMemory(policy, leg)) {}

    /// The policy carries its own set points. A state that is not finite gets the trim.
    Controls steer(const State& measured, const SetPoint& /*wanted*/) override;
    /// Carries on with other weights. The policy must have the same route.
    void replace(const Policy& policy) { policy_ = &policy; }

private:
    const Policy* policy_;
    PolicyMemory memory_;
};

/// A fitted model and its noise, standing in for a helicopter. It starts in `hover`, and its controls act `delay`
/// seconds late. It crashes by tilting 60° or turning twice a second. `dynamics` must outlive it.
std::unique_ptr<Simulator> modelAsSimulator(const Dynamics& dynamics, const NoiseModel& noise, const Hover& hover,
                                            double delay, Random random);

/// Totals over flights.
struct Outcome {
    double flights = 0;
    double steps = 0;
    double crashes = 0;
    /// Flights that came round their course in time, without a crash.
    double completed = 0;
    /// Of the distance from the course, and of the heading's error there.
    double squaredDistance = 0;
    double squaredHeading = 0;
    double outside = 0;
    /// With the steps after a crash, which `terms` leave out.
    double cost = 0;
    std::array<double, termCount> terms{};

    Outcome& operator+=(const Outcome& other);
    [[nodiscard]] double meanReturn() const { return -cost / flights; }
    [[nodiscard]] double rmsDistance() const { return std::sqrt(squaredDistance / steps); }
    [[nodiscard]] double rmsHeading() const { return std::sqrt(squaredHeading / steps); }
};

/// One flight of one leg, by anyone in anything, step by step.
class Sortie {
public:
    /// `task` gives the route by which costs are counted. It, `judging` and `course` must outlive this.
    /// `hoverSeconds` is the length of a hover; a course lasts until it is flown, or half as long again as planned.
    Sortie(std::unique_ptr<Simulator> simulator, std::unique_ptr<Pilot> pilot, const Policy& task,
           const Judging& judging, const Course& course, std::size_t leg, double hoverSeconds);

    [[nodiscard]] bool over() const { return over_; }
    void step();
    /// Flies to the end.
    const Outcome& finish();

    [[nodiscard]] Simulator& simulator() const { return *simulator_; }
    [[nodiscard]] Pilot& pilot() const { return *pilot_; }
    /// The point of the course that it has reached.
    [[nodiscard]] const SetPoint& reached() const { return course_->at(progress_); }
    [[nodiscard]] const Controls& controls() const { return controls_; }
    [[nodiscard]] const Outcome& outcome() const { return outcome_; }

private:
    std::unique_ptr<Simulator> simulator_;
    std::unique_ptr<Pilot> pilot_;
    const Policy* task_;
    const Judging* judging_;
    const Course* course_;
    double longest_;
    std::size_t progress_ = 0;
    Controls controls_ = Controls::Zero();
    Outcome outcome_{.flights = 1};
    bool over_ = false;
    float firstKnot_;
    PolicyMemory judge_;
};

/// How many seconds sooner a hover policy follows a sliding set point up and down than sideways, in the model.
double verticalLead(const Policy& hover, const Dynamics& dynamics);

} // namespace kestrel::flight
