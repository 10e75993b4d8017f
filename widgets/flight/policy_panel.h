#pragma once

#include "widgets/flight/control_panel.h"

namespace kestrel::flight {

class PolicyGraph;

/// The policy's network, with its weights as training changes them.
class PolicyPanel : public ControlPanel {
    Q_OBJECT

public:
    explicit PolicyPanel(PolicyWatch& watch);

protected:
    void present() override;

private:
    PolicyGraph* graph_;
    QLabel* caption_;
};

} // namespace kestrel::flight
