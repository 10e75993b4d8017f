#include "widgets/flight/prediction_panel.h"

#include "widgets/common/legend.h"
#include "widgets/common/plot.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/flight/quantities.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QGridLayout>
#include <QLabel>

#include <algorithm>
#include <ranges>
#include <set>

namespace kestrel::flight {

namespace {

/// The curves of a channel's plot.
enum Layer : std::uint8_t { Band, Logged, Predicted };

std::vector<CurveKey> layerKeys() {
    return {{"±2σ", seriesColor(1), CurveStyle::Band},
            {"Logged", seriesColor(0), CurveStyle::Line},
            {"Predicted", seriesColor(5), CurveStyle::Dashed}};
}

CurveKey testKey() {
    return {"Test", seriesColor(2), CurveStyle::Band};
}

CurveKey trainingKey() {
    return {"Training", QColor(140, 146, 156), CurveStyle::Band};
}

Series seriesOf(double start, double period, const Eigen::VectorXd& values) {
    return {start, period, {values.begin(), values.end()}};
}

/// The quantity whose size stands for the whole flight.
Quantity overviewOf(const Channels& channels) {
    return std::ranges::contains(channels.velocity, true) ? Quantity::Velocity : Quantity::Rate;
}

std::span<const RowSpan> usableIn(std::span<const Flight> part, const Flight& flight) {
    const Flight* found = findFlight(part, flight.name);
    return found != nullptr ? found->usable : std::span<const RowSpan>();
}

QString describeStart(const Viewing::Focus& focus, const Forecast& forecast) {
    const QString time = QString::number(focus.time(), 'f', 2) + " s";
    if (forecast.states.empty()) {
        return "The log has no state at " + time + ". Drag the cursor elsewhere.";
    }
    if (!forecast.mean.allFinite()) {
        return "From " + time + " the model diverges, and its prediction ends there.";
    }
    const FlightData& data = *focus.fitted->data;
    return "From " + time +
           (covers(usableIn(data.test, *focus.flight), focus.row)       ? ", which the fit never saw"
            : covers(usableIn(data.training, *focus.flight), focus.row) ? ", which the fit was trained on"
                                                                        : ", where the log is not used") +
           ". Drag the cursor to start elsewhere.";
}

} // namespace

PredictionPanel::PredictionPanel(Viewing& viewing)
    : FitPanel(viewing), legend_(new Legend), grid_(new QGridLayout), caption_(captionLabel()) {
    addControls();
    overview_ = addPlot({});
    overview_->setObjectName("overview");
    overview_->addCurve("Logged", seriesColor(0), Plot::Style::Line);
    overview_->setFixedHeight(5 * fontMetrics().height());
    overview_->setXLabelShown(false);
    for (int channel = 0; channel < channelCount; ++channel) {
        const QuantityText& text = quantityTexts[channel / 3];
        Plot* plot = plots_[channel] = addPlot(withUnit(text.channels[channel % 3], text.unit));
        plot->setObjectName(plot->accessibleName());
        for (const CurveKey& key : layerKeys()) {
            plot->addCurve(key.name, key.color, key.style);
        }
        grid_->addWidget(plot, channel / 3, channel % 3);
        connect(plot, &Plot::cursorMoved, this, [this] { held_ = true; });
        connect(plot, &Plot::cursorReleased, this, [this] {
            held_ = false;
            frame();
        });
    }
    Plot::linkX({plots_.begin(), plots_.end()});
    caption_->setObjectName("caption");
    body().addWidget(legend_);
    body().addWidget(overview_);
    body().addLayout(grid_, 1);
    body().addWidget(caption_);
}

void PredictionPanel::addControls() {
    flights_ = addChoice("Flight", 5);
    connect(flights_, &QComboBox::activated, this,
            [this] { viewing().goToFlight(flights_->currentData().toString().toStdString()); });
    addModelChoice();
    quantities_ = addChoice("Channels", 1);
    quantities_->addItem("All");
    for (const QuantityText& text : quantityTexts) {
        quantities_->addItem(text.name);
    }
    connect(quantities_, &QComboBox::activated, this, &PredictionPanel::arrange);

    auto* horizon = new QDoubleSpinBox;
    horizon->setObjectName("horizon");
    horizon->setAccessibleName("Horizon");
    horizon->setToolTip("How far ahead to predict");
    horizon->setLocale(QLocale::c());
    horizon->setDecimals(1);
    horizon->setRange(0.1, 10);
    horizon->setSingleStep(0.1);
    horizon->setSuffix(" s");
    horizon->setValue(viewing().horizon());
    connect(horizon, &QDoubleSpinBox::valueChanged, &viewing(), &Viewing::setHorizon);
    controls().addWidget(horizon);
}

Plot* PredictionPanel::addPlot(const QString& label) {
    auto* plot = new Plot("Time (s)", label);
    plot->setScaling(Plot::Scaling::Timeline);
    plot->setDrag(Plot::Drag::Cursor);
    plot->setLegendShown(false);
    plot->setMinimumSize(110, 50);
    connect(plot, &Plot::cursorMoved, this, [this](double time) {
        if (drawn_.flight != nullptr) {
            const double last = static_cast<double>(drawn_.flight->states.size()) * drawn_.flight->period;
            viewing().cursor().moveTo(drawn_.flight->name, std::clamp(time, 0.0, last));
        }
    });
    return plot;
}

void PredictionPanel::listFlights(const FlightData& flights) {
    flights_->clear();
    const auto namesIn = [](const std::vector<Flight>& part) {
        return std::set<std::string>(std::from_range, part | std::views::transform(&Flight::name));
    };
    const std::set<std::string> test = namesIn(flights.test);
    const std::set<std::string> training = namesIn(flights.training);
    std::set<std::string> listed;
    for (const auto* part : {&flights.test, &flights.training, &flights.logbook.flights}) {
        for (const Flight& flight : *part) {
            const bool trained = training.contains(flight.name);
            const char* use = test.contains(flight.name) ? (trained ? "Training and test: " : "Test: ")
                              : trained                  ? "Training: "
                                                         : "Not used: ";
            if (listed.insert(flight.name).second) {
                flights_->addItem(use + qs(flight.name), qs(flight.name));
            }
        }
    }
}

/// All quantities lie in rows; one alone has its channels above each other.
void PredictionPanel::arrange() {
    if (drawn_.flight == nullptr) {
        return;
    }
    const int only = quantities_->currentIndex() - 1;
    std::array<Plot*, 3> lowest{};
    for (int channel = 0; channel < channelCount; ++channel) {
        Plot* plot = plots_[channel];
        const bool shown = hasChannel(drawn_.flight->channels, channel) && (only < 0 || only == channel / 3);
        const int column = only < 0 ? channel % 3 : 0;
        grid_->removeWidget(plot);
        grid_->addWidget(plot, only < 0 ? channel / 3 : channel % 3, column);
        plot->setVisible(shown);
        plot->setXLabelShown(false);
        lowest[column] = shown ? plot : lowest[column];
    }
    for (Plot* plot : lowest) {
        if (plot != nullptr) {
            plot->setXLabelShown(true);
        }
    }
    frame();
}

std::shared_ptr<PredictionPanel::Traces> PredictionPanel::tracesOf(const Flight& flight, const Context& context) {
    const Trace trace = traceOf(flight, context);
    auto traces = std::make_shared<Traces>();
    for (int channel = 0; channel < channelCount; ++channel) {
        if (hasChannel(flight.channels, channel)) {
            context.throwIfStopped();
            (*traces)[channel] = seriesOf(0, flight.period, trace.col(channel));
        }
    }
    const int first = 3 * std::to_underlying(overviewOf(flight.channels));
    traces->back() = seriesOf(0, flight.period, trace.middleCols<3>(first).rowwise().norm());
    return traces;
}

void PredictionPanel::present(const Focus& focus) {
    if (listed_.lock() != focus.fitted->data) {
        listed_ = focus.fitted->data;
        listFlights(*focus.fitted->data);
    }
    flights_->setCurrentIndex(flights_->findData(qs(focus.flight->name)));
    if (focus.flight == drawn_.flight) {
        overview_->setTimeCursor(focus.time());
    }
    compute(
        [focus, fresh = focus.flight != drawn_.flight](const std::stop_token& stop) {
            return std::pair(fresh ? tracesOf(*focus.flight, {stop}) : nullptr,
                             focus.fitted->inspection.forecast(focus.model, *focus.flight, focus.row, focus.steps));
        },
        [this, focus](const std::pair<std::shared_ptr<Traces>, Forecast>& result) {
            if (focus.flight != drawn_.flight) {
                // The plots took another flight while this was computed.
                if (!result.first) {
                    present(viewing().focus());
                    return;
                }
                drawFlight(focus, *result.first);
            }
            drawForecast(focus, result.second);
        });
}

void PredictionPanel::drawFlight(const Focus& focus, Traces& traces) {
    drawn_ = focus;
    const Flight& flight = *focus.flight;
    std::vector<Plot::Span> spans;
    for (const auto& [part, key] :
         {std::pair(&focus.fitted->data->test, testKey()), {&focus.fitted->data->training, trainingKey()}}) {
        QColor color = key.color;
        color.setAlpha(45);
        for (const RowSpan& span : usableIn(*part, flight)) {
            spans.push_back({static_cast<double>(span.first) * flight.period,
                             static_cast<double>(span.last) * flight.period, color});
        }
    }
    overview_->setSpans(spans);
    overview_->setLabels("Time (s)",
                         overviewOf(flight.channels) == Quantity::Velocity ? "Speed\n(m/s)" : "Rate\n(rad/s)");
    overview_->setData(0, std::move(traces.back()));
    overview_->setTimeCursor(focus.time());
    overview_->resetZoom();
    for (int channel = 0; channel < channelCount; ++channel) {
        plots_[channel]->setData(Logged, std::move(traces[channel]));
        plots_[channel]->resetZoom();
    }
    arrange();
}

void PredictionPanel::drawForecast(const Focus& focus, const Forecast& forecast) {
    drawn_ = focus;
    const auto series = [&](const Eigen::VectorXd& values) {
        return seriesOf(focus.time(), focus.flight->period, values);
    };
    const bool banded = focus.modelName().fitted;
    for (int channel = 0; channel < channelCount; ++channel) {
        Plot& plot = *plots_[channel];
        plot.setData(Band, {});
        plot.setData(Predicted, series(forecast.mean.col(channel)));
        if (banded) {
            plot.setBand(Band, series(forecast.mean.col(channel) - 2 * forecast.deviation.col(channel)),
                         series(forecast.mean.col(channel) + 2 * forecast.deviation.col(channel)));
        }
        plot.setTimeCursor(focus.time());
    }
    const std::vector<CurveKey> layers = layerKeys();
    std::vector<CurveKey> keys{layers[Logged], layers[Predicted], testKey(), trainingKey()};
    if (banded) {
        keys.insert(keys.begin() + 2, layers[Band]);
    }
    legend_->setKeys(keys);
    caption_->setText(describeStart(focus, forecast));
    frame();
}

/// Shows the prediction with a little of what led up to it.
void PredictionPanel::frame() {
    const double start = drawn_.time();
    const double length = static_cast<double>(drawn_.steps) * drawn_.flight->period;
    for (Plot* plot : plots_) {
        if (!held_) {
            plot->setHomeRange({start - 0.3 * length, start + 1.1 * length});
        }
        const bool lost = !held_ && (start < plot->xRange().low || start > plot->xRange().high);
        lost ? plot->resetZoom() : plot->redraw();
    }
}

} // namespace kestrel::flight
