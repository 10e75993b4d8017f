#include "widgets/flight/control_traces.h"

#include "widgets/common/legend.h"
#include "widgets/common/plot.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>

#include <algorithm>
#include <ranges>

namespace kestrel::flight {

namespace {

/// One flight in all the plots.
struct Track {
    CurveKey key;
    std::array<Series, 6> series{};

    void add(double time, const Eigen::Vector3d& position, const Eigen::Vector3d& velocity) {
        for (int axis = 0; axis < 3; ++axis) {
            const double sign = axis == 2 ? -1 : 1;
            series[axis].append(time, sign * position[axis]);
            series[3 + axis].append(time, sign * velocity[axis]);
        }
    }
};

Track flownTrack(const Trained& trained, Flyer flyer, std::size_t leg, const Context& context) {
    Sortie sortie = trained.trials.sortie(flyer, trained.worlds().front(), leg, 0);
    Track track{{trained.nameOf(flyer), colorOf(flyer)}};
    const Simulator& helicopter = sortie.simulator();
    for (; !sortie.over(); sortie.step()) {
        context.throwIfStopped();
        track.add(sortie.outcome().steps * helicopter.period(), helicopter.state().position,
                  helicopter.state().velocity);
    }
    track.key.name += sortie.outcome().crashes > 0 ? " (crashed)" : "";
    return track;
}

Track intendedTrack(const Course& course) {
    Track track{{"Intended", seriesColor(2), CurveStyle::Dashed}};
    for (const auto& [step, point] : std::views::enumerate(course.points)) {
        track.add(static_cast<double>(step) * course.period, point.position, point.velocity);
    }
    return track;
}

/// Its longest usable stretch, from where that begins.
Track loggedTrack(const Flight& flight) {
    Track track{{"Logged flight", colorOf(Flyer::Pilot)}};
    const RowSpan span = flight.usable.empty() ? RowSpan() : std::ranges::max(flight.usable, {}, &RowSpan::size);
    for (std::size_t row = span.first; row < span.last; ++row) {
        const State& state = flight.states[row];
        track.add(static_cast<double>(row - span.first) * flight.period,
                  state.position - flight.states[span.first].position, state.velocity);
    }
    return track;
}

} // namespace

struct TracesPanel::Drawing {
    /// Later ones lie on top, and the policy's is the last.
    std::vector<Track> tracks{};
    std::shared_ptr<const FlightData> logs{};
    std::int64_t iteration = 0;
};

TracesPanel::TracesPanel(PolicyWatch& watch)
    : ControlPanel(watch, 1000), course_(makeChoice("Course")), log_(makeChoice("Logged flight")), legend_(new Legend),
      caption_(plainLabel()) {
    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(4, 3, 4, 3);
    bar->setSpacing(4);
    for (QComboBox* choice : {course_, log_}) {
        bar->addWidget(choice);
        connect(choice, &QComboBox::activated, this, [this] {
            std::ranges::for_each(plots_, &Plot::resetZoom);
            present();
        });
    }
    body().addLayout(bar);
    body().addWidget(legend_);
    constexpr std::array axes{"North", "East", "Up"};
    for (std::size_t i = 0; i < plots_.size(); ++i) {
        const QString label = QString(axes.at(i % 3)) + (i < 3 ? " (m)" : " (m/s)");
        const bool last = i + 1 == plots_.size();
        Plot* plot = plots_[i] = new Plot("Time (s)", label);
        plot->setObjectName(label);
        plot->setScaling(Plot::Scaling::Timeline);
        plot->setLegendShown(false);
        plot->setXLabelShown(last);
        plot->setMinimumHeight(last ? 70 : 45);
        body().addWidget(plot, last ? 7 : 5);
    }
    Plot::linkX({plots_.begin(), plots_.end()});
    caption_->setObjectName("caption");
    caption_->setContentsMargins(6, 3, 6, 3);
    body().addWidget(caption_);
}

void TracesPanel::present() {
    offer(*course_, trained()->courseNames());
    compute(
        [trained = trained(), logs = logs_, leg = static_cast<std::size_t>(course_->currentIndex()),
         log = static_cast<std::size_t>(std::max(0, log_->currentIndex()))](const std::stop_token& stop) {
            Drawing drawing{.iteration = trained->model->step};
            if (!trained->trials.hasSimulator()) {
                drawing.logs = logs ? logs : dataOf(*trained->model, {stop});
                const std::vector<Flight>& flights = drawing.logs->logbook.flights;
                drawing.tracks.push_back(loggedTrack(flights[log < flights.size() ? log : 0]));
            }
            if (const Course& course = trained->trials.courses()[leg]; course.points.size() > 1) {
                drawing.tracks.push_back(intendedTrack(course));
            }
            for (const Flyer flyer : trained->flyers() | std::views::reverse) {
                drawing.tracks.push_back(flownTrack(*trained, flyer, leg, {stop}));
            }
            return drawing;
        },
        [this](const Drawing& drawing) { draw(drawing); });
}

void TracesPanel::draw(const Drawing& drawing) {
    logs_ = drawing.logs;
    QStringList logs;
    for (const Flight& flight : logs_ ? std::span(logs_->logbook.flights) : std::span<const Flight>()) {
        logs << qs(flight.name);
    }
    offer(*log_, logs);
    std::vector<CurveKey> keys;
    for (const Track& track : drawing.tracks | std::views::reverse) {
        keys.push_back(track.key);
    }
    legend_->setKeys(keys);
    // A log may last far longer than the task.
    const Series& own = drawing.tracks.back().series.front();
    const Extent home = logs_ ? Extent{0, std::max(10.0, own[own.size() - 1].x())} : Extent();
    for (std::size_t i = 0; i < plots_.size(); ++i) {
        Plot& plot = *plots_[i];
        plot.removeCurves();
        for (const Track& track : drawing.tracks) {
            plot.setData(plot.addCurve(track.key.name, track.key.color, track.key.style), track.series[i]);
        }
        plot.setHomeRange(home);
        plot.redraw();
    }
    caption_->setText(QString(logs_ ? "Iteration %1, simulated in the model, beside a real flight from the logs, which "
                                      "had its own task and gusts."
                                    : "Iteration %1. All are simulated, in the same gusts.")
                          .arg(drawing.iteration));
}

} // namespace kestrel::flight
