#pragma once

#include "core/navigation/arena/free_space.h"

#include <numbers>

namespace kestrel::navigation::gantry {

constexpr double radius = 0.1;
constexpr double wheelBase = 0.2;
/// Of a wheel, in m/s.
constexpr double topSpeed = 0.15;
/// Seconds a step.
constexpr double period = 0.1;
/// The camera is a level pinhole above the robot's centre, and looks ahead.
constexpr double cameraHeight = 0.15;
/// A target is reached when the robot's rim is this near to its base.
constexpr double reachMargin = 0.05;
/// Random starts are at least this far from every target, in an arena that has the room.
constexpr double startDistance = 0.5;

enum class Stage : std::uint8_t {
    /// The whole wall on which the triangle hangs is white.
    Large,
    /// A rectangle of the triangle's size hangs at one of the targets' places.
    Small,
    /// The arena's own targets: reach a triangle, and no rectangle.
    Shapes,
};
constexpr std::array<std::string_view, 3> stageNames{"large target", "small target", "triangle against rectangle"};

/// How wide a random trial makes the rectangles.
enum class Sizes : std::uint8_t {
    /// Anywhere between the other two, so that neither width nor area is a safe guide to the shape.
    Mixed,
    Drawn,
    /// As much white as the triangle.
    EqualArea,
};

/// All that a simulation needs beside arena, trial and controller.
struct Conditions {
    /// Across the image, and up it.
    double fieldOfView = std::numbers::pi / 3;
    /// The standard deviation of a wheel's speed, as a share of it, at each step.
    double motorNoise = 0.05;
    /// The steps after which a trial is lost.
    int steps = 300;
    /// Of a target, as a share of white; drawn for each target of a random trial.
    Range brightness{0.5, 1};
    /// A random trial changes each width and height by up to this share.
    double sizeSpread = 0.25;
    Sizes sizes = Sizes::Mixed;
    bool operator==(const Conditions&) const = default;
};

/// A target as it hangs in one trial.
struct Paper {
    Shape shape = Shape::Rectangle;
    Wall base;
    double height = 0;
    /// Whether reaching it wins the trial; reaching any other loses it.
    bool goal = false;
    std::uint8_t grey = 255;
    bool operator==(const Paper&) const = default;
};

struct Trial {
    std::vector<Paper> papers{};
    /// The grey value of everything but the targets.
    std::uint8_t backdrop = 12;
    Pose start{};
    /// Of the motors' noise.
    std::uint32_t seed = 0;
    bool operator==(const Trial&) const = default;
};

/// A stage with the targets where they are drawn, in full light, from the arena's start. Without a triangle there is no
/// goal, and every stage shows the arena's own targets.
Trial trialAsDrawn(const Arena& arena, Stage stage);

/// The random trials of an arena.
class Trials {
public:
    /// Takes milliseconds. Throws InputError if the arena has no triangle, or no room for the robot.
    Trials(const Arena& arena, const Conditions& conditions);

    /// The arena to drive in; see FreeSpace.
    [[nodiscard]] const Arena& arena() const { return space_.arena(); }
    [[nodiscard]] const Conditions& conditions() const { return conditions_; }

    /// Start, heading, sizes and lighting are random, and all targets move on by `turn` places: odd turns swap a pair.
    /// Trials of one stage differ in neither the order nor the shapes of their papers.
    [[nodiscard]] Trial draw(Stage stage, std::size_t turn, Random& random) const;

private:
    FreeSpace space_;
    Conditions conditions_;
};

} // namespace kestrel::navigation::gantry
