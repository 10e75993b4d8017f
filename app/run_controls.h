#pragma once

#include <QToolBar>

class QComboBox;

namespace kestrel {

class Session;

/// The one toolbar of every study.
class RunControls : public QToolBar {
    Q_OBJECT

public:
    explicit RunControls(Session& session, QWidget* parent = nullptr);

    /// Appends a study's own, as in WorkspaceActions::run.
    void addCommands(const QList<QAction*>& actions);
    /// Those that also belong in a menu.
    [[nodiscard]] const QList<QAction*>& commands() const { return commands_; }

protected:
    void changeEvent(QEvent* event) override;

private:
    void refresh();
    void listRuns();

    Session& session_;
    QList<QAction*> commands_;
    QAction* train_;
    QAction* pause_;
    QAction* step_;
    QAction* stop_;
    QAction* newRun_;
    QComboBox* runs_;
    QString listedFor_;
};

} // namespace kestrel
