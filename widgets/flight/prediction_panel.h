#pragma once

#include "widgets/common/series.h"
#include "widgets/flight/fit_panel.h"

class QGridLayout;

namespace kestrel {
class Legend;
class Plot;
} // namespace kestrel

namespace kestrel::flight {

/// A model's prediction from the cursor, with its bands, over the logged traces. Above them is the whole flight.
class PredictionPanel : public FitPanel {
    Q_OBJECT

public:
    explicit PredictionPanel(Viewing& viewing);

protected:
    void present(const Focus& focus) override;

private:
    /// A flight's channels, and after them its overview.
    using Traces = std::array<Series, channelCount + 1>;
    static std::shared_ptr<Traces> tracesOf(const Flight& flight, const Context& context);

    void addControls();
    Plot* addPlot(const QString& label);
    void listFlights(const FlightData& flights);
    void arrange();
    void drawFlight(const Focus& focus, Traces& traces);
    void drawForecast(const Focus& focus, const Forecast& forecast);
    void frame();

    QComboBox* flights_ = nullptr;
    QComboBox* quantities_ = nullptr;
    Plot* overview_ = nullptr;
    Legend* legend_;
    QGridLayout* grid_;
    QLabel* caption_;
    std::array<Plot*, channelCount> plots_{};

    std::weak_ptr<const FlightData> listed_;
    /// What the plots hold.
    Focus drawn_;
    /// Whether the cursor is being dragged in a channel's plot, which must then keep still.
    bool held_ = false;
};

} // namespace kestrel::flight
