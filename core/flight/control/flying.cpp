#include "core/flight/control/flying.h"

#include "core/flight/sim/path_error.h"

#include <deque>
#include <numbers>

namespace kestrel::flight {

namespace {

/// Metres from the course at which a flight counts as crashed.
constexpr double astray = 10;

class ModelSimulator final : public Simulator {
public:
    ModelSimulator(const Dynamics& dynamics, const NoiseModel& noise, const Hover& hover, double delay, Random random)
        : dynamics_(&dynamics), noise_(noise, dynamics.basis.period, random), state_(hover.state()),
          measured_(misread(state_, noise_.sensorError())), features_(dynamics.basis.settled(state_, hover.controls)),
          lateness_(delay / dynamics.basis.period), waiting_(static_cast<std::size_t>(lateness_) + 1, hover.controls) {}

    [[nodiscard]] double period() const override { return dynamics_->basis.period; }
    [[nodiscard]] const State& state() const override { return state_; }
    [[nodiscard]] const State& measured() const override { return measured_; }
    [[nodiscard]] bool crashed() const override {
        return !(features_[feature::down + 2] > 0.5F) || state_.rates.norm() > 4 * std::numbers::pi;
    }
    void push(const Eigen::Vector3d& velocity) override { state_.velocity += velocity; }

    void step(const Controls& controls) override {
        if (crashed()) {
            return;
        }
        waiting_.push_back(controls);
        const Controls acting = waiting_[1] + (lateness_ - std::floor(lateness_)) * (waiting_[0] - waiting_[1]);
        waiting_.pop_front();
        const Basis& basis = dynamics_->basis;
        basis.observe(state_, acting, features_);
        Outputs outputs = dynamics_->respond(features_);
        outputs.head<output::dynamic>() += noise_.disturbance();
        state_ = basis.advanced(state_, outputs);
        basis.delay(features_);
        measured_ = misread(state_, noise_.sensorError());
    }

private:
    const Dynamics* dynamics_;
    NoiseSource noise_;
    State state_;
    State measured_;
    Features features_;
    /// In steps.
    double lateness_;
    std::deque<Controls> waiting_;
};

} // namespace

Controls Autopilot::steer(const State& measured, const SetPoint& /*wanted*/) {
    const Rigging& rigging = policy_->rigging;
    if (!channelsOf(measured).allFinite()) {
        memory_.started.fill(0);
        memory_.controls = freshMemory(*policy_, 0).controls;
        return rigging.hover.controls;
    }
    StateLanes lanes;
    lanes.set(0, measured);
    steerOnce(*policy_, lanes, memory_);
    const Controls scaled = Controls::NullaryExpr([&](Eigen::Index control) { return memory_.controls[control][0]; });
    return rigging.controlMean + rigging.controlSpread.cwiseProduct(scaled);
}

std::unique_ptr<Simulator> modelAsSimulator(const Dynamics& dynamics, const NoiseModel& noise, const Hover& hover,
                                            double delay, Random random) {
    return std::make_unique<ModelSimulator>(dynamics, noise, hover, delay, random);
}

Outcome& Outcome::operator+=(const Outcome& other) {
    for (double Outcome::* total :
         {&Outcome::flights, &Outcome::steps, &Outcome::crashes, &Outcome::completed, &Outcome::squaredDistance,
          &Outcome::squaredHeading, &Outcome::outside, &Outcome::cost}) {
        this->*total += other.*total;
    }
    std::ranges::transform(terms, other.terms, terms.begin(), std::plus());
    return *this;
}

Sortie::Sortie(std::unique_ptr<Simulator> simulator, std::unique_ptr<Pilot> pilot, const Policy& task,
               const Judging& judging, const Course& course, std::size_t leg, double hoverSeconds)
    : simulator_(std::move(simulator)), pilot_(std::move(pilot)), task_(&task), judging_(&judging), course_(&course),
      longest_(std::round(course.points.size() == 1
                              ? hoverSeconds / course.period
                              : 1.5 * static_cast<double>(course.points.size()) + 5 / course.period)),
      firstKnot_(task.route.legs.at(leg).first), judge_(freshMemory(task, leg)) {}

void Sortie::step() {
    if (over_) {
        return;
    }
    controls_ = pilot_->steer(simulator_->measured(), course_->at(static_cast<std::size_t>(outcome_.steps)));
    simulator_->step(controls_);
    const std::size_t before = progress_;
    const PathError error = distanceFrom(*course_, simulator_->state(), progress_);
    if (simulator_->crashed() || !(error.distance < astray)) {
        outcome_.crashes = 1;
        outcome_.cost += crashCost * (longest_ - outcome_.steps);
        over_ = true;
        return;
    }
    StateLanes lanes;
    lanes.set(0, simulator_->state());
    const Rigging& rigging = task_->rigging;
    const bool following = task_->route.guidance == Guidance::Follow;
    if (following) {
        // Not everyone keeps to the course's pace as a path follower does, so the course itself says where they are.
        judge_.progress[0] =
            firstKnot_ + static_cast<float>(static_cast<double>(progress_) * course_->period / knot::period);
    }
    Costs costs =
        judgeOnce(*task_, *judging_, lanes,
                  (controls_ - rigging.controlMean).cwiseQuotient(rigging.controlSpread).cast<float>(), judge_);
    const double lead = following ? static_cast<double>(progress_) - static_cast<double>(before) - 1 : 0;
    costs.terms[static_cast<std::size_t>(CostTerm::Progress)][0] = -judging_->roots.progress * static_cast<float>(lead);
    for (std::size_t term = 0; term < termCount; ++term) {
        outcome_.terms[term] += costs.terms[term][0];
        // The envelope's cost guides the search, and is no part of the task's reward.
        outcome_.cost += term == static_cast<std::size_t>(CostTerm::Envelope) ? 0 : costs.terms[term][0];
    }
    outcome_.outside += costs.outside[0];
    outcome_.squaredDistance += error.distance * error.distance;
    outcome_.squaredHeading += error.heading * error.heading;
    const bool hovering = course_->points.size() == 1;
    over_ = ++outcome_.steps >= longest_ || (!hovering && error.finished);
    outcome_.completed = over_ && (hovering || error.finished) ? 1 : 0;
}

const Outcome& Sortie::finish() {
    while (!over_) {
        step();
    }
    return outcome_;
}

double verticalLead(const Policy& hover, const Dynamics& dynamics) {
    // The lag behind a steadily moving set point, less the offset at which a still one is held.
    const auto lagAlong = [&](const Eigen::Vector3d& direction) {
        constexpr double speed = 1;
        const std::size_t steps = dynamics.basis.stepsIn(8);
        double lag = 0;
        for (const double sign : {-1.0, 1.0}) {
            const auto helicopter = modelAsSimulator(dynamics, {}, hover.rigging.hover, 0, Random(0, "still air"));
            Autopilot pilot(hover, 0);
            State relative;
            for (std::size_t step = 0; step < steps; ++step) {
                relative = helicopter->state();
                relative.position -= sign * speed * static_cast<double>(step) * dynamics.basis.period * direction;
                helicopter->step(pilot.steer(relative, {}));
            }
            lag -= sign * relative.position.dot(direction) / (2 * speed);
        }
        return lag;
    };
    const double lead = (lagAlong(Eigen::Vector3d::UnitX()) + lagAlong(Eigen::Vector3d::UnitY())) / 2 -
                        lagAlong(Eigen::Vector3d::UnitZ());
    return std::isfinite(lead) ? std::clamp(lead, -3.0, 3.0) : 0;
}

} // namespace kestrel::flight
