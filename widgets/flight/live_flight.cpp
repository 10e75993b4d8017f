#include "widgets/flight/live_flight.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kestrel::flight {

namespace {

using Eigen::Vector3d;

/// In metres.
constexpr double helicopterLength = 2.6;
constexpr double largestStage = 30;
constexpr double trailSeconds = 20;

/// A level ring and a cross around a point, as one line.
Path markerAt(const Vector3d& point) {
    constexpr int sectors = 48;
    Path marker;
    for (int sector = 0; sector <= sectors; ++sector) {
        const double angle = 2 * std::numbers::pi * sector / sectors;
        const Vector3d spoke = 0.4 * helicopterLength * Vector3d(std::cos(angle), std::sin(angle), 0);
        marker.emplace_back(point + spoke);
        if (sector % (sectors / 4) == 0) {
            marker.append_range(Path{point, point + spoke});
        }
    }
    return marker;
}

/// The course's points, without those in a straight line.
Path outlineOf(const Course& course) {
    Path outline;
    for (const SetPoint& point : course.points) {
        if (!outline.empty() && (point.position - outline.back()).norm() < 0.05) {
            continue;
        }
        if (outline.size() > 1) {
            const Vector3d& last = outline.back();
            if ((point.position - last).normalized().dot((last - outline.end()[-2]).normalized()) > 0.9999) {
                outline.pop_back();
            }
        }
        outline.push_back(point.position);
    }
    return outline.size() > 1 ? outline : markerAt(outline.front());
}

} // namespace

LiveFlight::LiveFlight(std::shared_ptr<const Trained> trained, Flyer flyer, World world, std::size_t leg,
                       std::size_t number)
    : begun_(std::move(trained)), steering_(begun_->trials.policy()), iteration_(begun_->model->step), flyer_(flyer),
      leg_(leg), sortie_(begun_->trials.sortie(flyer, world, leg, number)), before_(sortie_.simulator().state()),
      after_(before_) {
    scenery_.size = helicopterLength;
    scenery_.intended = outlineOf(begun_->trials.courses()[leg]);
    for (const Vector3d& point : scenery_.intended) {
        stage_.extend(point);
    }
    scenery_.ground = stage_.max().z() + 0.5 * helicopterLength;
    const double reach = stage_.sizes().maxCoeff();
    if (reach > largestStage) {
        stage_.setEmpty();
        scenery_.room = 3;
    } else {
        scenery_.room = 0.62 * (reach + 1.4 * helicopterLength) / helicopterLength;
        stage_.extend(Vector3d(stage_.min().array() - 0.5)).extend(Vector3d(stage_.max().array() + 0.5));
    }
}

void LiveFlight::adopt(const Trained& trained) {
    if (flyer_ == Flyer::Policy) {
        // The route of a sliding set point changes with the weights, and a flight must keep its own.
        steering_.weights = trained.trials.policy().weights;
        iteration_ = trained.model->step;
        dynamic_cast<Autopilot&>(sortie_.pilot()).replace(steering_);
    }
}

void LiveFlight::advance(double seconds) {
    time_ += seconds;
    while (flown_ < time_ && !over()) {
        step();
    }
}

void LiveFlight::step() {
    const Outcome earlier = outcome();
    const double period = sortie_.simulator().period();
    sortie_.step();
    flown_ += period;
    before_ = after_;
    if (outcome().crashes > 0) {
        // What it crashed with may be no numbers.
        return;
    }
    after_ = sortie_.simulator().state();
    error_ = std::sqrt(std::max(0.0, outcome().squaredDistance - earlier.squaredDistance));
    if (outcome().outside > earlier.outside) {
        outsideUntil_ = flown_ + 0.7;
    }
    trail_.push_back(before_.position);
    if (static_cast<double>(trail_.size()) * period > trailSeconds) {
        trail_.erase(trail_.begin());
    }
}

void LiveFlight::push(const Vector3d& velocity) {
    sortie_.simulator().push(velocity);
}

bool LiveFlight::spent() const {
    return over() && time_ > flown_ + (outcome().completed > 0 ? 0.6 : 1.5);
}

State LiveFlight::shown() const {
    const double share = std::clamp(1 - (flown_ - time_) / sortie_.simulator().period(), 0.0, 1.0);
    State state = after_;
    state.position = before_.position + share * (after_.position - before_.position);
    state.attitude = before_.attitude.slerp(share, after_.attitude);
    return state;
}

Moment LiveFlight::moment() const {
    Moment moment{outcome().crashes > 0 ? flown_ : time_, shown(), trail_};
    moment.trail.push_back(moment.helicopter.position);
    return moment;
}

std::shared_ptr<const Scenery> LiveFlight::scenery() const {
    auto scenery = std::make_shared<Scenery>(scenery_);
    const Vector3d position = shown().position;
    // No simulator has a ground, so it gives way.
    scenery->ground = std::max(scenery->ground, position.z() + 0.2 * helicopterLength);
    if (!stage_.isEmpty()) {
        scenery->focus = stage_.center() + position - position.cwiseMax(stage_.min()).cwiseMin(stage_.max());
    }
    return scenery;
}

} // namespace kestrel::flight
