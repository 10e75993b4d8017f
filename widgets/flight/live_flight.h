#pragma once

#include "widgets/flight/flight_scene.h"
#include "widgets/flight/policy_watch.h"

namespace kestrel::flight {

/// One flight against the clock, whose policy may change on the way.
class LiveFlight {
public:
    /// As for Trials::sortie.
    LiveFlight(std::shared_ptr<const Trained> trained, Flyer flyer, World world, std::size_t leg, std::size_t number);
    LiveFlight(const LiveFlight&) = delete;
    LiveFlight& operator=(const LiveFlight&) = delete;

    /// Carries on with the weights of a later policy of the same run.
    void adopt(const Trained& trained);
    void advance(double seconds);
    /// A change of velocity in m/s, north-east-down.
    void push(const Eigen::Vector3d& velocity);

    [[nodiscard]] std::size_t leg() const { return leg_; }
    /// Of the policy that is flying.
    [[nodiscard]] std::int64_t iteration() const { return iteration_; }
    [[nodiscard]] const Outcome& outcome() const { return sortie_.outcome(); }
    /// Metres from the course.
    [[nodiscard]] double error() const { return error_; }
    /// Whether it is, or has just been, outside what the logs covered.
    [[nodiscard]] bool outside() const { return time_ < outsideUntil_; }
    /// Whether it has ended, and long enough ago for that to be seen.
    [[nodiscard]] bool spent() const;
    [[nodiscard]] bool over() const { return sortie_.over(); }

    [[nodiscard]] Moment moment() const;
    [[nodiscard]] std::shared_ptr<const Scenery> scenery() const;

private:
    void step();
    [[nodiscard]] State shown() const;

    /// The sortie refers to both.
    std::shared_ptr<const Trained> begun_;
    Policy steering_;
    std::int64_t iteration_;
    Flyer flyer_;
    std::size_t leg_;
    Sortie sortie_;
    Scenery scenery_;
    /// Where the helicopter is in view without the camera's moving.
    Eigen::AlignedBox3d stage_;

    /// In seconds: the clock, and the end of the last step, which is a little ahead of it.
    double time_ = 0;
    double flown_ = 0;
    double outsideUntil_ = 0;
    /// At either end of the last step.
    State before_;
    State after_;
    Path trail_;
    double error_ = 0;
};

} // namespace kestrel::flight
