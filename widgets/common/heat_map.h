#pragma once

#include <QWidget>

#include <optional>
#include <vector>

namespace kestrel {

/// A labelled table of numbers on a diverging colour scale, with its colour bar. Hovering reads a cell out, a click or
/// the arrow keys choose one, and the context menu has the exports.
class HeatMap : public QWidget {
    Q_OBJECT

public:
    explicit HeatMap(QWidget* parent = nullptr);

    enum class Mark : std::uint8_t { None, Blank, Framed };
    struct Cell {
        /// Written in the cell.
        double value = 0;
        /// Gives its colour.
        double shade = 0;
        Mark mark = Mark::None;
        QString readOut{};
    };
    struct Table {
        QStringList rows{};
        QStringList columns{};
        QString rowTitle{};
        QString columnTitle{};
        QString shadeTitle{};
        /// What the marks mean.
        QString blankTitle{};
        QString framedTitle{};
        /// The colour scale runs from minus this to this.
        double limit = 1;
        /// By row, then column.
        std::vector<Cell> cells{};

        [[nodiscard]] const Cell& at(QPoint cell) const { return cells.at(cell.y() * columns.size() + cell.x()); }
    };
    /// The choice stays while the labels are the same.
    void setTable(Table table);
    [[nodiscard]] const Table& table() const { return table_; }

    /// A cell's x is its column, and its y its row.
    [[nodiscard]] std::optional<QPoint> chosen() const { return chosen_; }
    [[nodiscard]] QRectF placeOf(QPoint cell) const;

    /// As PNG, PDF or CSV, by the file's extension. Throws std::exception.
    void exportTo(const QString& file) const;

signals:
    void chosenChanged();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    [[nodiscard]] std::optional<QPoint> cellAt(QPointF position) const;
    void choose(std::optional<QPoint> cell);

    Table table_;
    std::optional<QPoint> chosen_;
};

} // namespace kestrel
