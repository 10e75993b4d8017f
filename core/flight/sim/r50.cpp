#include "core/flight/sim/r50.h"

#include "core/flight/log/attitude.h"

#include <cmath>
#include <numbers>

namespace kestrel::flight::r50 {

namespace {

// The derivatives are in feet, seconds and radians, as published.
constexpr double foot = 0.3048;
constexpr double xU = -0.05046, yV = -0.1539;
constexpr double zA = -9.748, zB = -131.2, zW = -0.6141, zR = 0.9303, zCol = -45.84;
constexpr double lU = -0.1437, lV = 0.1432, lB = 166.1;
constexpr double mU = -0.05611, mV = -0.0585, mA = 82.57;
constexpr double nV = 0.03013, nP = -3.525, nW = 0.08568, nR = -4.129, nRfb = -33.07, nPed = 33.07, nCol = -3.329;
constexpr double rotorTime = 0.04631, aB = -0.1892, aC = 0.6439, aLat = 0.03127, aLon = -0.1004;
constexpr double bA = 0.3681, bD = 0.7103, bLat = 0.1398, bLon = 0.0138;
constexpr double barTime = 0.3415, cLon = -0.2587, dLat = 0.2731;
constexpr double kR = 2.163, kRfb = -8.258;

// Standard deviations, as of a good estimate from differential GPS and an inertial unit.
constexpr double positionNoise = 0.02;
constexpr double velocityNoise = 0.02;
constexpr double attitudeNoise = 0.2 * std::numbers::pi / 180;
constexpr double rateNoise = 0.01;

constexpr double crashSpeed = 20;
constexpr double crashTiltCosine = 0.5;

double bankAgainst(double push) {
    return std::asin(push / gravity);
}

} // namespace

Trim trim() {
    return {.controls = {0.04, -0.06, 0.08, 0.2}, .roll = bankAgainst(tailPush)};
}

Motion hovering(double push) {
    Motion motion = Motion::Zero();
    motion.segment<4>(attitude) = fromEuler({bankAgainst(push), 0, 0}).coeffs();
    return motion;
}

Motion rateOfChange(const Motion& motion, const Controls& sticks, const Gust& gust, double push) {
    const Eigen::Quaterniond pose(motion.segment<4>(attitude));
    const Eigen::Matrix3d bodyToWorld = pose.normalized().toRotationMatrix();
    const Eigen::Vector3d feetPerSecond = bodyToWorld.transpose() * motion.segment<3>(velocity) / foot;
    const double u = feetPerSecond.x(), v = feetPerSecond.y(), w = feetPerSecond.z();
    const double p = motion[rates], q = motion[rates + 1], r = motion[rates + 2];
    const double a = motion[flapping], b = motion[flapping + 1], c = motion[bar], d = motion[bar + 1];
    const double lat = sticks[0], lon = sticks[1], ped = sticks[2], col = sticks[3];

    // Flapping tilts the thrust, which near hover gives the published Xa = -g and Yb = g.
    const double thrust =
        std::sqrt(gravity * gravity - push * push) - foot * (zA * a + zB * b + zW * w + zR * r + zCol * col);
    const Eigen::Vector3d force(foot * xU * u - thrust * a, foot * yV * v + thrust * b - push, -thrust);
    const Eigen::Vector3d torque(lU * u + lV * v + lB * b, mU * u + mV * v + mA * a,
                                 nV * v + nP * p + nW * w + nR * r + nRfb * motion[gyro] + nPed * ped + nCol * col);

    Motion change;
    change.segment<3>(position) = motion.segment<3>(velocity);
    change.segment<4>(attitude) = (pose * Eigen::Quaterniond(0, p, q, r)).coeffs() / 2;
    change.segment<3>(velocity) = bodyToWorld * (force + gust.head<3>()) + Eigen::Vector3d(0, 0, gravity);
    change.segment<3>(rates) = torque + gust.tail<3>();
    change[flapping] = -q + (-a + aB * b + aC * c + aLat * lat + aLon * lon) / rotorTime;
    change[flapping + 1] = -p + (-b + bA * a + bD * d + bLat * lat + bLon * lon) / rotorTime;
    change[bar] = -q + (-c + cLon * lon) / barTime;
    change[bar + 1] = -p + (-d + dLat * lat) / barTime;
    change[gyro] = kR * r + kRfb * motion[gyro];
    return change;
}

Helicopter::Helicopter(double gustScale, double sensorScale, Random noise)
    : gusts_(r50::period, gustScale, Random(noise.bits(), "gusts")), sensorScale_(sensorScale),
      sensorNoise_(noise.bits(), "sensors") {
    sense();
}

void Helicopter::step(const Controls& controls) {
    crashed_ = crashed_ || controls.hasNaN();
    if (crashed_) {
        return;
    }
    const Controls sticks = controls.cwiseMax(-1).cwiseMin(1) - trim_;
    const Gust& gust = gusts_.next();
    // The fastest mode turns 0.4 radians in a step, which one Runge-Kutta step follows to a part in ten thousand.
    constexpr double h = r50::period;
    const Motion k1 = rateOfChange(motion_, sticks, gust);
    const Motion k2 = rateOfChange(motion_ + h / 2 * k1, sticks, gust);
    const Motion k3 = rateOfChange(motion_ + h / 2 * k2, sticks, gust);
    const Motion k4 = rateOfChange(motion_ + h * k3, sticks, gust);
    motion_ += h / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
    motion_.segment<4>(attitude).normalize();
    sense();
    const double tiltCosine = (state_.attitude * Eigen::Vector3d::UnitZ()).z();
    crashed_ = !(tiltCosine > crashTiltCosine && state_.velocity.norm() < crashSpeed);
}

void Helicopter::push(const Eigen::Vector3d& change) {
    if (!crashed_) {
        motion_.segment<3>(velocity) += change;
        state_.velocity += change;
    }
}

void Helicopter::sense() {
    const auto noise = [&](double deviation) {
        Eigen::Vector3d drawn;
        for (double& part : drawn) {
            part = sensorScale_ * deviation * sensorNoise_.normal();
        }
        return drawn;
    };
    state_ = {.position = motion_.segment<3>(position),
              .attitude = Eigen::Quaterniond(motion_.segment<4>(attitude)),
              .velocity = motion_.segment<3>(velocity),
              .rates = motion_.segment<3>(rates)};
    measured_ = {.position = state_.position + noise(positionNoise),
                 .attitude = state_.attitude * fromRotationVector(noise(attitudeNoise)),
                 .velocity = state_.velocity + noise(velocityNoise),
                 .rates = state_.rates + noise(rateNoise)};
}

} // namespace kestrel::flight::r50
