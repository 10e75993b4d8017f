#pragma once

#include <QPointF>
#include <QString>

#include <functional>

class QMenu;
class QWidget;

namespace kestrel {

/// Text as one cell of a CSV file.
std::string csvText(const QString& text);

/// Adds the exports as PNG, PDF and CSV. Each asks for a file, and shows what `write` throws.
void addFigureExports(QMenu& menu, QWidget* figure, const std::function<void(const QString&)>& write);

/// Shows plain text beside the mouse, or hides it if that is empty.
void showReadOut(const QString& text, QPointF globalPosition, QWidget* figure);

} // namespace kestrel
