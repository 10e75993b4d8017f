#pragma once

#include "widgets/flight/control_panel.h"

class QTableWidget;

namespace kestrel::flight {

class CostBars;

/// How the policy and its rivals do on fresh flights, in each place that can judge them, and what their cost is made
/// of.
class ResultsPanel : public ControlPanel {
    Q_OBJECT

public:
    explicit ResultsPanel(PolicyWatch& watch);

protected:
    void present() override;

private:
    struct Row {
        Flyer flyer;
        World world;
        Outcome outcome{};
    };
    void tabulate(const Trained& trained, const std::vector<Row>& rows);

    QTableWidget* table_;
    CostBars* bars_;
    QLabel* caption_;
};

} // namespace kestrel::flight
