#include "widgets/navigation/network_view.h"

#include "widgets/common/figure_export.h"
#include "widgets/common/theme.h"

#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

namespace kestrel::navigation {

namespace {

using Layer = Network::Layer;

constexpr double nodeRadius = 11;

QString signedNumber(double value) {
    return QString::number(value, 'f', 2).replace('-', "−");
}

/// The disc's area shows the size of the activation.
void drawActivation(QPainter& painter, QPointF centre, double activation) {
    const double radius = (nodeRadius - 1.5) * std::sqrt(std::min(std::abs(activation), 1.0));
    painter.setPen(Qt::NoPen);
    painter.setBrush(seriesColor(activation < 0 ? 3 : 2));
    painter.drawEllipse(centre, radius, radius);
}

} // namespace

NetworkView::NetworkView(LiveDrive& drive) : drive_(drive) {
    setMouseTracking(true);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(240, 300);
    setAccessibleName("Network");
    drive.showIn(this);
    connect(&drive, &LiveDrive::stepped, this, [this] {
        if (network_ != drive_.network()) {
            network_ = drive_.network();
            wiring_ = {};
        }
        update();
    });
}

double NetworkView::keyHeight() const {
    return 3 * fontMetrics().height() + 16;
}

QPointF NetworkView::pixelOf(std::size_t node) const {
    const Layer layer = network_.nodes[node].layer;
    const auto peers = [&](std::size_t count) {
        return static_cast<double>(
            std::ranges::count(network_.nodes | std::views::take(count), layer, &Network::Node::layer));
    };
    const double place = peers(node);
    const double count = peers(network_.nodes.size());
    const double left = fontMetrics().horizontalAdvance("Front bumper") + nodeRadius + 10;
    const double right = width() - fontMetrics().horizontalAdvance("Right forward") / 2.0 - 6;
    const double room = height() - keyHeight() - 8;
    const double y = 4 + room * (place + 0.5) / count;
    if (layer != Layer::Hidden) {
        return {layer == Layer::Input ? left : right, y};
    }
    // Hidden units are staggered, so that links between them do not run through those in between.
    const double stagger = count > 2 ? std::fmod(place, 2) - 0.5 : 0;
    return {std::lerp(left, right, 0.5 + 0.22 * stagger), y};
}

std::pair<QRectF, int> NetworkView::labelOf(std::size_t node, int line) const {
    const QPointF centre = pixelOf(node);
    const double height = fontMetrics().height();
    if (network_.nodes[node].layer == Layer::Input) {
        return {{0, centre.y() + (line - 1) * height, centre.x() - nodeRadius - 5, height}, Qt::AlignRight};
    }
    return {{centre.x() - 60, centre.y() + nodeRadius + 2 + line * height, 120, height}, Qt::AlignHCenter};
}

QPainterPath NetworkView::pathOf(const Network::Link& link) const {
    const QPointF from = pixelOf(link.from);
    const QPointF to = pixelOf(link.to);
    QPainterPath path(from);
    if (link.from == link.to) {
        path.cubicTo(from + QPointF(-38, -56), from + QPointF(38, -56), to);
        return path;
    }
    // Links that do not lead to a later layer bow to one side, which keeps those of a pair apart.
    const QPointF span = to - from;
    const double length = std::hypot(span.x(), span.y());
    const bool onwards = network_.nodes[link.from].layer < network_.nodes[link.to].layer;
    const double bow = onwards ? 0 : std::min(0.2 * length + 14, 70.0);
    path.quadTo((from + to) / 2 + QPointF(-span.y(), span.x()) * (bow / length), to);
    return path;
}

void NetworkView::drawLink(QPainter& painter, const QPainterPath& path, double weight, double size) const {
    const bool excites = weight > 0;
    const QColor color = seriesColor(excites ? 5 : palette().base().color().lightness() < 128 ? 4 : 0);
    QPen pen(color, 1 + 2.4 * size, Qt::SolidLine, Qt::FlatCap);
    if (!excites) {
        pen.setDashPattern({6 / pen.widthF(), 3.5 / pen.widthF()});
    }
    painter.strokePath(path, pen);
    // Short of the end, where the marks of converging links would cover each other.
    const double along = path.percentAtLength(0.68 * path.length());
    const double mark = 3.5 + 2.5 * size;
    painter.save();
    painter.translate(path.pointAtPercent(along));
    painter.rotate(-path.angleAtPercent(along));
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    if (excites) {
        painter.drawPolygon(QPolygonF{{1.3 * mark, 0}, {-mark, 0.8 * mark}, {-mark, -0.8 * mark}});
    } else {
        painter.drawRect(QRectF(-1.3, -mark, 2.6, 2 * mark));
    }
    painter.restore();
}

void NetworkView::drawWiring(QPainter& painter) const {
    const double strongest = std::ranges::fold_left(network_.links, 0.0, [](double most, const Network::Link& link) {
        return std::max(most, std::abs(link.weight));
    });
    for (const Network::Link& link : network_.links) {
        const double size = std::abs(link.weight) / strongest;
        const bool picked = hovered_ == link.from || hovered_ == link.to;
        painter.setOpacity(picked ? 1 : hovered_ ? 0.12 : 0.7 + 0.3 * size);
        drawLink(painter, pathOf(link), link.weight, size);
    }
    painter.setOpacity(1);
    QColor veil = palette().base().color();
    veil.setAlpha(205);
    for (std::size_t node = 0; node < network_.nodes.size(); ++node) {
        const auto [place, alignment] = labelOf(node, 0);
        const QString& name = network_.nodes[node].name;
        painter.setPen(QPen(palette().text(), network_.nodes[node].layer == Layer::Motor ? 2.2 : 1.2));
        painter.setBrush(palette().base());
        painter.drawEllipse(pixelOf(node), nodeRadius, nodeRadius);
        painter.fillRect(painter.boundingRect(place, alignment, name), veil);
        if (network_.nodes[node].layer == Layer::Motor) {
            painter.fillRect(painter.boundingRect(labelOf(node, 1).first, alignment, "−0.00"), veil);
        }
        painter.drawText(place, alignment, name);
    }
    drawKey(painter, strongest);
}

void NetworkView::drawKey(QPainter& painter, double strongest) const {
    const double line = fontMetrics().height();
    QPointF at(10, height() - keyHeight() + 6 + line / 2);
    const auto write = [&](const QString& text) {
        painter.setPen(palette().placeholderText().color());
        painter.drawText(QRectF(at.x(), at.y() - line / 2, width(), line), Qt::AlignVCenter, text);
        at.rx() += fontMetrics().horizontalAdvance(text) + 14;
    };
    for (const double weight : {1, -1}) {
        QPainterPath sample(at);
        sample.lineTo(at += {34, 0});
        drawLink(painter, sample, weight, 0.5);
        at.rx() += 6;
        write(weight > 0 ? "excites" : "inhibits");
    }
    at = {10, at.y() + line + 2};
    write(strongest > 0 ? "The widest link weighs " + signedNumber(strongest) + "." : "There are no links yet.");
    at = {10, at.y() + line + 2};
    write("Activation");
    for (const double activation : {0.1, 0.5, -0.5}) {
        drawActivation(painter, at, activation);
        at.rx() += 10;
        write(signedNumber(activation).chopped(1));
        at.rx() += 4;
    }
}

void NetworkView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (!drive_.frame()) {
        painter.fillRect(rect(), palette().base());
        painter.setPen(palette().placeholderText().color());
        painter.drawText(rect().adjusted(12, 12, -12, -12), Qt::AlignCenter | Qt::TextWordWrap, drive_.absence());
        return;
    }
    if (wiring_.size() != size() * devicePixelRatio()) {
        wiring_ = QPixmap(size() * devicePixelRatio());
        wiring_.setDevicePixelRatio(devicePixelRatio());
        wiring_.fill(palette().base().color());
        QPainter still(&wiring_);
        still.setRenderHint(QPainter::Antialiasing);
        still.setFont(font());
        drawWiring(still);
    }
    painter.drawPixmap(0, 0, wiring_);
    drawActivations(painter);
}

