#include "core/flight/sim/test_card.h"

#include "core/flight/sim/course_builder.h"

#include <cmath>
#include <numeric>

namespace kestrel::flight {

namespace {

constexpr double firstHoverSeconds = 2;
constexpr double sweepSeconds = 9;
/// The sweeps pass the rotor's modes, which lie between 1 and 2 Hz.
constexpr double lowestHertz = 0.3, highestHertz = 4;

enum class Move : std::uint8_t { Forward, Right, Back, Left, Climb, Descend, TurnRight, TurnLeft, Slant, Arc, Hover };
constexpr int moveCount = static_cast<int>(Move::Hover) + 1;

std::vector<int> shuffled(int count, Random& random) {
    std::vector<int> order(static_cast<std::size_t>(count));
    std::ranges::iota(order, 0);
    for (std::size_t i = order.size(); i > 1; --i) {
        std::swap(order[i - 1], order[random.below(i)]);
    }
    return order;
}

void addMove(CourseBuilder& builder, Move move, Random& random) {
    const Pace pace{.speed = random.uniform(2.6, 3.1),
                    .turnRate = random.uniform(60, 72) * degree,
                    .acceleration = random.uniform(1.3, 1.8)};
    const double side = random.chance(0.5) ? 1 : -1;
    const auto level = [&](double bearing, double length) {
        const double track = builder.end().heading + bearing * degree;
        return Eigen::Vector3d(length * std::cos(track), length * std::sin(track), 0);
    };
    switch (move) {
    case Move::Forward:
    case Move::Right:
    case Move::Back:
    case Move::Left:
        builder.move(level(90 * static_cast<int>(move) + random.uniform(-25, 25), 8), 0, pace);
        break;
    case Move::Climb:
    case Move::Descend:
        builder.move({0, 0, move == Move::Climb ? -6.0 : 6.0}, 0, pace);
        break;
    case Move::TurnRight:
    case Move::TurnLeft:
        builder.move(Eigen::Vector3d::Zero(), (move == Move::TurnRight ? 240 : -240) * degree, pace);
        break;
    case Move::Slant: {
        const Eigen::Vector3d shift = level(random.uniform(0, 360), 6) + Eigen::Vector3d(0, 0, 6 * side);
        builder.move(shift, random.uniform(-90, 90) * degree, pace);
        break;
    }
    case Move::Arc:
        builder.orbit(random.uniform(3, 5), side * 150 * degree, pace);
        break;
    case Move::Hover:
        builder.hold(5);
        break;
    }
}

/// Appends `seconds` of `signal`, a function of time, on one stick.
template <class Signal>
void addInput(std::vector<Controls>& inputs, int stick, double seconds, double period, const Signal& signal) {
    for (long step = 0; step < std::lround(seconds / period); ++step) {
        inputs.emplace_back(signal(static_cast<double>(step) * period) * Controls::Unit(stick));
    }
}

/// A sweep, and then two doublets of opposite sign.
void addInputs(std::vector<Controls>& inputs, int stick, double period, Random& random) {
    const double size = Controls(0.12, 0.12, 0.12, 0.1)[stick] * (random.chance(0.5) ? 1 : -1);
    const double growth = std::log(highestHertz / lowestHertz) / sweepSeconds;
    addInput(inputs, stick, sweepSeconds, period, [&](double time) {
        // A slow input carries the helicopter far, so the sweep begins at half its size.
        const double swell = std::min(1.0, 0.5 + time / sweepSeconds);
        return size * swell * std::sin(360 * degree * lowestHertz * std::expm1(growth * time) / growth);
    });
    for (const double sign : {1, -1}) {
        const double width = random.uniform(0.2, 0.5);
        addInput(inputs, stick, 2.5, period, [&](double time) {
            const double pulses = (time - 0.7) / width;
            return pulses < 0 || pulses >= 2 ? 0 : sign * (pulses < 1 ? size : -size);
        });
    }
}

} // namespace

TestCard drawTestCard(std::size_t steps, double period, Random random) {
    CourseBuilder builder("test card", period);
    builder.hold(firstHoverSeconds);
    std::vector<Controls> inputs(builder.course().points.size(), Controls::Zero());
    while (builder.course().points.size() < steps) {
        for (const int move : shuffled(moveCount, random)) {
            addMove(builder, static_cast<Move>(move), random);
        }
    }
    while (inputs.size() < steps) {
        for (const int stick : shuffled(4, random)) {
            addInputs(inputs, stick, period, random);
        }
    }
    return {.course = builder.course(), .inputs = std::move(inputs)};
}

} // namespace kestrel::flight
