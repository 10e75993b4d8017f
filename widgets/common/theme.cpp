#include "widgets/common/theme.h"

#include <QApplication>
#include <QFile>
#include <QLabel>
#include <QPainter>
#include <QStyleHints>
#include <QSvgRenderer>

#include <array>

namespace kestrel {

void applyTheme(Theme theme) {
    const bool dark = theme == Theme::Dark ||
                      (theme == Theme::System && QApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark);
    const auto pick = [&](QRgb inLight, QRgb inDark) { return QColor(dark ? inDark : inLight); };
    QPalette palette(pick(0xF1F2F4, 0x383C44), pick(0xEDEFF2, 0x2B2E34));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, pick(0x1C2026, 0xE4E7EB));
        palette.setColor(QPalette::Disabled, role, pick(0x9AA0A8, 0x757B85));
    }
    palette.setColor(QPalette::Base, pick(0xFFFFFF, 0x1E2126));
    palette.setColor(QPalette::ToolTipBase, pick(0xFFFFFF, 0x1E2126));
    palette.setColor(QPalette::AlternateBase, pick(0xE3E6EB, 0x3A3F48));
    palette.setColor(QPalette::PlaceholderText, pick(0x626A75, 0x9AA2AE));
    palette.setColor(QPalette::Highlight, pick(0x0072B2, 0x2F8FD0));
    palette.setColor(QPalette::Accent, palette.color(QPalette::Highlight));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    QApplication::setStyle("Fusion");
    QApplication::setPalette(palette);
}

QIcon themedIcon(const QString& name) {
    QFile file(":/icons/" + name + ".svg");
    const QByteArray svg = file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    QIcon icon;
    // Qt's own greying leaves a light icon as bright as it was.
    for (const auto& [mode, group] :
         {std::pair(QIcon::Normal, QPalette::Active), {QIcon::Disabled, QPalette::Disabled}}) {
        QPixmap pixmap(96, 96);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        const QColor color = QApplication::palette().color(group, QPalette::Text);
        QSvgRenderer(QByteArray(svg).replace("currentColor", color.name().toUtf8())).render(&painter);
        painter.end();
        icon.addPixmap(pixmap, mode);
    }
    return icon;
}

QColor seriesColor(int index) {
    constexpr std::array<QRgb, seriesColorCount> colors{0x0072B2, 0xE69F00, 0x009E73, 0xCC79A7, 0x56B4E9, 0xD55E00};
    return colors[static_cast<std::size_t>(index) % colors.size()];
}

QLabel* plainLabel(const QString& text) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    return label;
}

QLabel* captionLabel() {
    QLabel* label = plainLabel();
    label->setWordWrap(false);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    label->setContentsMargins(6, 3, 6, 3);
    return label;
}

} // namespace kestrel
