#include "widgets/common/heat_map.h"

#include "widgets/common/color_map.h"
#include "widgets/common/figure_export.h"

#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QtMath>

#include <algorithm>
#include <cmath>
#include <format>

namespace kestrel {

namespace {

using Table = HeatMap::Table;

/// A table laid out on a page.
class Picture {
public:
    Picture(const Table& table, QSizeF size, const QWidget& style)
        : table_(table), size_(size), palette_(style.palette()), font_(style.font()) {
        // In pixels, which are the same on the screen and on paper.
        const double rowHeight = 0.85 * size.height() / static_cast<double>(table.rows.size() + 1);
        font_.setPixelSize(qRound(std::max(9.0, std::min(0.9 * style.fontInfo().pixelSize(), rowHeight))));
        const QFontMetricsF metrics(font_);
        line_ = metrics.height();
        double widest = 0;
        for (const QString& row : table.rows) {
            widest = std::max(widest, metrics.horizontalAdvance(row));
        }
        grid_ = QRectF({}, size).adjusted(line_ + widest + 12, 2 * line_ + 6, -(3 * line_ + 32), -line_ - 10);
    }

    [[nodiscard]] QRectF placeOf(QPoint cell) const {
        const QSizeF size(grid_.width() / static_cast<double>(table_.columns.size()),
                          grid_.height() / static_cast<double>(table_.rows.size()));
        return {grid_.topLeft() + QPointF(cell.x() * size.width(), cell.y() * size.height()), size};
    }

    void paint(QPainter& painter) const {
        painter.fillRect(QRectF({}, size_), palette_.base());
        if (table_.cells.empty()) {
            return;
        }
        painter.setFont(font_);
        for (int row = 0; row < table_.rows.size(); ++row) {
            for (int column = 0; column < table_.columns.size(); ++column) {
                paintCell(painter, table_.at({column, row}), placeOf({column, row}).toRect().adjusted(0, 0, -1, -1));
            }
        }
        paintLabels(painter);
        paintKey(painter);
    }

private:
    [[nodiscard]] QColor colorOf(double shade) const {
        return diverging(shade / table_.limit, palette_.base().color().lightness() < 128);
    }

    void paintCell(QPainter& painter, const HeatMap::Cell& cell, const QRectF& place, bool number = true) const {
        if (cell.mark == HeatMap::Mark::Blank) {
            painter.fillRect(QRectF(place.center() - QPointF(1, 1), QSizeF(2, 2)), palette_.placeholderText());
            return;
        }
        const QColor color = colorOf(std::isfinite(cell.shade) ? cell.shade : 0);
        painter.fillRect(place, color);
        if (cell.mark == HeatMap::Mark::Framed) {
            painter.setPen(palette_.text().color());
            painter.drawRect(place.adjusted(0, -1, -1, 0));
        }
        painter.setPen(qGray(color.rgb()) > 135 ? Qt::black : Qt::white);
        const double size = std::abs(cell.value);
        const int digits = size >= 1000 ? 5 : size >= 1 ? 3 : 2;
        // Fewer digits where the cell is narrow, and none where even those do not fit.
        for (const QString& text : {QString::number(size >= 1000 ? std::round(cell.value) : cell.value, 'g', digits),
                                    QString::number(cell.value, 'g', 1)}) {
            if (number && painter.fontMetrics().horizontalAdvance(text) < place.width() &&
                place.height() > 0.65 * line_) {
                painter.drawText(place, Qt::AlignCenter | Qt::TextDontClip, text);
                return;
            }
        }
    }

    void paintUpright(QPainter& painter, double left, const QString& text) const {
        painter.save();
        painter.translate(left, grid_.bottom());
        painter.rotate(-90);
        painter.drawText(QRectF(0, 0, grid_.height(), line_), Qt::AlignCenter | Qt::TextDontClip, text);
        painter.restore();
    }

    void paintLabels(QPainter& painter) const {
        painter.setPen(palette_.text().color());
        for (int row = 0; row < table_.rows.size(); ++row) {
            const QRectF place = placeOf({0, row});
            painter.drawText(QRectF(0, place.top(), place.left() - 5, place.height()),
                             Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, table_.rows[row]);
        }
        for (int column = 0; column < table_.columns.size(); ++column) {
            const QRectF place = placeOf({column, 0});
            painter.drawText(QRectF(place.left(), place.top() - line_ - 2, place.width(), line_), Qt::AlignCenter,
                             painter.fontMetrics().elidedText(table_.columns[column], Qt::ElideRight,
                                                              static_cast<int>(place.width())));
        }
        painter.setPen(palette_.placeholderText().color());
        painter.drawText(QRectF(grid_.left(), 3, grid_.width(), line_), Qt::AlignCenter, table_.columnTitle);
        paintUpright(painter, 2, table_.rowTitle);
        paintUpright(painter, size_.width() - line_ - 2, table_.shadeTitle);
    }

