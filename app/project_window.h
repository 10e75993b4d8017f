#pragma once

#include "widgets/common/session.h"
#include "widgets/common/study_plugin.h"

#include <QMainWindow>

namespace kestrel {

class RunControls;

/// One open project: its toolbar, its status bar, and its study's and the generic panels in docks.
class ProjectWindow : public QMainWindow {
    Q_OBJECT

public:
    /// `project` and `run` are as for Session.
    ProjectWindow(const StudyPlugin& plugin, Project project, const std::filesystem::path& run,
                  QWidget* parent = nullptr);

    ~ProjectWindow() override;

    [[nodiscard]] Session& session() { return session_; }
    [[nodiscard]] Workspace& workspace() { return *workspace_; }
    [[nodiscard]] QList<QAction*> runActions() const;
    [[nodiscard]] QList<QAction*> panelActions() const;
    void resetLayout();
    void rememberLayout() const;

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Column {
        QList<QDockWidget*> tabs;
        /// As Panel::share.
        int share = 1;
    };

    QDockWidget* addPanel(const QString& title, QWidget* widget);
    [[nodiscard]] QString layoutKey() const;

    Session session_;
    std::unique_ptr<Workspace> workspace_;
    RunControls* controls_;
    /// The default layout.
    Arrangement arrangement_;
    std::vector<Column> upper_;
    std::vector<Column> lower_;
    bool arranged_ = false;
};

} // namespace kestrel
