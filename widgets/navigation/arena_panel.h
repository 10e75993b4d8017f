#pragma once

#include "widgets/navigation/live_drive.h"

#include <QMenu>

class QCheckBox;
class QComboBox;
class QLabel;
class QToolBar;

namespace kestrel::navigation {

class ArenaView;

/// The arena with its tools, the controls of the driving, and the live figures.
class ArenaPanel : public QWidget {
    Q_OBJECT

public:
    explicit ArenaPanel(LiveDrive& drive);

    /// Of the Arena menu.
    [[nodiscard]] QAction* menuAction() const { return menu_.menuAction(); }

protected:
    void changeEvent(QEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    /// `keys` of the window's scope work wherever the focus is. With an icon it also gets a button.
    QAction* add(const QString& icon, const QString& text, const QList<QKeySequence>& keys, Qt::ShortcutContext scope,
                 const std::function<void()>& work);
    void addTools();
    void addEdits();
    void addKeys();
    QLayout* makeDrivingRow();
    void refreshIcons();
    void refresh();

    LiveDrive& drive_;
    Document& document_;
    ArenaView* view_;
    QToolBar* buttons_;
    QComboBox* presets_;
    QCheckBox* shuffled_;
    QLabel* help_;
    QMenu menu_{"&Arena"};
    QAction* select_ = nullptr;
    QList<QAction*> targetTools_;
    QAction* delete_ = nullptr;
};

} // namespace kestrel::navigation
