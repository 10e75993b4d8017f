#pragma once

#include "widgets/flight/fit_panel.h"

namespace kestrel {
class Plot;
} // namespace kestrel

namespace kestrel::flight {

/// Whether a model's noise is like its errors on the test flights: their histograms and autocorrelation, and the share
/// of the truth that its bands hold.
class ResidualsPanel : public FitPanel {
    Q_OBJECT

public:
    explicit ResidualsPanel(Viewing& viewing);

protected:
    [[nodiscard]] Focus narrowed(Focus focus) const override { return {std::move(focus.fitted), focus.model}; }
    void present(const Focus& focus) override;

private:
    struct Findings;
    void drawResiduals();
    void drawCoverage();

    QComboBox* group_ = nullptr;
    std::array<Plot*, 3> histograms_{};
    std::array<Plot*, 3> correlations_{};
    Plot* coverage_;
    std::shared_ptr<const Findings> findings_;
};

} // namespace kestrel::flight
