#pragma once

#include "core/flight/log/flight.h"
#include "widgets/common/view_3d.h"

#include <optional>

namespace kestrel::flight {

/// Points north-east-down.
using Path = std::vector<Eigen::Vector3d>;

/// What stays the same during a flight.
struct Scenery {
    /// The helicopter's length in metres. The camera's distance and the grid go with it.
    double size = 2;
    /// How far down the ground is.
    double ground = 2;
    Path intended{};
    /// What the camera looks at. Without it, it follows the helicopter.
    std::optional<Eigen::Vector3d> focus{};
    /// How many times further off the camera is than for the helicopter alone.
    double room = 1;

    /// Metres between the ground's lines.
    [[nodiscard]] double gridSpacing() const;
};

/// One frame of a flight. Every number is finite.
struct Moment {
    /// Seconds, which turn the rotor.
    double time = 0;
    State helicopter{};
    /// Oldest first.
    Path trail{};
    std::optional<State> ghost{};
    Path ghostTrail{};
};

/// How a frame was seen.
struct Sight {
    /// From north-east-down to rightward and downward on the screen. Its rows are of unit length.
    Eigen::Matrix<double, 2, 3> toScreen = Eigen::Matrix<double, 2, 3>::Zero();
    /// In shares of the view's width and height, from its top left.
    QPointF helicopter{0.5, 0.5};
    /// The helicopter's, as a share of the view's height.
    double length = 0;
};

/// A helicopter over a ground grid, with its shadow and trail, and perhaps a ghost and an intended path.
class FlightScene : public View3D {
    Q_OBJECT

public:
    explicit FlightScene(QWidget* parent = nullptr);
    explicit FlightScene(const Orbit& home, QWidget* parent = nullptr);

    void display(std::shared_ptr<const Scenery> scenery, Moment moment);
    /// What was last displayed.
    [[nodiscard]] const Moment& moment() const { return moment_; }
    /// Of the last frame that was drawn.
    [[nodiscard]] Sight sight() const;

protected:
    void changeEvent(QEvent* event) override;

private:
    class Actors;
    void restage();

    std::shared_ptr<Actors> actors_;
    std::shared_ptr<const Scenery> scenery_;
    Moment moment_;
};

} // namespace kestrel::flight
