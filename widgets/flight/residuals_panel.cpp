#include "widgets/flight/residuals_panel.h"

#include "widgets/common/legend.h"
#include "widgets/common/plot.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/flight/quantities.h"

#include <QComboBox>
#include <QGridLayout>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kestrel::flight {

namespace {

enum Layer : std::uint8_t { Measured, Modelled };

/// As a density of all the values, of which the farthest half a percent may lie outside it.
Series histogramOf(std::vector<float> values, double deviation) {
    constexpr int bins = 41;
    std::erase_if(values, [](float value) { return !std::isfinite(value); });
    if (values.empty()) {
        return {};
    }
    const auto far = values.begin() + static_cast<std::ptrdiff_t>(values.size() * 995 / 1000);
    std::ranges::nth_element(values, far, {}, [](float value) { return std::abs(value); });
    const double reach = std::max({1.0 * std::abs(*far), 3.5 * deviation, 1e-9});
    const double width = 2 * reach / bins;
    std::vector<double> density(bins);
    for (const float value : values) {
        if (const double bin = (value + reach) / width; bin >= 0 && bin < bins) {
            density[static_cast<std::size_t>(bin)] += 1 / (width * static_cast<double>(values.size()));
        }
    }
    return {width / 2 - reach, width, std::move(density)};
}

Series normalDensity(double deviation, const Extent& over) {
    Series density;
    for (int i = 0; i <= 120 && deviation > 0 && !over.empty(); ++i) {
        const double x = std::lerp(over.low, over.high, i / 120.0);
        density.append(x,
                       std::exp(-x * x / (2 * deviation * deviation)) / (deviation * std::sqrt(2 * std::numbers::pi)));
    }
    return density;
}

Series percentages(std::vector<double> shares, double period) {
    for (double& share : shares) {
        share *= 100;
    }
    return {period, period, std::move(shares)};
}

} // namespace

struct ResidualsPanel::Findings {
    /// Without its values.
    Residuals residuals;
    std::array<Series, 6> histograms{};
    HorizonErrors errors{};
    double period = 0;
};

ResidualsPanel::ResidualsPanel(Viewing& viewing)
    : FitPanel(viewing), coverage_(new Plot("Horizon (s)", "Truth inside ±2σ (%)")) {
    setCostly();
    addModelChoice();
    group_ = addChoice("Accelerations", 2);
    group_->addItems({"Linear accelerations", "Angular accelerations"});
    connect(group_, &QComboBox::activated, this, [this] {
        drawResiduals();
        std::ranges::for_each(histograms_, &Plot::resetZoom);
    });

    const std::vector<CurveKey> keys{{"One-step errors on the test flights", seriesColor(0), CurveStyle::Bars},
                                     {"Noise model", seriesColor(5), CurveStyle::Line}};
    auto* grid = new QGridLayout;
    for (int i = 0; i < 6; ++i) {
        Plot* plot = (i < 3 ? histograms_ : correlations_)[i % 3] = new Plot({}, {});
        plot->setObjectName(i < 3 ? "histogram" : "autocorrelation");
        plot->setScaling(Plot::Scaling::Tight);
        plot->setLegendShown(false);
        for (const CurveKey& key : keys) {
            plot->addCurve(key.name, key.color, key.style);
        }
        grid->addWidget(plot, i / 3, i % 3);
    }
    auto* legend = new Legend;
    legend->setKeys(keys);
    coverage_->setObjectName("coverage");
    coverage_->setScaling(Plot::Scaling::Tight);
    body().addWidget(legend);
    body().addLayout(grid, 5);
    body().addWidget(coverage_, 3);
}

void ResidualsPanel::present(const Focus& focus) {
    if (!focus.modelName().fitted) {
        showMessage(capitalized(qs(focus.modelName().label)) + " has no noise model. Choose a fitted model above.");
        return;
    }
    compute(
        [focus](const std::stop_token& stop) {
            const Inspection& inspection = focus.fitted->inspection;
            const std::vector<Flight>& test = focus.fitted->data->test;
            auto findings = std::make_shared<Findings>(inspection.residuals(focus.model, test));
            for (std::size_t i = 0; i < findings->histograms.size(); ++i) {
                findings->histograms[i] =
                    histogramOf(std::move(findings->residuals.values[i]), findings->residuals.modelledDeviation[i]);
            }
            findings->errors = inspection.errors(focus.model, test, inspection.reach(), true, {stop});
            findings->period = inspection.period();
            return findings;
        },
        [this](const std::shared_ptr<const Findings>& findings) {
            findings_ = findings;
            if (std::ranges::all_of(std::span(findings->histograms).first<3>(), &Series::empty)) {
                group_->setCurrentIndex(1);
            }
            drawResiduals();
            drawCoverage();
        });
}

void ResidualsPanel::drawResiduals() {
    for (std::size_t column = 0; column < 3 && findings_; ++column) {
        const std::size_t i = 3 * static_cast<std::size_t>(group_->currentIndex()) + column;
        const Residuals& residuals = findings_->residuals;
        const QString label = capitalized(qs(residuals.labels[i]));
        Plot& histogram = *histograms_[column];
        histogram.setLabels(withUnit(label, qs(residuals.units[i])), "Density");
        histogram.setData(Measured, findings_->histograms[i]);
        histogram.setData(Modelled, normalDensity(residuals.modelledDeviation[i], histogram.curve(Measured).xExtent()));
        Plot& correlation = *correlations_[column];
        correlation.setLabels("Lag (s)", "Autocorrelation");
        correlation.setData(Measured, {0, findings_->period, residuals.autocorrelation[i]});
        correlation.setData(Modelled, {0, findings_->period, residuals.modelledAutocorrelation[i]});
        for (Plot* plot : {&histogram, &correlation}) {
            plot->setVisible(!findings_->histograms[i].empty());
            plot->redraw();
        }
    }
}

void ResidualsPanel::drawCoverage() {
    const HorizonErrors& errors = findings_->errors;
    const double period = findings_->period;
    const double span = static_cast<double>(errors.insideAll.size()) * period;
    coverage_->removeCurves();
    coverage_->setBand(coverage_->addCurve("90–98%", QColor(140, 146, 156), Plot::Style::Band), {0, span, {90, 90}},
                       {0, span, {98, 98}});
    for (std::size_t quantity = 0; quantity < quantityCount; ++quantity) {
        if (Series shares = percentages(errors.inside[quantity], period); !shares.extent({0, span}).empty()) {
            const QColor color = seriesColor(1 + static_cast<int>(quantity));
            coverage_->setData(coverage_->addCurve(quantityTexts[quantity].name, color, Plot::Style::Line),
                               std::move(shares));
        }
    }
    coverage_->setData(coverage_->addCurve("All", seriesColor(0), Plot::Style::Bold),
                       percentages(errors.insideAll, period));
    coverage_->redraw();
}

} // namespace kestrel::flight
