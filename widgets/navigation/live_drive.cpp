#include "widgets/navigation/live_drive.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/session.h"

#include <QApplication>
#include <QEvent>
#include <QWidget>

#include <algorithm>
#include <ranges>
#include <utility>

namespace kestrel::navigation {

namespace {

static_assert(khepera::period == gantry::period);
constexpr double period = khepera::period;
/// In points, which lie at least a quarter of the robot's radius apart.
constexpr std::size_t trailLength = 400;

/// Not one that comes of a window opening under the mouse.
bool isUsers(const QEvent& event) {
    constexpr std::array types{QEvent::MouseMove, QEvent::MouseButtonPress, QEvent::Wheel, QEvent::KeyPress,
                               QEvent::KeyRelease};
    return event.spontaneous() && std::ranges::contains(types, event.type());
}

bool holds(const Bounds& bounds, Point point) {
    return bounds.low.x < point.x && point.x < bounds.high.x && bounds.low.y < point.y && point.y < bounds.high.y;
}

} // namespace

LiveDrive::LiveDrive(Document& document, std::chrono::milliseconds patience) : document_(document) {
    awake_.setSingleShot(true);
    awake_.setInterval(patience);
    connect(&awake_, &QTimer::timeout, this, &LiveDrive::follow);
    QApplication::instance()->installEventFilter(this);
    connect(&timer_, &QTimer::timeout, this, &LiveDrive::tick);
    connect(&document, &Document::changed, this, &LiveDrive::follow);
    connect(&document.session(), &Session::changed, this, &LiveDrive::follow);
    connect(&document.session(), &Session::runReplaced, this, [this] { driver_.reset(); });
}

void LiveDrive::showIn(QWidget* viewer) {
    viewers_.insert(viewer);
}

bool LiveDrive::eventFilter(QObject* viewer, QEvent* event) {
    if (isUsers(*event)) {
        wake();
    } else if (event->type() == QEvent::Show && viewers_.contains(viewer)) {
        inView_.insert(viewer);
        follow();
    } else if (event->type() == QEvent::Hide && inView_.remove(viewer) && inView_.empty()) {
        timer_.stop();
    }
    return false;
}

QString LiveDrive::absence() const {
    const RunStatus& status = document_.session().status();
    if (!document_.problem().isEmpty()) {
        return document_.problem() + ".";
    }
    if (status.error) {
        return capitalized(messageOf(status.error));
    }
    return status.state == RunState::Loading ? "Loading…" : "Press Train to evolve a controller.";
}

QString LiveDrive::caption() const {
    if (!frame_) {
        return absence();
    }
    if (document_.handSetWeights()) {
        return "Weights set by hand";
    }
    const std::int64_t count = generation();
    if (count == 0) {
        return document_.session().status().step == 0 ? "A random controller. Press Train to evolve it."
                                                      : "A random controller, before the first generation";
    }
    const QString stage =
        frame_->camera ? ": " + qs(gantry::stageNames.at(std::to_underlying(frame_->camera->stage))) : "";
    return QString("The best after %1 generation%2").arg(count).arg(count == 1 ? "" : "s") + stage;
}

std::int64_t LiveDrive::generation() const {
    const auto model = document_.session().model();
    return model ? model->step : 0;
}

void LiveDrive::setOptions(const DriveOptions& options) {
    options_ = options;
    awake_.start();
    follow();
}

void LiveDrive::setSpeed(double speed) {
    speed_ = speed;
    awake_.start();
    before_.reset();
    follow();
}

void LiveDrive::restart() {
    if (driver_) {
        driver_->restart();
        takeFrame();
    }
}

void LiveDrive::follow() {
    if (inView_.empty()) {
        return;
    }
    const auto generation = document_.session().snapshot();
    const bool drivable = generation && document_.ground() && robotIn(*generation) == document_.robot();
    const auto past = document_.session().rewound() ? generation : nullptr;
    // A new driver gives every moment the same start and the same noise.
    if (std::exchange(past_, past) != past || !drivable || robot_ != document_.robot()) {
        driver_.reset();
    }
    if (drivable) {
        if (!driver_) {
            robot_ = document_.robot();
            driver_ = robot_ == RobotKind::Gantry ? makeGantryDriver() : makeKheperaDriver();
            frame_.reset();
        }
        driver_->follow(document_, generation, options_);
        network_ = driver_->network();
        const Arena& ground = document_.ground()->arena();
        const Point place = driver_->pose().position;
        const bool buried = !document_.drafting() &&
                            (!holds(ground.bounds(), place) || ground.clearance(place) < document_.robotRadius() / 2);
        if (std::exchange(start_, document_.arena().start) != document_.arena().start || buried) {
            driver_->restart();
        }
    }
    if (const RunState state = document_.session().status().state;
        state == RunState::Running || state == RunState::Following) {
        awake_.start();
    }
    pace();
    takeFrame();
}

void LiveDrive::wake() {
    awake_.start();
    pace();
}

void LiveDrive::pace() {
    // Drawing takes time from training, so at full speed there is one frame a step.
    const int interval = document_.session().atFullSpeed() ? 100 : 25;
    if (!driver_ || speed_ == 0 || inView_.empty() || !awake_.isActive()) {
        timer_.stop();
    } else if (!timer_.isActive() || timer_.interval() != interval) {
        timer_.start(interval);
        clock_.start();
    }
}

void LiveDrive::tick() {
    // After a stall it drives on from where it was.
    const double seconds = std::min(static_cast<double>(clock_.restart()) / 1000, 0.25);
    if (!driver_ || document_.arena().start != document_.saved().start) {
        return;
    }
    phase_ += speed_ * seconds / period;
    const int steps = static_cast<int>(phase_);
    phase_ -= steps;
    for (int step = 0; step < steps; ++step) {
        extendTrail(driver_->pose().position);
        if (step == steps - 1) {
            before_ = driver_->frame();
        }
        driver_->step();
    }
    steps > 0 ? takeFrame() : emit moved();
}

void LiveDrive::extendTrail(Point point) {
    const double gap = trail_.empty() ? 0 : (point - trail_.back()).length() / document_.robotRadius();
    // No robot drives so far in a step: it was put down.
    if (gap > 1) {
        trail_.clear();
    }
    if (trail_.empty() || gap > 0.25) {
        trail_.push_back(point);
    }
    if (trail_.size() > trailLength) {
        trail_.pop_front();
    }
}

void LiveDrive::takeFrame() {
    const int placings = frame_ ? frame_->placings : -1;
    frame_ = driver_ ? std::optional(driver_->frame()) : std::nullopt;
    if (!frame_ || frame_->placings != placings) {
        trail_.clear();
        before_.reset();
    }
    emit stepped();
    emit moved();
}

Frame LiveDrive::smoothFrame() const {
    Frame frame = *frame_;
    if (!before_) {
        return frame;
    }
    const auto blend = [&](const Pose& from, Pose& to) {
        const Point way = to.position - from.position;
        if (way.length() < document_.robotRadius()) {
            to = {from.position + way * phase_,
                  from.heading + std::remainder(to.heading - from.heading, 2 * std::numbers::pi) * phase_};
        }
    };
    blend(before_->pose, frame.pose);
    for (const auto& [from, to] : std::views::zip(before_->crowd, frame.crowd)) {
        blend(from, to);
    }
    if (frame.infrared) {
        for (const auto& [from, to] : std::views::zip(before_->infrared->distances, frame.infrared->distances)) {
            to = std::lerp(from, to, static_cast<float>(phase_));
        }
    }
    return frame;
}

} // namespace kestrel::navigation
