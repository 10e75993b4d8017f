#include "widgets/flight/live_panel.h"

#include "widgets/common/legend.h"
#include "widgets/common/session.h"
#include "widgets/common/theme.h"
#include "widgets/flight/live_flight.h"
#include "widgets/flight/live_scene.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QEvent>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

#include <algorithm>
#include <cmath>
#include <utility>

namespace kestrel::flight {

namespace {

/// How long a policy is flown unasked.
constexpr double showSeconds = 10;

QString alertOf(const LiveFlight& flight) {
    if (flight.outcome().crashes > 0) {
        return "Crashed. Starting again…";
    }
    if (flight.over() && flight.outcome().completed == 0) {
        return "Out of time. Starting again…";
    }
    return flight.outside() ? "Outside what the logs covered" : "";
}

} // namespace

LivePanel::LivePanel(PolicyWatch& watch)
    : ControlPanel(watch, 250), play_(new QToolButton), course_(makeChoice("Course")), flyer_(makeChoice("Who flies")),
      world_(makeChoice("Where")), scene_(new LiveScene), reading_(captionLabel()), alert_(plainLabel()) {
    play_->setObjectName("play");
    play_->setAutoRaise(true);
    auto* gust = new QPushButton("&Gust");
    gust->setObjectName("gust");
    gust->setToolTip(QString("A level gust of %1 m/s, from another side each time (Alt+G)").arg(LiveScene::usualGust));
    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(4, 3, 4, 3);
    bar->setSpacing(4);
    bar->addWidget(play_);
    for (QComboBox* choice : {course_, flyer_, world_}) {
        bar->addWidget(choice, choice == course_ ? 4 : 5);
        connect(choice, &QComboBox::activated, this, [this] {
            listChoices();
            takeOff(flight_ ? flight_->leg() : 0);
            attend();
        });
    }
    bar->addWidget(gust);

    alert_->setObjectName("alert");
    alert_->setWordWrap(false);
    alert_->setStyleSheet("background: #E69F00; color: black; border-radius: 4px; padding: 4px 10px");
    alert_->hide();
    QLabel* hint = captionLabel();
    hint->setText("Drag the helicopter to give it a gust, or the ground to look around.");
    hint->setForegroundRole(QPalette::PlaceholderText);
    auto* overlay = new QVBoxLayout(scene_);
    overlay->addWidget(alert_, 0, Qt::AlignHCenter | Qt::AlignTop);
    alert_->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    overlay->setSizeConstraint(QLayout::SetNoConstraint);
    auto* legend = new Legend;
    legend->setKeys({{"Trail", seriesColor(0), CurveStyle::Bold}, {"Intended", seriesColor(2)}});
    reading_->setObjectName("reading");
    body().addLayout(bar);
    body().addWidget(scene_, 1);
    body().addWidget(legend);
    body().addWidget(reading_);
    body().addWidget(hint);

    connect(&ticker_, &QTimer::timeout, this, &LivePanel::advance);
    connect(play_, &QToolButton::clicked, this, [this] { playing_ ? setPlaying(false) : attend(); });
    connect(gust, &QPushButton::clicked, this, [this] {
        // The golden angle, which never repeats a side.
        const double bearing = 2.39996 * ++gusts_;
        scene_->blow(LiveScene::usualGust * Eigen::Vector3d(std::cos(bearing), std::sin(bearing), 0));
    });
    connect(scene_, &LiveScene::gusted, this, [this](const Eigen::Vector3d& velocity) {
        if (flight_) {
            flight_->push(velocity);
            attend();
        }
    });
    setPlaying(true);
}

LivePanel::~LivePanel() = default;

Flyer LivePanel::flyer() const {
    return trained()->flyers().at(flyer_->currentIndex());
}

void LivePanel::listChoices() {
    const QStringList courses = trained()->courseNames();
    offer(*course_, courses.size() > 1 ? QStringList{"Each in turn"} + courses : courses);
    QStringList names;
    for (const Flyer each : trained()->flyers()) {
        names << trained()->nameOf(each);
    }
    offer(*flyer_, names);
    names.clear();
    for (const World each : trained()->worlds()) {
        names << "In " + Trained::nameOf(each);
    }
    offer(*world_, names);
    // A pilot flies only the simulator.
    world_->setEnabled(flyer() != Flyer::Pilot);
    if (flyer() == Flyer::Pilot) {
        world_->setCurrentIndex(0);
    }
}

void LivePanel::present() {
    const bool travelled = std::exchange(rewound_, session().rewound()) || rewound_;
    if (flight_ && travelled) {
        // Every moment gets the same start and the same gusts.
        flights_ = 0;
        takeOff(flight_->leg());
    } else if (flight_) {
        flight_->adopt(*trained());
    } else {
        listChoices();
        takeOff(0);
        setPlaying(playing_);
    }
    secondsSinceNews_ = 0;
    if (interest_ == Interest::Dozing) {
        interest_ = Interest::None;
        setPlaying(true);
    }
    showBody();
    display();
}

void LivePanel::forget() {
    ticker_.stop();
    flight_.reset();
}

void LivePanel::takeOff(std::size_t leg) {
    const auto chosen = static_cast<std::size_t>(course_->currentIndex());
    flight_ =
        std::make_unique<LiveFlight>(trained(), flyer(), trained()->worlds().at(world_->currentIndex()),
                                     chosen > 0 ? chosen - 1 : leg % trained()->trials.courses().size(), flights_);
}

void LivePanel::setPlaying(bool playing) {
    playing_ = playing;
    play_->setText(playing ? "Hold" : "Fly on");
    play_->setToolTip(playing ? "Hold the flight; training carries on" : "Fly on");
    play_->setIcon(themedIcon(playing ? "pause" : "train"));
    if (!playing || !flight_ || !isVisible()) {
        ticker_.stop();
    } else if (!ticker_.isActive()) {
        ticker_.start(0);
        sinceTick_.start();
    }
}

void LivePanel::attend() {
    interest_ = Interest::Attended;
    setPlaying(true);
}

void LivePanel::advance() {
    // Drawing takes time from training, so at full speed there are fewer frames.
    ticker_.setInterval(session().atFullSpeed() ? 66 : 33);
    const double seconds = std::min(0.25, static_cast<double>(sinceTick_.restart()) / 1000);
    flight_->advance(seconds);
    secondsSinceNews_ += seconds;
    if (flight_->spent()) {
        const std::size_t flown = flight_->leg();
        ++flights_;
        takeOff(flown + 1);
        interest_ = flight_->leg() > flown ? interest_ : Interest::None;
    }
    if (interest_ == Interest::None && secondsSinceNews_ > showSeconds) {
        interest_ = Interest::Dozing;
        setPlaying(false);
    }
    display();
}

void LivePanel::display() {
    scene_->display(flight_->scenery(), flight_->moment());
    const Outcome& outcome = flight_->outcome();
    QString text = QString("%1: %2 m off, %3 m RMS in %4 s")
                       .arg(trained()->courseNames().at(static_cast<qsizetype>(flight_->leg())))
                       .arg(flight_->error(), 0, 'f', 2)
                       .arg(outcome.steps > 0 ? outcome.rmsDistance() : 0, 0, 'f', 2)
                       .arg(scene_->moment().time, 0, 'f', 0);
    if (flyer() == Flyer::Policy) {
        text += QString(". Policy of iteration %1").arg(flight_->iteration());
    }
    reading_->setText(text);
    alert_->setText(alertOf(*flight_));
    alert_->setVisible(!alert_->text().isEmpty());
}

void LivePanel::showEvent(QShowEvent* event) {
    ControlPanel::showEvent(event);
    setPlaying(playing_);
}

void LivePanel::hideEvent(QHideEvent* event) {
    ticker_.stop();
    ControlPanel::hideEvent(event);
}

void LivePanel::changeEvent(QEvent* event) {
    ControlPanel::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) {
        play_->setIcon(themedIcon(playing_ ? "pause" : "train"));
    }
}

} // namespace kestrel::flight
