#pragma once

#include "widgets/flight/fit_panel.h"

class QGridLayout;

namespace kestrel {
class Legend;
class Plot;
} // namespace kestrel

namespace kestrel::flight {

/// The mean squared error of every model on the test flights, against how far ahead it predicts.
class HorizonPanel : public FitPanel {
    Q_OBJECT

public:
    explicit HorizonPanel(Viewing& viewing);

protected:
    [[nodiscard]] Focus narrowed(Focus focus) const override { return {std::move(focus.fitted)}; }
    void present(const Focus& focus) override;

private:
    void draw();
    void closeGaps();

    QComboBox* scale_;
    Legend* legend_;
    QGridLayout* grid_;
    QLabel* caption_;
    std::array<Plot*, quantityCount> plots_{};
    std::shared_ptr<const Fitted> fitted_;
    /// By model.
    std::vector<HorizonErrors> errors_;
};

} // namespace kestrel::flight
