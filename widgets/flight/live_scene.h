#pragma once

#include "widgets/flight/flight_scene.h"

#include <QTimer>

namespace kestrel::flight {

/// A flight that the user can disturb: a drag from the helicopter, a drag with Shift or an arrow key gives a gust in
/// that direction, as it is seen. Other drags move the camera.
class LiveScene : public FlightScene {
    Q_OBJECT

public:
    LiveScene();

    /// In m/s, of a gust whose strength the user does not choose.
    static constexpr double usualGust = 2;

    /// Emits `gusted`, and shows an arrow for a moment.
    void blow(const Eigen::Vector3d& velocity);
    /// Where the helicopter was last drawn.
    [[nodiscard]] QPointF helicopterPixel() const;

signals:
    /// In m/s, north-east-down.
    void gusted(const Eigen::Vector3d& velocity);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] bool grabs(const QMouseEvent& event) const;
    [[nodiscard]] Eigen::Vector3d gustAlong(QPointF pixels) const;

    /// Where the drag of a gust began.
    std::optional<QPointF> grabbed_;
    /// That of the drag, or the last one while `fading_` runs.
    Eigen::Vector3d gust_ = Eigen::Vector3d::Zero();
    QTimer fading_;
};

} // namespace kestrel::flight
