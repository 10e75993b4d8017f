#include "widgets/flight/fit_watch.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/session.h"
#include "widgets/flight/freeing.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kestrel::flight {

const Flight* findFlight(std::span<const Flight> flights, const std::string& name) {
    const auto found = std::ranges::find(flights, name, &Flight::name);
    return found != flights.end() ? &*found : nullptr;
}

const Flight& Fitted::flight(const std::string& name) const {
    const Flight* found = findFlight(data->logbook.flights, name);
    if (found == nullptr && !data->test.empty()) {
        found = findFlight(data->logbook.flights, data->test.front().name);
    }
    return found != nullptr ? *found : data->logbook.flights.front();
}

std::size_t Fitted::rowAt(const Flight& flight, double seconds) {
    const double last = std::max(0.0, static_cast<double>(flight.states.size()) - 1);
    return static_cast<std::size_t>(std::clamp(std::round(seconds / flight.period), 0.0, last));
}

FitWatch::FitWatch(Session& session) : session_(session) {
    pacer_.setSingleShot(true);
    connect(&pacer_, &QTimer::timeout, this, &FitWatch::refresh);
    connect(&job_, &Job::failed, this, [this](const QString& message) {
        reading_ = false;
        unreadable_ = true;
        fitted_.reset();
        explain(message);
    });
    connect(&session, &Session::changed, this, &FitWatch::refresh);
    connect(&session, &Session::runReplaced, this, [this] {
        job_.cancel();
        pacer_.stop();
        asked_.reset();
        fitted_.reset();
        settled_ = reading_ = unreadable_ = false;
        emit changed();
    });
}

void FitWatch::setLooking(const QObject* panel, bool looking) {
    if (looking) {
        lookers_ << panel;
        refresh();
    } else {
        lookers_.remove(panel);
    }
}

void FitWatch::explain(const QString& absence) {
    if (std::exchange(absence_, absence) != absence) {
        emit changed();
    }
}

void FitWatch::refresh() {
    if (lookers_.empty() || reading_ || unreadable_) {
        return;
    }
    const RunStatus status = session_.runner().status();
    const bool resting = session_.resting();
    if (const auto model = session_.model()) {
        if (asked_ != std::pair(model->step, resting) && (resting || !pacer_.isActive())) {
            read(model, resting);
        }
    } else if (status.error) {
        explain(messageOf(status.error));
    } else {
        explain(resting ? "Press Train to fit models to the logs." : "Fitting models to the logs…");
    }
}

void FitWatch::read(const std::shared_ptr<const Model>& model, bool resting) {
    asked_ = {model->step, resting};
    if (fitted_ && fitted_->step == model->step) {
        settled_ = resting;
        emit changed();
        return;
    }
    reading_ = true;
    pacer_.start(session_.atFullSpeed() && !resting ? 1000 : 100);
    explain("Reading the flights…");
    job_.start(
        [model, data = fitted_ ? fitted_->data : nullptr](const std::stop_token& stop) {
            return std::make_shared<const Fitted>(Inspection(*model),
                                                  data ? data : freedInBackground(dataOf(*model, {stop})), model->step);
        },
        [this, resting](const std::shared_ptr<const Fitted>& fitted) {
            fitted_ = fitted;
            settled_ = resting;
            reading_ = false;
            emit changed();
            refresh();
        });
}

} // namespace kestrel::flight
