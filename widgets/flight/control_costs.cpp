#include "widgets/flight/control_costs.h"

#include "widgets/common/figure_export.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/series.h"
#include "widgets/flight/control_panel.h"

#include <QPainter>

#include <algorithm>
#include <format>
#include <ranges>

namespace kestrel::flight {

namespace {

constexpr std::array<const char*, termCount> termMeanings{
    "Squared distance from the set point",
    "Squared error of the velocity",
    "Squared error of the heading, and tilt",
    "Squared rates",
    "Squared distance of the controls from trim, and their changes",
    "Flying beyond what the logs covered. It guides the search, and is no part of the return",
    "Falling behind the course's pace; negative if ahead of it"};

} // namespace

void CostBars::setColumns(std::vector<Column> columns) {
    columns_ = std::move(columns);
    terms_.clear();
    for (std::size_t term = 0; term < termCount; ++term) {
        if (std::ranges::any_of(columns_, [&](const Column& column) { return column.costs[term] != 0; })) {
            terms_.push_back(term);
        }
    }
    setMinimumHeight(static_cast<int>(terms_.size() + 1) * QFontMetrics(smallFont()).height() + 6);
    update();
}

QRectF CostBars::cell(int row, int column) const {
    const QFontMetricsF metrics(smallFont());
    const double names = metrics.horizontalAdvance("Envelope") + 16;
    const double tall = std::min(2.2 * metrics.height(), (height() - 6.0) / static_cast<double>(terms_.size() + 1));
    const double wide = (width() - names) / static_cast<double>(columns_.size());
    return {column < 0 ? 6 : names + column * wide, 4 + (row + 1) * tall, (column < 0 ? names : wide) - 6, tall};
}

void CostBars::draw(QPainter& painter) const {

    const QFontMetricsF metrics(smallFont());
    painter.drawText(cell(-1, -1), Qt::AlignVCenter, "Cost of");
    for (const auto& [row, term] : std::views::enumerate(terms_)) {
        painter.drawText(cell(row, -1), Qt::AlignVCenter, capitalized(qs(termNames[term])));
    }
    for (const auto& [index, column] : std::views::enumerate(columns_)) {
        Extent scale{0, 1e-300};
        std::ranges::for_each(column.costs, [&](double cost) { scale.add(cost); });
        const QRectF head = cell(-1, index);
        painter.drawText(head, Qt::AlignVCenter, metrics.elidedText(column.name, Qt::ElideRight, head.width() + 4));
        const double room = head.width() - metrics.horizontalAdvance("00000");
        const auto x = [&](double cost) { return head.left() + room * (cost - scale.low) / (scale.high - scale.low); };
        for (const auto& [row, term] : std::views::enumerate(terms_)) {
            const QRectF place = cell(row, index);
            const double cost = column.costs[term];
            const double gap = 0.14 * place.height();
            painter.fillRect(QRectF(x(0) - 0.5, place.top(), 1, place.height()), palette().placeholderText());
            painter.fillRect(
                QRectF(QPointF(x(0), place.top() + gap), QPointF(x(cost), place.bottom() - gap)).normalized(),
                column.color);
            const QString number =
                (cost <= -0.005 ? "−" : "") + QString::number(std::abs(cost), 'f', std::abs(cost) < 10 ? 2 : 0);
            painter.drawText(QRectF(x(std::max(0.0, cost)) + 3, place.top(), place.width(), place.height()),
                             Qt::AlignVCenter, number);
        }
    }
}

QString CostBars::readOut(QPointF pixel) const {
    QStringList lines;
    for (const auto& [row, term] : std::views::enumerate(terms_)) {
        if (const QRectF place = cell(row, -1); pixel.y() >= place.top() && pixel.y() < place.bottom()) {
            lines << termMeanings[term]
                  << "Weighted, and summed over a flight until any crash. Each column has its own scale.";
            for (const Column& column : columns_) {
                lines << column.name + "  " + briefNumber(column.costs[term]);
            }
        }
    }
    return lines.join('\n');
}

std::string CostBars::csv() const {
    std::string text = "flyer,term,cost\n";
    for (const Column& column : columns_) {
        for (const auto& [name, cost] : std::views::zip(termNames, column.costs)) {
            text += std::format("{},{},{}\n", csvText(column.name), name, cost);
        }
    }
    return text;
}

} // namespace kestrel::flight
