#include "widgets/flight/replay_panel.h"

#include "core/flight/log/attitude.h"
#include "widgets/common/theme.h"
#include "widgets/flight/flight_scene.h"
#include "widgets/flight/helicopter_shape.h"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>
#include <QSlider>
#include <QToolButton>
#include <QtMath>

#include <algorithm>
#include <cmath>

namespace kestrel::flight {

namespace {

constexpr double trailSeconds = 5;

bool drawable(const State& state) {
    return state.position.allFinite() && state.attitude.coeffs().allFinite();
}

/// A log does not tell how large its aircraft is, so that goes with the room that the flight takes.
std::shared_ptr<const Scenery> sceneryOf(const Flight& flight) {
    Eigen::AlignedBox3d room;
    bool lands = false;
    for (const RowSpan& span : flight.unbroken) {
        for (std::size_t row = span.first; row < span.last; ++row) {
            const Eigen::Vector3d& position = flight.states[row].position;
            if (room.isEmpty() || position.z() > room.max().z()) {
                lands = !covers(flight.usable, row);
            }
            room.extend(position);
        }
    }
    if (room.isEmpty()) {
        return std::make_shared<const Scenery>();
    }
    const double reach = room.diagonal().norm();
    const double size = reach > 0 ? std::clamp(reach / 4, 0.3, 3.5) : 1;
    return std::make_shared<const Scenery>(size, room.max().z() + size * (lands ? HelicopterShape::clearance : 0.6));
}

struct Shot {
    std::shared_ptr<const Scenery> scenery;
    std::optional<Moment> moment{};
    QString caption{};
};

QString describeGhost(const Moment& moment, const Channels& channels, double seconds) {
    QStringList misses;
    if (std::ranges::contains(channels.position, true)) {
        misses << QString::number((moment.ghost->position - moment.helicopter.position).norm(), 'f', 2) + " m";
    }
    const double angle = rotationVectorOf(moment.ghost->attitude.conjugate() * moment.helicopter.attitude).norm();
    misses << QString::number(qRadiansToDegrees(angle), 'f', 1) + "°";
    return QString("Ghost, predicted %1 s ago: %2 off").arg(seconds, 0, 'f', 1).arg(misses.join(", "));
}

/// A model may move along what its logs lack, where there is nothing to compare it with.
State within(const Channels& channels, State state) {
    for (int axis = 0; axis < 3; ++axis) {
        state.position[axis] = channels.position[axis] ? state.position[axis] : 0;
    }
    const Eigen::Vector3d kept(channels.tilt ? 1 : 0, channels.tilt ? 1 : 0, channels.heading ? 1 : 0);
    state.attitude = fromEuler(eulerOf(state.attitude).cwiseProduct(kept));
    return state;
}

Shot shoot(const Viewing::Focus& focus, std::shared_ptr<const Scenery> scenery) {
    const Flight& flight = *focus.flight;
    Shot shot{scenery ? std::move(scenery) : sceneryOf(flight)};
    const auto span = std::ranges::upper_bound(flight.unbroken, focus.row, {}, &RowSpan::last);
    if (span == flight.unbroken.end() || span->first > focus.row) {
        shot.caption = "The log has a gap here";
        return shot;
    }
    Moment& moment = shot.moment.emplace(focus.time(), flight.states[focus.row]);
    const std::size_t past = focus.row - span->first;
    for (std::size_t row = focus.row - std::min(past, static_cast<std::size_t>(trailSeconds / flight.period));
         row <= focus.row; ++row) {
        moment.trail.push_back(flight.states[row].position);
    }
    const std::size_t steps = std::min(past, focus.steps);
    const Forecast forecast = focus.fitted->inspection.forecast(focus.model, flight, focus.row - steps, steps);
    if (forecast.states.size() <= steps || !std::ranges::all_of(forecast.states, drawable)) {
        shot.caption = "The model has no prediction here";
        return shot;
    }
    for (const State& state : forecast.states) {
        moment.ghost = within(flight.channels, state);
        moment.ghostTrail.push_back(moment.ghost->position);
    }
    shot.caption = describeGhost(moment, flight.channels, static_cast<double>(steps) * flight.period);
    return shot;
}

} // namespace

ReplayPanel::ReplayPanel(Viewing& viewing)
    : FitPanel(viewing), play_(new QToolButton), slider_(new QSlider(Qt::Horizontal)), time_(plainLabel()),
      scene_(new FlightScene), caption_(captionLabel()) {
    play_->setObjectName("play");
    play_->setAutoRaise(true);
    slider_->setAccessibleName("Time");
    time_->setObjectName("time");
    time_->setWordWrap(false);
    time_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    time_->setMinimumWidth(fontMetrics().horizontalAdvance("000.0 s"));
    caption_->setObjectName("caption");
    controls().addWidget(play_);
    controls().addWidget(slider_, 1);
    controls().addWidget(time_);
    body().addWidget(scene_, 1);
    body().addWidget(caption_);

    ticker_.setInterval(33);
    connect(&ticker_, &QTimer::timeout, this, &ReplayPanel::advance);
    connect(play_, &QToolButton::clicked, this, [this] { setPlaying(!ticker_.isActive()); });
    connect(slider_, &QSlider::valueChanged, this, [&viewing](int row) {
        const Flight& flight = *viewing.focus().flight;
        viewing.cursor().moveTo(flight.name, row * flight.period);
    });
    setPlaying(false);
}

void ReplayPanel::setPlaying(bool playing) {
    play_->setIcon(themedIcon(playing ? "pause" : "train"));
    play_->setText(playing ? "Pause" : "Play");
    play_->setToolTip(play_->text() + " the flight");
    if (!playing) {
        ticker_.stop();
    } else if (!ticker_.isActive()) {
        if (slider_->value() == slider_->maximum()) {
            slider_->setValue(0);
        }
        sinceTick_.start();
        ticker_.start();
    }
}

void ReplayPanel::advance() {
    if (!viewing().watch().fitted()) {
        setPlaying(false);
        return;
    }
    const Flight& flight = *viewing().focus().flight;
    const double end = (static_cast<double>(flight.states.size()) - 1) * flight.period;
    const double time = viewing().cursor().time() + static_cast<double>(sinceTick_.restart()) / 1000;
    if (!slider_->isSliderDown()) {
        viewing().cursor().moveTo(flight.name, std::min(time, end));
        if (time >= end) {
            setPlaying(false);
        }
    }
}

void ReplayPanel::hideEvent(QHideEvent* event) {
    setPlaying(false);
    FitPanel::hideEvent(event);
}

void ReplayPanel::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        setPlaying(ticker_.isActive());
    }
}

void ReplayPanel::present(const Focus& focus) {
    const QSignalBlocker following(slider_);
    slider_->setRange(0, static_cast<int>(focus.flight->states.size()) - 1);
    slider_->setSingleStep(std::max(1, qRound(0.1 / focus.flight->period)));
    slider_->setPageStep(qRound(2 / focus.flight->period));
    slider_->setValue(static_cast<int>(focus.row));
    time_->setText(QString::number(focus.time(), 'f', 1) + " s");
    compute([focus, scenery = focus.flight == staged_.flight ? scenery_ : nullptr](
                const std::stop_token&) { return shoot(focus, scenery); },
            [this, focus](const Shot& shot) {
                staged_ = focus;
                scenery_ = shot.scenery;
                caption_->setText(shot.caption);
                caption_->setToolTip(QString("The grid's lines are %1 m apart").arg(scenery_->gridSpacing()));
                if (shot.moment) {
                    scene_->display(scenery_, *shot.moment);
                } else {
                    scene_->setPlaceholder("The log has no state here. Move the slider.");
                    scene_->setStage({});
                }
            });
}

} // namespace kestrel::flight
