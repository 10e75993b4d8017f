#include "widgets/common/dashboard.h"

#include "widgets/common/legend.h"
#include "widgets/common/overlays.h"
#include "widgets/common/plot.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/session.h"
#include "widgets/common/theme.h"
#include "widgets/common/timeline.h"

#include <QBoxLayout>
#include <QLabel>
#include <QScrollArea>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace kestrel {

namespace {

/// Of a legend.
constexpr std::size_t mostKeys = 10;

} // namespace

Dashboard::Dashboard(Session& session, Qt::Orientation orientation, QWidget* parent)
    : QWidget(parent), session_(session), orientation_(orientation), scroll_(new QScrollArea),
      timeline_(new Timeline(session)), overlays_(new Overlays(session, this)), legend_(new Legend) {
    scroll_->setWidgetResizable(true);
    scroll_->setFrameShape(QFrame::NoFrame);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    legend_->setBackgroundRole(QPalette::Base);
    legend_->setAutoFillBackground(true);
    layout->addWidget(legend_);
    layout->addWidget(scroll_, 1);
    layout->addWidget(timeline_);

    pacer_.setSingleShot(true);
    connect(&pacer_, &QTimer::timeout, this, &Dashboard::refresh);
    connect(overlays_, &Overlays::changed, this, [this] {
        arrange();
        showOverlays();
        refresh();
    });
    connect(&session, &Session::runReplaced, this, &Dashboard::restart);
    connect(&session, &Session::changed, this, [this] {
        // Drawing takes time from training, so at full speed it is done less often.
        if (!pacer_.isActive() || !session_.atFullSpeed()) {
            pacer_.start(session_.atFullSpeed() ? 700 : 0);
        }
    });
    arrange();
}

void Dashboard::arrange() {
    const auto model = session_.runner().model();
    const Settings& settings = model ? model->settings : session_.project().settings;
    const std::vector<MetricSpec>& metrics = session_.study().metrics;
    std::vector<std::size_t> shown;
    for (std::size_t i = 0; i <= metrics.size(); ++i) {
        if (i == metrics.size() || metrics[i].applies == nullptr || metrics[i].applies(settings)) {
            shown.push_back(i);
        }
    }
    std::vector<CurveKey> keys = overlays_->keys();
    if (!keys.empty()) {
        keys.insert(keys.begin(), {overlays_->ownTitle(), seriesColor(0)});
    }
    QStringList compared;
    std::ranges::transform(keys, std::back_inserter(compared), &CurveKey::name);
    if (std::exchange(compared_, compared) != compared || !std::ranges::equal(shown, traces_, {}, {}, &Trace::metric)) {
        if (keys.size() > mostKeys + 1) {
            keys[mostKeys] = {QString("and %1 more").arg(keys.size() - mostKeys), Qt::transparent};
            keys.resize(mostKeys + 1);
        }
        legend_->setKeys(std::move(keys));
        traces_.clear();
        addPlots(shown);
        showOverlays();
        restart();
    }
}

void Dashboard::addPlots(const std::vector<std::size_t>& shown) {
    auto* page = new QWidget;
    page->setBackgroundRole(QPalette::Base);
    auto* plots =
        new QBoxLayout(orientation_ == Qt::Horizontal ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom, page);
    plots->setContentsMargins(2, 4, 2, 0);
    plots->setSpacing(0);

    const std::string& steps = session_.study().stepName;
    std::vector<MetricSpec> metrics = session_.study().metrics;
    metrics.push_back({.name = "rate", .label = "Rate", .plot = "Rate", .unit = steps + "/s", .window = rateWindow});
    struct Column {
        Plot* plot = nullptr;
        QHBoxLayout* figures = nullptr;
    };
    std::map<std::string, Column> columns;
    for (const std::size_t index : shown) {
        const MetricSpec& metric = metrics[index];
        const QString unit = metric.fraction ? "%" : qs(metric.unit);
        Column& column = columns[metric.plot];
        if (column.plot == nullptr) {
            column = {new Plot(capitalized(qs(steps)), qs(metric.plot) + (unit.isEmpty() ? "" : " (" + unit + ")")),
                      new QHBoxLayout};
            column.plot->setMinimumHeight(orientation_ == Qt::Vertical ? 10 * fontMetrics().height() : 120);
            column.plot->setLogScale(metric.logScale);
            column.plot->setLegendShown(compared_.empty());
            timeline_->attach(column.plot);
            auto* titled = new QVBoxLayout;
            titled->addLayout(column.figures);
            titled->addWidget(column.plot, 1);
            // A study lists the metric that matters most first.
            plots->addLayout(titled, columns.size() == 1 ? 3 : 2);
        }
        const int rank = column.figures->count();
        QLabel* figure = captionLabel();
        figure->setObjectName(qs(metric.name));
        figure->setAccessibleName(qs(metric.label));
        figure->setToolTip(
            metric.window == 1
                ? qs(metric.label) + ": the latest value"
                : QString("%1: the mean over the last %2 %3").arg(qs(metric.label)).arg(metric.window).arg(qs(steps)));
        figure->setAlignment(Qt::AlignCenter);
        figure->setContentsMargins(1, 3, 1, 3);
        figure->setWordWrap(true);
        figure->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        QFont bold = font();
        bold.setBold(true);
        figure->setFont(bold);
        column.figures->addWidget(figure);

        const bool alone =
            std::ranges::count(shown, metric.plot, [&](std::size_t other) { return metrics[other].plot; }) == 1;
        const bool rate = &metric == &metrics.back();
        Trace trace{index,
                    column.plot,
                    figure,
                    metric.window,
                    metric.fraction ? 100.0 : 1.0,
                    metric.fraction ? "%" : rate ? "/s" : "",
                    rate,
                    rank};
        addCurves(traces_.emplace_back(std::move(trace)), metric, alone);
    }
    scroll_->setWidget(page);
}

