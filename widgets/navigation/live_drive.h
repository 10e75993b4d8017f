#pragma once

#include "widgets/navigation/driver.h"

#include <QElapsedTimer>
#include <QSet>
#include <QTimer>

#include <deque>

namespace kestrel::navigation {

/// The champion of the moment in view, driving in real time in the arena as it is being edited. It rests while no panel
/// shows it, and when neither the user nor training has done anything for a while.
class LiveDrive : public QObject {
    Q_OBJECT

public:
    explicit LiveDrive(Document& document, std::chrono::milliseconds patience = std::chrono::seconds(10));

    [[nodiscard]] Document& document() const { return document_; }
    /// It drives while any such widget is in view.
    void showIn(QWidget* viewer);

    /// None while there is no robot to show, and `absence` then says what to do.
    [[nodiscard]] const std::optional<Frame>& frame() const { return frame_; }
    [[nodiscard]] QString absence() const;
    /// The frame, with places as they are at this moment between two steps. Needs a frame.
    [[nodiscard]] Frame smoothFrame() const;
    [[nodiscard]] const Network& network() const { return network_; }
    /// Oldest first, up to the step before the frame.
    [[nodiscard]] const std::deque<Point>& trail() const { return trail_; }
    /// How many generations made the champion.
    [[nodiscard]] std::int64_t generation() const;
    /// Whose driving this is.
    [[nodiscard]] QString caption() const;

    [[nodiscard]] const DriveOptions& options() const { return options_; }
    void setOptions(const DriveOptions& options);
    /// As a multiple of real time; 0 holds the robots still.
    void setSpeed(double speed);
    void restart();
    /// Whether it would drive on if the user moved the mouse.
    [[nodiscard]] bool resting() const { return driver_ && speed_ > 0 && !awake_.isActive(); }

signals:
    /// There is another frame.
    void stepped();
    /// `smoothFrame` has moved on.
    void moved();

protected:
    bool eventFilter(QObject* viewer, QEvent* event) override;

private:
    void follow();
    void wake();
    void pace();
    void tick();
    void extendTrail(Point point);
    void takeFrame();

    Document& document_;
    QSet<QObject*> viewers_;
    QSet<QObject*> inView_;
    DriveOptions options_;
    double speed_ = 1;
    std::unique_ptr<Driver> driver_;
    RobotKind robot_ = RobotKind::Khepera;
    Pose start_;
    /// The generation that was rewound to, or null.
    std::shared_ptr<const Snapshot> past_;

    std::optional<Frame> frame_;
    std::optional<Frame> before_;
    Network network_;
    std::deque<Point> trail_;
    /// How far time has got from `before_` to `frame_`, from 0 to 1.
    double phase_ = 0;
    QTimer timer_;
    /// Runs from the last sign of life.
    QTimer awake_;
    QElapsedTimer clock_;
};

} // namespace kestrel::navigation