void NetworkView::exportTo(const QString& file) const {
    std::string csv = "from,to,weight\n";
    for (const auto& [from, to, weight] : network_.links) {
        csv +=
            std::format("{},{},{:.7g}\n", csvText(network_.nodes[from].name), csvText(network_.nodes[to].name), weight);
    }
    for (const Network::Node& node : network_.nodes) {
        csv += node.bias ? std::format("Bias,{},{:.7g}\n", csvText(node.name), *node.bias) : "";
    }
    exportFigure(file, csv, size(), [this](QPaintDevice& device) {
        QPainter painter(&device);
        QFont sized = font();
        sized.setPixelSize(fontInfo().pixelSize());
        painter.setFont(sized);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.fillRect(rect(), palette().base());
        drawWiring(painter);
        if (drive_.frame()) {
            drawActivations(painter);
        }
    });
}

void NetworkView::contextMenuEvent(QContextMenuEvent* event) {
    if (drive_.frame()) {
        QMenu menu;
        addFigureExports(menu, this, [this](const QString& file) { exportTo(file); });
        menu.exec(event->globalPos());
    }
}

void NetworkView::drawActivations(QPainter& painter) const {
    painter.setRenderHint(QPainter::Antialiasing);
    for (const auto& [node, activation] :
         drive_.frame()->activations | std::views::take(network_.nodes.size()) | std::views::enumerate) {
        drawActivation(painter, pixelOf(node), activation);
        if (network_.nodes[node].layer != Layer::Hidden) {
            const auto [place, alignment] = labelOf(node, 1);
            painter.setPen(palette().placeholderText().color());
            painter.drawText(place, alignment, signedNumber(activation));
        }
    }
}

std::optional<std::size_t> NetworkView::nodeAt(QPointF pixel) const {
    for (std::size_t node = 0; drive_.frame() && node < network_.nodes.size(); ++node) {
        if (QLineF(pixel, pixelOf(node)).length() <= nodeRadius + 5) {
            return node;
        }
    }
    return std::nullopt;
}

QString NetworkView::readOut(QPointF pixel) const {
    const auto node = nodeAt(pixel);
    if (!node) {
        return {};
    }
    QStringList lines{network_.nodes[*node].name};
    if (const auto bias = network_.nodes[*node].bias) {
        lines << "Bias  " + signedNumber(*bias);
    }
    for (const Network::Link& link : network_.links) {
        if (link.to == node) {
            lines << "From " + network_.nodes[link.from].name.toLower() + "  " + signedNumber(link.weight);
        } else if (link.from == node) {
            lines << "To " + network_.nodes[link.to].name.toLower() + "  " + signedNumber(link.weight);
        }
    }
    return lines.join('\n');
}

void NetworkView::hover(std::optional<std::size_t> node) {
    if (std::exchange(hovered_, node) != node) {
        wiring_ = {};
        update();
    }
}

void NetworkView::mouseMoveEvent(QMouseEvent* event) {
    hover(nodeAt(event->position()));
    showReadOut(readOut(event->position()), event->globalPosition(), this);
}

bool NetworkView::event(QEvent* event) {
    if (event->type() == QEvent::Leave) {
        hover({});
    } else if (event->type() == QEvent::PaletteChange) {
        wiring_ = {};
    }
    return QWidget::event(event);
}

} // namespace kestrel::navigation
