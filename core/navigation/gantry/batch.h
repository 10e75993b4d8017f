#pragma once

#include "core/navigation/arena/lanes.h"
#include "core/navigation/gantry/controller.h"
#include "core/navigation/gantry/trial.h"

namespace kestrel::navigation::gantry {

using Reals = Lanes<float>;
using Wholes = Lanes<std::int32_t>;

enum class Outcome : std::uint8_t { Driving, Reached, Mistaken, TimedOut };

struct Segment {
    float x = 0;
    float y = 0;
    /// From its start to its end.
    float alongX = 0;
    float alongY = 0;
    /// 0 for a point.
    float inverseSquare = 0;
    /// An obstacle is a point with a radius.
    float thickness = 0;
};

/// What all trials in an arena share.
struct Room {
    Room(const Arena& arena, const Conditions& conditions);

    /// Walls and obstacles.
    std::vector<Segment> solids;
    /// The walls that can hide a target, which those around the outside cannot.
    std::vector<Segment> screens;
    std::vector<Segment> pillars;
    /// In pixels.
    float focalLength = 0;
    float motorNoise = 0;
    int steps = 0;
};

/// Up to `laneCount` trials of one stage, one in each lane. Lanes beyond them repeat the last.
struct Scenes {
    explicit Scenes(std::span<const Trial> trials);

    struct PaperLanes {
        Reals x, y, alongX, alongY, inverseSquare, height;
        /// Its grey value less the backdrop's.
        Reals contrast;
        Shape shape = Shape::Rectangle;
        bool goal = false;
    };
    std::vector<PaperLanes> papers;
    Reals backdrop{};
    Reals x{}, y{}, cosine{}, sine{};
    Wholes seed{};
    std::size_t count = 0;
};

struct Result {
    Outcome outcome = Outcome::Driving;
    /// Steps driven.
    int steps = 0;
    /// Whether a bumper was ever pressed.
    bool collided = false;
    /// The share of the way to the goal that lies behind it; 0 if it is further off than it began.
    double progress = 0;
    /// From 0 to 1. Any win is worth more than any loss.
    double score = 0;
};

/// Copies of one robot that drive the trials of a Scenes, stepped together across vector lanes. Evolution, evaluation
/// and the panels all drive these. Nothing in one lane depends on the others.
struct Batch {
    Reals x{}, y{}, cosine{}, sine{};
    /// Left and right, in m/s.
    std::array<Reals, 2> wheels{};
    /// By node. The inputs hold what the robot senses where it now stands.
    std::vector<Wholes> activations;
    Wholes noise{};
    /// An Outcome.
    Wholes outcome{};
    Wholes steps{};
    Wholes collided{};
    /// The squares of the distance to the nearest goal, now and at the start.
    Reals gap{}, firstGap{};
    /// For each paper, screen and pillar, where it lies in the camera's view.
    std::vector<std::array<Reals, 4>> view;

    /// Puts the robots down at rest.
    void start(const Controller& controller, const Room& room, const Scenes& scenes);
    /// Looks again, after the room, the scenes or the controller's fields have changed.
    void look(const Controller& controller, const Room& room, const Scenes& scenes);
    /// Takes `count` steps, or fewer if all trials end. Only the columns that the fields cover are rendered.
    void drive(const Controller& controller, const Room& room, const Scenes& scenes, int count);
    /// The whole picture in the first lane.
    [[nodiscard]] Image image(const Room& room, const Scenes& scenes) const;
    [[nodiscard]] Result result(std::size_t lane, const Room& room) const;
};

} // namespace kestrel::navigation::gantry
