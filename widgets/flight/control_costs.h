#pragma once

#include "core/flight/control/reward.h"
#include "widgets/flight/control_figure.h"

namespace kestrel::flight {

/// The cost of a flight as bars: a row for each term, and a column for each flyer. Each column has its own scale,
/// since one flyer may cost a hundred times as much as another.
class CostBars : public Figure {
    Q_OBJECT

public:
    struct Column {
        QString name;
        QColor color;
        std::array<double, termCount> costs{};
    };
    void setColumns(std::vector<Column> columns);
    [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
    [[nodiscard]] QString readOut(QPointF pixel) const override;

protected:
    void draw(QPainter& painter) const override;
    [[nodiscard]] std::string csv() const override;

private:
    /// Row and column -1 hold the names.
    [[nodiscard]] QRectF cell(int row, int column) const;

    std::vector<Column> columns_;
    /// Those that cost anyone anything.
    std::vector<std::size_t> terms_;
};

} // namespace kestrel::flight
