#pragma once

#include <QColor>
#include <QIcon>

class QLabel;

namespace kestrel {

enum class Theme : std::uint8_t { System, Light, Dark };

void applyTheme(Theme theme);

/// One of resources/icons, in the colour of text.
QIcon themedIcon(const QString& name);

constexpr int seriesColorCount = 6;

/// From Okabe and Ito's palette, which colour-blind readers can tell apart.
QColor seriesColor(int index);

/// A label that never reads its text as markup, and wraps instead of widening its panel.
QLabel* plainLabel(const QString& text = {});

/// A one-line label that is cut off instead of widening its panel.
QLabel* captionLabel();

} // namespace kestrel
