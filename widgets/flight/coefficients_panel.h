#pragma once

#include "widgets/flight/fit_panel.h"

#include <map>

class QButtonGroup;
class QLineEdit;

namespace kestrel {
class HeatMap;
} // namespace kestrel

namespace kestrel::flight {

/// A model's coefficients around the cursor's state, each of which the user can make free, zero or fixed, and what the
/// fit found. The map has the inputs down its side, since they are many: it is a CoefficientTable transposed.
class CoefficientsPanel : public FitPanel {
    Q_OBJECT

public:
    explicit CoefficientsPanel(Viewing& viewing);

protected:
    [[nodiscard]] Focus narrowed(Focus focus) const override;
    void present(const Focus& focus) override;

private:
    struct Belief {
        Prior prior = Prior::Free;
        double value = 0;
    };
    /// For a cell of the map: what the user has asked for since the run began, or else what the model has.
    [[nodiscard]] Belief beliefAt(QPoint cell) const;
    [[nodiscard]] QString describe(QPoint cell) const;

    QLayout* makeEditor();
    void drawMap();
    void showChosen();
    void edit(Prior prior);

    HeatMap* map_;
    QLabel* chosen_;
    QButtonGroup* priors_;
    QLineEdit* value_;
    QLabel* note_;
    QLabel* summary_;
    CoefficientTable table_;
    /// Of the state that it is around.
    double time_ = 0;
    /// By the names of row and column.
    std::map<std::pair<std::string, std::string>, Belief> edits_;
};

} // namespace kestrel::flight