    void paintKey(QPainter& painter) const {
        const QRectF bar(grid_.right() + 8, grid_.top(), 10, grid_.height());
        QLinearGradient gradient(bar.bottomLeft(), bar.topLeft());
        for (int stop = 0; stop <= 32; ++stop) {
            gradient.setColorAt(stop / 32.0, colorOf(table_.limit * (stop / 16.0 - 1)));
        }
        painter.fillRect(bar, gradient);
        painter.setPen(palette_.placeholderText().color());
        for (const double tick : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
            painter.drawText(QPointF(bar.right() + 3, bar.center().y() - tick * (bar.height() - line_) / 2 + line_ / 3),
                             QString::number(tick * table_.limit, 'g', 2));
        }
        QRectF sample(grid_.left(), grid_.bottom() + 5, 22, line_);
        for (const auto& [mark, title] : {std::pair(HeatMap::Mark::Blank, table_.blankTitle),
                                          std::pair(HeatMap::Mark::Framed, table_.framedTitle)}) {
            if (!title.isEmpty()) {
                paintCell(painter, {.mark = mark}, sample, false);
                painter.setPen(palette_.text().color());
                painter.drawText(sample.translated(26, 0), Qt::AlignVCenter | Qt::TextDontClip, title);
                sample.translate(44 + painter.fontMetrics().horizontalAdvance(title), 0);
            }
        }
    }

    const Table& table_;
    QSizeF size_;
    QPalette palette_;
    QFont font_;
    double line_ = 0;
    QRectF grid_;
};

std::string csvOf(const Table& table) {
    std::string text = std::format("{},{},value,{},mark\n", csvText(table.rowTitle), csvText(table.columnTitle),
                                   csvText(table.shadeTitle));
    for (int row = 0; row < table.rows.size(); ++row) {
        for (int column = 0; column < table.columns.size(); ++column) {
            const HeatMap::Cell& cell = table.at({column, row});
            text += std::format("{},{},{},{},{}\n", csvText(table.rows[row]), csvText(table.columns[column]),
                                cell.value, cell.shade,
                                csvText(cell.mark == HeatMap::Mark::Blank    ? table.blankTitle
                                        : cell.mark == HeatMap::Mark::Framed ? table.framedTitle
                                                                             : QString()));
        }
    }
    return text;
}

} // namespace

HeatMap::HeatMap(QWidget* parent) : QWidget(parent) {
    setMinimumSize(240, 160);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
}

void HeatMap::setTable(Table table) {
    const bool same = table.rows == table_.rows && table.columns == table_.columns;
    table_ = std::move(table);
    choose(same ? chosen_ : std::nullopt);
}

void HeatMap::choose(std::optional<QPoint> cell) {
    update();
    if (std::exchange(chosen_, cell) != cell) {
        emit chosenChanged();
    }
}

QRectF HeatMap::placeOf(QPoint cell) const {
    return Picture(table_, size(), *this).placeOf(cell);
}

std::optional<QPoint> HeatMap::cellAt(QPointF position) const {
    if (table_.cells.empty()) {
        return std::nullopt;
    }
    const QRectF first = placeOf({0, 0});
    const QPoint cell(qFloor((position.x() - first.left()) / first.width()),
                      qFloor((position.y() - first.top()) / first.height()));
    return QRect(0, 0, table_.columns.size(), table_.rows.size()).contains(cell) ? std::optional(cell) : std::nullopt;
}

void HeatMap::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const Picture picture(table_, size(), *this);
    picture.paint(painter);
    if (chosen_) {
        painter.setPen(QPen(palette().text(), 3));
        painter.drawRect(picture.placeOf(*chosen_).toRect().adjusted(-2, -2, 0, 0));
    }
}

void HeatMap::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) {
        choose(cellAt(event->position()));
    }
}

void HeatMap::mouseMoveEvent(QMouseEvent* event) {
    const auto cell = cellAt(event->position());
    showReadOut(cell ? table_.at(*cell).readOut : QString(), event->globalPosition(), this);
}

void HeatMap::keyPressEvent(QKeyEvent* event) {
    const auto is = [&](Qt::Key key) { return event->key() == key ? 1 : 0; };
    const QPoint step(is(Qt::Key_Right) - is(Qt::Key_Left), is(Qt::Key_Down) - is(Qt::Key_Up));
    if (step.isNull() || table_.cells.empty()) {
        QWidget::keyPressEvent(event);
    } else if (const auto next = cellAt(placeOf(chosen_ ? *chosen_ + step : QPoint()).center())) {
        choose(next);
    }
}

void HeatMap::contextMenuEvent(QContextMenuEvent* event) {
    QMenu menu;
    addFigureExports(menu, this, [this](const QString& file) { exportTo(file); });
    menu.exec(event->globalPos());
}

void HeatMap::exportTo(const QString& file) const {
    const QSize page(200 + 64 * table_.columns.size(), 120 + 20 * table_.rows.size());
    exportFigure(file, csvOf(table_), page, [&](QPaintDevice& device) {
        QPainter painter(&device);
        Picture(table_, page, *this).paint(painter);
    });
}

} // namespace kestrel
