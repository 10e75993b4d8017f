#pragma once

#include "widgets/flight/control_panel.h"

namespace kestrel {
class Legend;
class Plot;
} // namespace kestrel

namespace kestrel::flight {

/// Position and velocity in one flight of the policy, beside the pilot's: simulated in the same gusts, or else logged.
class TracesPanel : public ControlPanel {
    Q_OBJECT

public:
    explicit TracesPanel(PolicyWatch& watch);

protected:
    void present() override;
    void forget() override { logs_.reset(); }

private:
    struct Drawing;
    void draw(const Drawing& drawing);

    QComboBox* course_;
    QComboBox* log_;
    Legend* legend_;
    /// North, east and up, of position and then of velocity.
    std::array<Plot*, 6> plots_{};
    QLabel* caption_;
    /// Read once for a run that has no simulator.
    std::shared_ptr<const FlightData> logs_;
};

} // namespace kestrel::flight