void Dashboard::addCurves(Trace& trace, const MetricSpec& metric, bool alone) {
    using enum CurveStyle;
    Plot& plot = *trace.plot;
    const QString label = qs(metric.label);
    if (compared_.empty()) {
        const bool both = alone && metric.window > 1;
        const QColor color = seriesColor(trace.rank);
        trace.raw = plot.addCurve(both ? "raw" : label + ", raw", color, Dots, both);
        trace.smoothed = plot.addCurve(both ? QString("last %1").arg(metric.window) : label, color, Line);
    } else if (trace.rank < 2) {
        const bool first = trace.rank == 0;
        const QString which = alone ? "" : ", " + label;
        trace.suffix += first ? "" : " (dashed)";
        trace.overlaid = plot.curveCount();
        for (const auto& [index, key] : std::views::enumerate(overlays_->keys())) {
            plot.addCurve(key.name + which + ", range", key.color, Band, false);
            plot.addCurve(key.name + which, key.color, first ? Line : Dashed, first && std::cmp_less(index, mostKeys));
        }
        trace.smoothed = plot.addCurve(compared_.front() + which, seriesColor(0), first ? Line : Dashed);
    }
}

void Dashboard::showOverlays() {
    for (const Trace& trace : traces_) {
        for (int curve = trace.overlaid.value_or(0); const Overlays::Group& group : overlays_->groups()) {
            if (const Overlays::Metric& metric = group.metrics->at(trace.metric); trace.overlaid) {
                trace.plot->setBand(curve++, trace.rank == 0 ? metric.lowest : Series(),
                                    trace.rank == 0 ? metric.highest : Series());
                trace.plot->setData(curve++, metric.mean);
            }
        }
    }
}

void Dashboard::showEvent(QShowEvent* /*event*/) {
    overlays_->refresh();
    refresh();
}

void Dashboard::restart() {
    rows_ = 0;
    seconds_ = 0;
    for (Trace& trace : traces_) {
        for (const std::optional<int> curve : {trace.raw, trace.smoothed}) {
            if (curve) {
                trace.plot->setData(*curve, {});
            }
        }
        trace.latest.reset();
        trace.mean = MovingMean(trace.window);
        showFigure(trace);
    }
}

bool Dashboard::addRows() {
    constexpr std::size_t most = 20'000;
    const std::vector<MetricRow> rows = session_.runner().metrics(rows_, most);
    rows_ += rows.size();
    for (const MetricRow& row : rows) {
        const double seconds = row.seconds - std::exchange(seconds_, row.seconds);
        for (Trace& trace : traces_) {
            const auto shown = [&](double value) { return trace.inverted ? 1 / value : trace.factor * value; };
            const double value = trace.inverted ? seconds : row.values[trace.metric];
            if (trace.raw) {
                trace.plot->append(*trace.raw, static_cast<double>(row.step), shown(value));
            }
            if (const double mean = shown(trace.mean.add(value)); std::isfinite(mean)) {
                if (trace.smoothed) {
                    trace.plot->append(*trace.smoothed, static_cast<double>(row.step), mean);
                }
                trace.latest = mean;
            }
        }
    }
    return rows.size() == most;
}

void Dashboard::showFigure(const Trace& trace) {
    std::optional<double> value = session_.rewound() ? std::nullopt : trace.latest;
    if (session_.rewound() && trace.smoothed && trace.latest) {
        const Series& curve = trace.plot->curve(*trace.smoothed).points;
        const auto step = static_cast<double>(session_.model()->step);
        if (const std::size_t near = curve.nearest(step); curve[0].x() <= step) {
            value = curve[curve[near].x() <= step ? near : near - 1].y();
        }
    }
    const double size = std::abs(value.value_or(0));
    const int decimals = size >= 10 || trace.factor > 1 ? 0 : size >= 0.1 ? 2 : 4;
    trace.figure->setText(trace.figure->accessibleName() + " " +
                          (value ? QString::number(*value, 'f', decimals) + trace.suffix : "–"));
}

void Dashboard::refresh() {
    if (!isVisible()) {
        return;
    }
    arrange();
    const RunStatus status = session_.runner().status();
    if (std::exchange(history_, status.history) != status.history) {
        restart();
    }
    const bool more = addRows();
    if (more) {
        pacer_.start(0);
    }
    for (const Trace& trace : traces_) {
        showFigure(trace);
        trace.plot->setLeastRange(static_cast<double>(status.budget), trace.factor > 1 ? trace.factor : 0);
        trace.plot->redraw();
        // What a finished run never measured, such as the position in a log without one, needs no room.
        const bool wanted =
            status.state != RunState::Finished || more ||
            std::ranges::any_of(traces_, [&](const Trace& other) { return other.plot == trace.plot && other.latest; });
        trace.plot->setVisible(wanted);
        trace.figure->setVisible(wanted && trace.smoothed);
    }
}

} // namespace kestrel
