#include "widgets/flight/horizon_panel.h"

#include "widgets/common/legend.h"
#include "widgets/common/plot.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/flight/quantities.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLabel>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace kestrel::flight {

namespace {

/// What has no coefficients is grey, and the best model is bold.
std::vector<CurveKey> keysOf(const Inspection& inspection) {
    std::vector<CurveKey> keys;
    int fitted = 0;
    int unfitted = 0;
    for (const ModelName& model : inspection.models()) {
        const bool best = keys.size() == inspection.best();
        const bool dashed = model.fitted ? fitted >= seriesColorCount : unfitted++ % 2 == 0;
        keys.push_back({capitalized(qs(model.label)) + (best ? " (best)" : ""),
                        model.fitted ? seriesColor(fitted++) : QColor(140, 146, 156),
                        best     ? CurveStyle::Bold
                        : dashed ? CurveStyle::Dashed
                                 : CurveStyle::Line});
    }
    return keys;
}

std::ptrdiff_t finiteCount(const HorizonErrors& errors) {
    return std::ranges::count_if(errors.meanSquared | std::views::join,
                                 [](double error) { return std::isfinite(error); });
}

} // namespace

HorizonPanel::HorizonPanel(Viewing& viewing)
    : FitPanel(viewing), scale_(addChoice("Scale", 1)), legend_(new Legend), grid_(new QGridLayout),
      caption_(captionLabel()) {
    setCostly();
    scale_->addItems({"Mean squared error", "Mean squared error, as a multiple of the best model's"});
    const auto drawAfresh = [this] {
        draw();
        std::ranges::for_each(plots_, &Plot::resetZoom);
    };
    connect(scale_, &QComboBox::activated, this, drawAfresh);
    connect(legend_, &Legend::switched, this, drawAfresh);
    legend_->setSwitchable();
    for (int i = 0; std::cmp_less(i, plots_.size()); ++i) {
        Plot* plot = plots_[i] = new Plot({}, {});
        plot->setObjectName(quantityTexts[i].name);
        plot->setLegendShown(false);
        plot->setLogScale(true);
        grid_->addWidget(plot, i / 2, i % 2);
    }
    caption_->setObjectName("caption");
    body().addWidget(legend_);
    body().addLayout(grid_, 1);
    body().addWidget(caption_);
}

void HorizonPanel::present(const Focus& focus) {
    compute(
        [fitted = focus.fitted](const std::stop_token& stop) {
            const Inspection& inspection = fitted->inspection;
            std::vector<HorizonErrors> errors;
            errors.reserve(inspection.models().size());
            for (std::size_t model = 0; model < inspection.models().size(); ++model) {
                errors.push_back(inspection.errors(model, fitted->data->test, inspection.reach(), false, {stop}));
            }
            return errors;
        },
        [this, fitted = focus.fitted](const std::vector<HorizonErrors>& errors) {
            fitted_ = fitted;
            errors_ = errors;
            draw();
        });
}

void HorizonPanel::draw() {
    if (!fitted_) {
        return;
    }
    const Inspection& inspection = fitted_->inspection;
    const std::vector<CurveKey> keys = keysOf(inspection);
    const bool relative = scale_->currentIndex() == 1;
    legend_->setKeys(keys);
    for (std::size_t quantity = 0; quantity < quantityCount; ++quantity) {
        Plot& plot = *plots_[quantity];
        const QuantityText& text = quantityTexts[quantity];
        const std::vector<double>& best = errors_[inspection.best()].meanSquared[quantity];
        plot.setVisible(std::ranges::any_of(best, [](double error) { return std::isfinite(error); }));
        plot.setLabels("Horizon (s)", withUnit(QString(text.name) + " error", relative ? "× best" : text.squaredUnit));
        plot.setLeastRange(inspection.period(), 0);
        // The first few steps would take most of a logarithmic axis.
        plot.setFitStart(inspection.period() * static_cast<double>(inspection.reach()) / 8);
        plot.removeCurves();
        for (std::size_t model = 0; model < keys.size(); ++model) {
            if (!legend_->isOn(model)) {
                continue;
            }
            std::vector<double> errors = errors_[model].meanSquared[quantity];
            if (relative) {
                std::ranges::transform(errors, best, errors.begin(), std::divides());
            }
            plot.setData(plot.addCurve(keys[model].name, keys[model].color, keys[model].style),
                         {inspection.period(), inspection.period(), std::move(errors)});
        }
        plot.redraw();
    }
    closeGaps();
    const FlightData& flights = *fitted_->data;
    QStringList diverged;
    for (const auto& [model, errors] : std::views::zip(inspection.models(), errors_)) {
        // Holding the state, the first model, has an error wherever the logs allow one.
        if (finiteCount(errors) < finiteCount(errors_.front())) {
            diverged << qs(model.label);
        }
    }
    caption_->setText(QString("%1 %2test flight%3, step %4. %5")
                          .arg(flights.test.size())
                          .arg(flights.simulated ? "simulated " : "", flights.test.size() == 1 ? "" : "s")
                          .arg(fitted_->step)
                          .arg(diverged.empty() ? "Click a name to hide it."
                                                : "Diverged where the curve ends: " + diverged.join("; ")));
}

/// An odd one out takes the whole of the last row.
void HorizonPanel::closeGaps() {
    std::vector<Plot*> shown(plots_.begin(), plots_.end());
    std::erase_if(shown, std::mem_fn(&Plot::isHidden));
    for (int i = 0; std::cmp_less(i, shown.size()); ++i) {
        grid_->removeWidget(shown[i]);
        grid_->addWidget(shown[i], i / 2, i % 2, 1, shown[i] == shown.back() ? 2 - i % 2 : 1);
    }
}

} // namespace kestrel::flight
