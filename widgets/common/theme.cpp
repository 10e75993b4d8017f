#include "widgets/common/theme.h"

#include <QApplication>
#include <QFile>
#include <QHelpEvent>
#include <QLabel>
#include <QPainter>
#include <QPixmapCache>
#include <QProxyStyle>
#include <QStyleHints>
#include <QStyleOption>
#include <QSvgRenderer>
#include <QTextDocument>
#include <QToolTip>

#include <array>

namespace kestrel {

namespace {

/// Fusion, whose own dock buttons and check boxes can hardly be seen on a dark palette.
class Style : public QProxyStyle {
public:
    Style() : QProxyStyle("Fusion") {}

    QIcon standardIcon(StandardPixmap icon, const QStyleOption* option, const QWidget* widget) const override {
        switch (icon) {
        case SP_TitleBarCloseButton:
        case SP_LineEditClearButton:
            return themedIcon("close");
        case SP_TitleBarNormalButton:
            return themedIcon("float");
        default:
            return QProxyStyle::standardIcon(icon, option, widget);
        }
    }

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* more) const override {
        return hint == SH_DialogButtonBox_ButtonsHaveIcons ? 0 : QProxyStyle::styleHint(hint, option, widget, more);
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (element == PE_IndicatorCheckBox && option->state.testFlag(State_Enabled)) {
            painter->save();
            painter->setRenderHint(QPainter::Antialiasing);
            painter->setPen(option->state.testFlag(State_HasFocus) ? option->palette.highlight().color()
                                                                   : option->palette.placeholderText().color());
            painter->setBrush(Qt::NoBrush);
            painter->drawRect(QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5));
            painter->restore();
        }
    }
};

class Caption : public QLabel {
protected:
    bool event(QEvent* event) override {
        if (event->type() == QEvent::ToolTip && toolTip().isEmpty() && shown() != text()) {
            QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(),
                               Qt::convertFromPlainText(text(), Qt::WhiteSpaceNormal), this);
            return true;
        }
        return QLabel::event(event);
    }

    void paintEvent(QPaintEvent* event) override {
        if (shown() == text()) {
            QLabel::paintEvent(event);
            return;
        }
        QPainter painter(this);
        style()->drawItemText(&painter, contentsRect(), static_cast<int>(alignment()), palette(), isEnabled(), shown(),
                              foregroundRole());
    }

private:
    /// Text that is set against the right edge, as a path is, keeps its end.
    [[nodiscard]] QString shown() const {
        const auto side = alignment().testFlag(Qt::AlignRight) ? Qt::ElideLeft : Qt::ElideRight;
        return wordWrap() ? text() : fontMetrics().elidedText(text(), side, contentsRect().width());
    }
};

} // namespace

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
    QApplication::setPalette(palette);
    // A new style makes the docks fetch their icons again, in the new colours.
    QApplication::setStyle(new Style);
}

QIcon themedIcon(const QString& name) {
    QIcon icon;
    // Qt's own greying leaves a light icon as bright as it was.
    for (const auto& [mode, group] :
         {std::pair(QIcon::Normal, QPalette::Active), {QIcon::Disabled, QPalette::Disabled}}) {
        const QString color = QApplication::palette().color(group, QPalette::Text).name();
        QPixmap pixmap;
        // Docks ask for their buttons whenever they are laid out.
        if (!QPixmapCache::find(name + color, &pixmap)) {
            QFile file(":/icons/" + name + ".svg");
            QByteArray svg = file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
            pixmap = QPixmap(96, 96);
            pixmap.fill(Qt::transparent);
            QPainter painter(&pixmap);
            QSvgRenderer(svg.replace("currentColor", color.toUtf8())).render(&painter);
            painter.end();
            QPixmapCache::insert(name + color, pixmap);
        }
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
    QLabel* label = new Caption;
    label->setTextFormat(Qt::PlainText);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    label->setContentsMargins(6, 3, 6, 3);
    return label;
}

} // namespace kestrel
