#include "widgets/flight/policy_graph.h"

#include "widgets/common/figure_export.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/flight/control_panel.h"

#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <utility>

namespace kestrel::flight {

namespace {

constexpr double radius = 7.5;

/// The scale is logarithmic and fixed, so a link changes only when its weight does.
QPen penOf(double weight, const QPalette& palette) {
    if (weight == 0 || !std::isfinite(weight)) {
        return {palette.placeholderText(), 0.8, Qt::DotLine};
    }
    const double size = std::min(3.0, std::log10(1 + 10 * std::abs(weight)));
    QColor color = seriesColor(weight > 0 ? 5 : palette.base().color().lightness() < 128 ? 4 : 0);
    color.setAlphaF(static_cast<float>(std::min(0.95, 0.55 + 0.5 * size)));
    return {color, 0.7 + 2.1 * size, Qt::SolidLine, Qt::FlatCap};
}

QRectF around(QPointF centre, double width, double height) {
    return {centre.x() - width / 2, centre.y() - height / 2, width, height};
}

} // namespace

void PolicyGraph::setPolicy(const Network& network, std::vector<float> weights) {
    if (weights.size() != weights_.size()) {
        picked_ = {};
    }
    network_ = network;
    layout_ = NetworkLayout(network);
    weights_ = std::move(weights);
    const QFontMetricsF metrics(smallFont());
    left_ = 0;
    for (const int index : layout_.signalsUsed) {
        left_ = std::max(left_, index < signal::inputs ? metrics.horizontalAdvance(meaningOf(network, index)) + 12 : 0);
    }
    right_ = 1.15 * metrics.horizontalAdvance("collective") + radius + 8;
    setMinimumSize(qRound(left_ + right_ + 24 * layout_.lastLayer),
                   qRound((layout_.lastRow + 1) * smallFont().pixelSize() + keyHeight()));
    update();
}

double PolicyGraph::keyHeight() const {
    return 2 * QFontMetricsF(smallFont()).height() + 14;
}

double PolicyGraph::rowHeight() const {
    return (height() - keyHeight()) / (layout_.lastRow + 1);
}

QPointF PolicyGraph::pixelOf(int index) const {
    const NetworkLayout::Place& place = layout_.places.at(index);
    return {left_ + (width() - left_ - right_) * place.layer / layout_.lastLayer, (place.row + 0.5) * rowHeight()};
}

QPainterPath PolicyGraph::pathOf(std::size_t link) const {
    const QPointF from = pixelOf(layout_.links[link].from);
    const QPointF to = pixelOf(layout_.links[link].to);
    const QPointF along(to.x() - from.x(), 0);
    QPainterPath path(from);
    path.cubicTo(from + 0.55 * along, to - 0.2 * along + QPointF(0, 0.25 * (from.y() - to.y())), to);
    return path;
}

void PolicyGraph::draw(QPainter& painter) const {
    for (std::size_t link = 0; link < weights_.size(); ++link) {
        painter.setOpacity(picked_.links.empty() || std::ranges::contains(picked_.links, link) ? 1 : 0.18);
        painter.strokePath(pathOf(link), penOf(weights_[link], palette()));
    }
    painter.setOpacity(1);
    for (const int index : layout_.signalsUsed) {
        drawSignal(painter, index);
    }
    drawKey(painter);
}

void PolicyGraph::drawSignal(QPainter& painter, int index) const {
    const QPointF centre = pixelOf(index);
    const QString name = meaningOf(network_, index);
    const bool output = std::ranges::contains(network_.outputs, index);
    const bool related = picked_.links.empty() || std::ranges::any_of(picked_.links, [&](std::size_t link) {
                             return layout_.links[link].from == index || layout_.links[link].to == index;
                         });
    const QColor ink = palette().color(related ? QPalette::Active : QPalette::Disabled, QPalette::Text);
    const double line = QFontMetricsF(smallFont()).height();
    painter.save();
    painter.setPen(ink);
    if (index < signal::inputs) {
        painter.drawText(QRectF(0, centre.y() - line, left_ - 6, 2 * line), Qt::AlignRight | Qt::AlignVCenter, name);
        painter.setBrush(ink);
        painter.drawEllipse(centre, 1.6, 1.6);
        painter.restore();
        return;
    }
    if (output) {
        QFont bold = smallFont();
        bold.setBold(true);
        painter.setFont(bold);
    }
    const QFontMetricsF metrics(painter.font());
    const QString shown = metrics.elidedText(name, Qt::ElideRight, 2 * right_);
    const double length = metrics.horizontalAdvance(shown) + 3;
    const QPointF offset = output ? QPointF(radius + 2 + length / 2, 0) : QPointF(0, -radius - line / 2 - 0.5);
    const QRectF label = around(centre + offset, length, line - 1);
    QColor veil = palette().base().color();
    veil.setAlpha(200);
    painter.fillRect(label, veil);
    painter.drawText(label, Qt::AlignCenter | Qt::TextDontClip, shown);
    painter.restore();
    drawNode(painter, centre, network_.nodes[index - signal::inputs].activation, output);
}

void PolicyGraph::drawNode(QPainter& painter, QPointF centre, Activation activation, bool output) const {
    painter.save();
    painter.translate(centre);
    painter.setPen(QPen(palette().text(), 1.2));
    painter.setBrush(output ? palette().text() : palette().base());
    QPainterPath glyph;
    if (activation == Activation::Tanh) {
        painter.drawRoundedRect(around({}, 2 * radius, 2 * radius), 2, 2);
        glyph.moveTo(-5, 3.5);
        glyph.cubicTo({2, 4.5}, {-2, -4.5}, {5, -3.5});
    } else {
        painter.drawEllipse({}, radius, radius);
        glyph.addPolygon({{-4, 0}, {4, 0}});
        glyph.addPolygon({{0, -4}, {0, 4}});
    }
    painter.strokePath(glyph, QPen(output ? palette().base() : palette().text(), 1.4));
    painter.restore();
}

void PolicyGraph::drawKey(QPainter& painter) const {
    const QFontMetricsF metrics(smallFont());
    const double line = metrics.height();
    QPointF at(8, height() - 1.5 * line - 8);
    const auto write = [&](const QString& text, double gap) {
        painter.drawText(QRectF(at.x(), at.y() - line / 2, width(), line), Qt::AlignVCenter, text);
        at.rx() += metrics.horizontalAdvance(text) + gap;
    };
    write("Weight", 8);
    for (const double weight : {-10.0, -1.0, -0.1, 0.0, 0.1, 1.0, 10.0}) {
        QPainterPath sample(at);
        sample.lineTo(at += {15, 0});
        painter.strokePath(sample, penOf(weight, palette()));
        at.rx() += 2;
        write(briefNumber(weight), 7);
    }
    at = {8, at.y() + line + 4};
    for (const QString kind : {"sum", "tanh", "control"}) {
        drawNode(painter, at + QPointF(radius, 0), kind == "tanh" ? Activation::Tanh : Activation::Sum,
                 kind == "control");
        at.rx() += 2 * radius + 4;
        write(kind, 10);
    }
    write("Δ change in 0.1 s", 0);
}

PolicyGraph::Picked PolicyGraph::pick(QPointF pixel) const {
    const auto under = std::ranges::find_if(layout_.signalsUsed, [&](int index) {
        const QPointF away = pixel - pixelOf(index);
        return index < signal::inputs ? away.x() < 4 && std::abs(away.y()) <= rowHeight() / 2
                                      : std::hypot(away.x(), away.y()) < radius + 3;
    });
    Picked picked;
    if (under != layout_.signalsUsed.end()) {
        picked.signal = *under;
        for (const auto& [index, link] : std::views::enumerate(layout_.links)) {
            if (link.from == *under || link.to == *under) {
                picked.links.push_back(index);
            }
        }
        return picked;
    }
    for (const double reach : {3, 8}) {
        for (std::size_t link = 0; link < weights_.size(); ++link) {
            if (QPainterPathStroker(QPen(Qt::black, reach)).createStroke(pathOf(link)).contains(pixel)) {
                return {.links = {link}};
            }
        }
    }
    return picked;
}

QString PolicyGraph::readOut(QPointF pixel) const {
    const auto fullName = [&](int index) {
        const QString written = qs(network_.nameOf(index));
        const QString meaning = meaningOf(network_, index);
        return meaning == written ? meaning : meaning + " (" + written + ")";
    };
    const Picked picked = pick(pixel);
    QStringList lines;
    if (picked.signal) {
        lines << fullName(*picked.signal);
        if (*picked.signal >= signal::inputs) {
            const bool tanh = network_.nodes[*picked.signal - signal::inputs].activation == Activation::Tanh;
            lines.back() += tanh ? ": the tanh of a weighted sum" : ": a weighted sum";
        }
    }
    for (const std::size_t index : picked.links) {
        const NetworkLayout::Link& link = layout_.links[index];
        lines << (link.from == picked.signal ? "" : fullName(link.from) + " ") + "→" +
                     (link.to == picked.signal ? "" : " " + fullName(link.to)) + "  " + briefNumber(weights_[index]);
    }
    return lines.join('\n');
}

std::string PolicyGraph::csv() const {
    std::string text = "from,to,weight\n";
    for (const auto& [link, weight] : std::views::zip(layout_.links, weights_)) {
        text += std::format("{},{},{}\n", csvText(qs(network_.nameOf(link.from))),
                            csvText(qs(network_.nameOf(link.to))), weight);
    }
    return text;
}

void PolicyGraph::mouseMoveEvent(QMouseEvent* event) {
    if (const Picked picked = pick(event->position()); std::exchange(picked_, picked) != picked) {
        update();
    }
    Figure::mouseMoveEvent(event);
}

void PolicyGraph::leaveEvent(QEvent* /*event*/) {
    picked_ = {};
    update();
}

} // namespace kestrel::flight
