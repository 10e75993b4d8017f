#include "widgets/flight/log_plot.h"

#include "widgets/common/legend.h"
#include "widgets/common/plot.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/flight/quantities.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>

#include <algorithm>
#include <ranges>

namespace kestrel::flight {

namespace {

CurveKey unusedKey() {
    return {"Not used", QColor(140, 146, 156), CurveStyle::Band};
}

CurveKey chosenKey() {
    return {"Chosen", seriesColor(2), CurveStyle::Band};
}

struct NamedSeries {
    QString name;
    int color = 0;
    Series points;
};

/// For the upper plot and the lower one.
using Curves = std::array<std::vector<NamedSeries>, 2>;

std::shared_ptr<Curves> curvesOf(const Flight& flight, int quantity, const Context& context) {
    auto curves = std::make_shared<Curves>();
    const Trace trace = traceOf(flight, context);
    for (int axis = 0; axis < 3; ++axis) {
        if (hasChannel(flight.channels, 3 * quantity + axis)) {
            context.throwIfStopped();
            const auto values = trace.col(3 * quantity + axis);
            curves->front().push_back(
                {quantityTexts[quantity].channels[axis], axis, {0, flight.period, {values.begin(), values.end()}}});
        }
    }
    for (int i = 0; i < 4; ++i) {
        if (flight.channels.controls[i]) {
            context.throwIfStopped();
            auto values = flight.controls | std::views::transform([i](const Controls& row) { return row[i]; });
            curves->back().push_back(
                {qs(flight.controlNames[i]), i, {0, flight.period, std::ranges::to<std::vector>(values)}});
        }
    }
    return curves;
}

} // namespace

LogPlot::LogPlot()
    : quantity_(new QComboBox), clear_(new QPushButton("Clear Spans")), legend_(new Legend), hint_(plainLabel()),
      state_(addPlot("state")), controls_(addPlot("controls")) {
    quantity_->setObjectName("quantity");
    quantity_->setAccessibleName("Channels");
    clear_->setObjectName("clearSpans");
    clear_->setToolTip("Use the whole of this flight again");
    legend_->setKeys({unusedKey(), chosenKey()});
    state_->setXLabelShown(false);
    Plot::linkX({state_, controls_});

    auto* row = new QHBoxLayout;
    row->addWidget(quantity_);
    row->addWidget(legend_, 1);
    row->addWidget(clear_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 4, 4, 4);
    layout->addLayout(row);
    layout->addWidget(state_, 1);
    layout->addWidget(controls_, 1);
    layout->addWidget(hint_);

    connect(quantity_, &QComboBox::activated, this, &LogPlot::draw);
    connect(clear_, &QPushButton::clicked, this, [this] { request({}); });
    showFlight(nullptr);
}

Plot* LogPlot::addPlot(const QString& name) {
    auto* plot = new Plot("Time (s)", "Controls (as logged)");
    plot->setObjectName(name);
    plot->setScaling(Plot::Scaling::Timeline);
    plot->setDrag(Plot::Drag::Span);
    plot->setMinimumSize(110, 70);
    connect(plot, &Plot::spanDragged, this, [this](double from, double to, Qt::KeyboardModifiers modifiers) {
        choose({from, to}, !modifiers.testFlag(Qt::ShiftModifier));
    });
    connect(plot, &Plot::clicked, this, &LogPlot::timeChosen);
    connect(plot, &Plot::cursorMoved, this, &LogPlot::timeChosen);
    return plot;
}

void LogPlot::showFlight(std::shared_ptr<const Flight> flight) {
    flight_ = std::move(flight);
    quantity_->setEnabled(flight_ != nullptr);
    hint_->setText(flight_
                       ? "Drag to choose a span to use, with Shift to leave one out, with Ctrl to pan."
                       : "A flight is plotted here once the logs are read. Health and Import show what is in the way.");
    const QVariant before = quantity_->currentData();
    quantity_->clear();
    for (int channel = 0; flight_ && channel < channelCount; ++channel) {
        if (hasChannel(flight_->channels, channel) && quantity_->findData(channel / 3) < 0) {
            quantity_->addItem(quantityTexts[channel / 3].name, channel / 3);
        }
    }
    quantity_->setCurrentIndex(std::max(0, quantity_->findData(before)));
    draw();
}

void LogPlot::setChosen(std::vector<ChosenSpan> spans) {
    chosen_ = std::move(spans);
    shade();
}

void LogPlot::setTimeCursor(std::optional<double> time) {
    state_->setTimeCursor(time);
    controls_->setTimeCursor(time);
}

void LogPlot::draw() {
    job_.cancel();
    const int quantity = quantity_->currentData().toInt();
    job_.start(
        [flight = flight_, quantity](const std::stop_token& stop) {
            return flight ? curvesOf(*flight, quantity, {stop}) : std::make_shared<Curves>();
        },
        [this, quantity](const std::shared_ptr<Curves>& curves) {
            const std::string name = flight_ ? flight_->name : "";
            const bool other = std::exchange(drawnName_, name) != name;
            state_->setLabels("Time (s)", withUnit(quantityTexts[quantity].name, quantityTexts[quantity].unit));
            for (const auto& [plot, all] : std::views::zip(std::array{state_, controls_}, *curves)) {
                plot->removeCurves();
                plot->setVisible(!all.empty());
                for (NamedSeries& curve : all) {
                    plot->setData(plot->addCurve(curve.name, seriesColor(curve.color), Plot::Style::Line),
                                  std::move(curve.points));
                }
                other ? plot->resetZoom() : plot->redraw();
            }
            shade();
        });
}

void LogPlot::shade() {
    std::vector<Plot::Span> spans;
    const auto add = [&](Range seconds, QColor color) {
        color.setAlpha(60);
        spans.push_back({seconds.low, seconds.high, color});
    };
    if (flight_) {
        for (const RowSpan& rows : complement(flight_->usable, flight_->states.size())) {
            add({static_cast<double>(rows.first) * flight_->period, static_cast<double>(rows.last) * flight_->period},
                unusedKey().color);
        }
    }
    const std::vector<Range> own = ownSpans();
    for (const Range& seconds : own) {
        add(seconds, chosenKey().color);
    }
    clear_->setEnabled(!own.empty());
    state_->setSpans(spans);
    controls_->setSpans(std::move(spans));
}

std::vector<Range> LogPlot::ownSpans() const {
    return chosen_ | std::views::filter([&](const ChosenSpan& span) { return flight_ && span.isFor(flight_->name); }) |
           std::views::transform(&ChosenSpan::seconds) | std::ranges::to<std::vector>();
}

void LogPlot::choose(Range seconds, bool keep) {
    if (!flight_) {
        return;
    }
    const double end = static_cast<double>(flight_->states.size()) * flight_->period;
    const auto tidy = [&](double time) { return std::round(std::clamp(time, 0.0, end) * 100) / 100; };
    seconds = {tidy(seconds.low), tidy(seconds.high)};
    const std::vector<Range> own = ownSpans();
    std::vector<Range> spans;
    if (keep) {
        spans = own;
        spans.push_back(seconds);
    } else {
        for (const Range& span : own.empty() ? std::vector{Range{0, tidy(end)}} : own) {
            spans.push_back({span.low, std::min(span.high, seconds.low)});
            spans.push_back({std::max(span.low, seconds.high), span.high});
        }
    }
    std::erase_if(spans, [](const Range& span) { return span.low >= span.high; });
    // No spans at all would stand for the whole flight.
    if (!spans.empty()) {
        request(spans);
    }
}

void LogPlot::request(const std::vector<Range>& spans) {
    std::vector<ChosenSpan> all = chosen_;
    std::erase_if(all, [&](const ChosenSpan& span) { return span.isFor(flight_->name); });
    for (const Range& seconds : spans) {
        all.push_back({flight_->name, seconds});
    }
    emit spansChosen(formatSpans(std::move(all)));
}

} // namespace kestrel::flight
